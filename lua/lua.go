// Package lua embeds the Redis scripts. Those of the gate all take the same keys, which prelude.lua describes.
package lua

import (
	"embed"
	"strings"
)

//go:embed *.lua login
var files embed.FS

// Login returns one of the scripts of phone login.
func Login(name string) string { return read("login/" + name) }

// Source returns a gate's script with the prelude set in after its first line, which holds its flags.
func Source(name string) string {
	flags, body, _ := strings.Cut(read(name), "\n")
	return flags + "\n" + read("prelude.lua") + body
}

func read(name string) string {
	text, err := files.ReadFile(name)
	if err != nil {
		panic(err) // the names are constants
	}
	return string(text)
}
