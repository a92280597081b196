// Package lua embeds the Redis scripts. The gate's scripts all take the keys that prelude.lua describes.
package lua

import (
	"embed"
	"strings"
)

//go:embed *.lua login
var files embed.FS

// Login returns one of the scripts of phone login.
func Login(name string) string { return read("login/" + name) }

// Source returns one of the gate's scripts. The prelude goes after the first line, which holds the script's flags.
func Source(name string) string {
	flags, body, _ := strings.Cut(read(name), "\n")
	return flags + "\n" + read("prelude.lua") + body
}

// SourceWithoutInfo is Source for a server that does not let scripts call INFO.
func SourceWithoutInfo(name string) string {
	return strings.Replace(Source(name), "local known_run_id = nil", "local known_run_id = ''", 1)
}

func read(name string) string {
	text, err := files.ReadFile(name)
	if err != nil {
		panic(err) // the names are constants
	}
	return string(text)
}
