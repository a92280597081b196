package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	exampleLine = regexp.MustCompile(`(?m)^  seckill (.*)$`)
	shellWord   = regexp.MustCompile(`'[^']*'|\S+`)
)

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	for _, leaf := range newParser().Model.Leaves(true) {
		examples := exampleLine.FindAllStringSubmatch(leaf.Detail, -1)
		assert.NotEmpty(t, examples, "%s has no example", leaf.Path())
		for _, example := range examples {
			words := shellWord.FindAllString(example[1], -1)
			for i := range words {
				words[i] = strings.Trim(words[i], "'")
			}
			parsed, err := newParser().Parse(words)
			require.NoError(t, err, example[0])
			assert.Equal(t, leaf.Path(), parsed.Selected().Path(), "the example is of another command")
		}
	}
}

func TestEveryOperatorCommandTakesJSON(t *testing.T) {
	for _, leaf := range newParser().Model.Leaves(true) {
		runsTheService := leaf.Path() == "serve" || leaf.Path() == "dev"
		takesJSON := slices.ContainsFunc(leaf.Flags, func(flag *kong.Flag) bool { return flag.Name == "json" })
		assert.True(t, runsTheService || takesJSON, "%s has no --json", leaf.Path())
	}
}
