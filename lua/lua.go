// Package lua embeds the gate's Redis scripts. All take the same keys, which prelude.lua describes.
package lua

import (
	"embed"
	"strings"
)

//go:embed *.lua
var files embed.FS

// Source returns a script with the prelude set in after its first line, which holds its flags.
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
