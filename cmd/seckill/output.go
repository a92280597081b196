package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
)

// show prints a result as JSON, or as the text that describe writes, with tabs between columns.
func show[T any](asJSON bool, result T, describe func(out *table, result T)) error {
	if asJSON {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(result)
	}
	out := newTable(os.Stdout)
	describe(out, result)
	return out.Flush()
}

// A table aligns the cells of consecutive rows. Tabs separate the cells.
type table struct{ *tabwriter.Writer }

func newTable(w io.Writer) *table { return &table{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)} }

func (t *table) row(format string, args ...any) { fmt.Fprintf(t, format+"\n", args...) }

// pagingFlags are the flags of every list that may be long.
type pagingFlags struct {
	Limit         int     `default:"100" help:"How many at most, up to 1000."`
	StartingAfter *string `placeholder:"ID" help:"Start the list after this id."`
}

// nextPageHint says which arguments lead to the next page.
func (t *table) nextPageHint(lastID string, others ...string) {
	args := append([]string{"--starting-after", lastID}, others...)
	for i, arg := range args {
		args[i] = shellQuoted(printable(arg))
	}
	t.row("\nThere are more: add %s", strings.Join(args, " "))
}

var safeInShell = regexp.MustCompile(`^[\w.:@+/-]+$`)

// shellQuoted makes untrusted text safe to paste as one argument.
func shellQuoted(text string) string {
	if safeInShell.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// nonNil copies a slice so that JSON shows an empty one as [] and not as null.
func nonNil[T any](values []T) []T { return append([]T{}, values...) }

// printable quotes untrusted text if it has control characters, which a terminal would act on.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}

func localTime(t time.Time) string { return t.Local().Format(time.RFC3339) }
