package lua

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// commandsIn lists the Redis commands that the matching scripts call.
func commandsIn(t *testing.T, pattern string) (commands []string) {
	names, err := fs.Glob(files, pattern)
	require.NoError(t, err)
	for _, name := range names {
		for _, call := range regexp.MustCompile(`call\('([A-Z]+)'`).FindAllStringSubmatch(read(name), -1) {
			commands = append(commands, call[1])
		}
	}
	require.NotEmpty(t, commands)
	return commands
}

func TestProbeTriesEveryCommandOfTheGate(t *testing.T) {
	for _, command := range commandsIn(t, "*.lua") {
		assert.True(t, command == "INFO" || strings.Contains(read("probe.lua"), "{'"+command+"'"), command)
	}
}

func TestManualGrantsEveryCommandOfTheScripts(t *testing.T) {
	page, err := os.ReadFile("../docs/guides/hosting.md")
	require.NoError(t, err)
	for _, command := range append(commandsIn(t, "*.lua"), commandsIn(t, "login/*.lua")...) {
		assert.True(t, regexp.MustCompile(`\+`+strings.ToLower(command)+`\s`).Match(page), command)
	}
}
