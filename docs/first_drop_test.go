// Package docs tests the manual: its links must resolve, and its first guide must run as written.
package docs

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	englishGuide = "guides/first-drop.md"
	chineseGuide = "guides/first-drop.zh-CN.md"
	// guideAddr is where the guide says that seckill listens. The test puts its own address there.
	guideAddr = "127.0.0.1:8080"
)

// A step is an `sh` block of the guide, with the `text` block after it that shows its output.
// A step with no `text` block must print nothing.
type step struct {
	commands string
	output   string
}

var codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func readSteps(t *testing.T, path string) []step {
	t.Helper()
	page := readFile(t, path)
	blocks := codeBlock.FindAllStringSubmatch(page, -1)
	require.Len(t, blocks, strings.Count(page, "```")/2, "an indented code block would not be tested")

	var steps []step
	previous := ""
	for _, block := range blocks {
		language, content := block[1], block[2]
		switch {
		case language == "sh":
			steps = append(steps, step{commands: content})
		case language == "text" && previous == "sh":
			steps[len(steps)-1].output = content
		default:
			t.Fatalf("%s has a block that is neither commands nor their output:\n%s", path, block[0])
		}
		previous = language
	}
	require.NotEmpty(t, steps)
	return steps
}

func TestChineseGuideHasTheSameCommandsAndOutput(t *testing.T) {
	assert.Equal(t, readSteps(t, englishGuide), readSteps(t, chineseGuide))
}

// readOnlyStep matches a step that is safe to repeat until its output catches up. Orders reach
// MySQL, and units return to Redis, a moment after the response.
var readOnlyStep = regexp.MustCompile(`^bin/seckill (status|sale list|order find|audit)[\w ]*\n$`)

func TestFirstDropRunsAsTheGuideShows(t *testing.T) {
	steps := readSteps(t, englishGuide)

	// `make run` builds the program and starts `seckill dev`. The test does both in its own folder.
	require.Equal(t, "make run\n", steps[0].commands)
	dev := startDev(t)
	require.Regexp(t, outputPattern(maskOutput(steps[0].output)), maskOutput(dev.welcome))

	terminal := openTerminal(t, dev)
	var shownOrders, realOrders orderNumbers
	for _, step := range steps[1:] {
		commands := strings.ReplaceAll(step.commands, guideAddr, dev.addr)
		want := shownOrders.replaceIDs(maskOutput(step.output))
		pattern := regexp.MustCompile("^" + outputPattern(want) + "$")
		check := func(t require.TestingT) {
			output, exitCode := terminal.run(t, commands)
			got := realOrders.replaceIDs(maskOutput(output))
			if !pattern.MatchString(got) {
				require.Equal(t, want, got, "the output of:\n%s", commands) // Equal prints a diff.
			}
			require.Zero(t, exitCode, "the exit code of:\n%s", commands)
		}
		if readOnlyStep.MatchString(commands) {
			require.EventuallyWithT(t, func(c *assert.CollectT) { check(c) }, 10*time.Second, 100*time.Millisecond)
		} else {
			check(t)
		}
	}

	// These checks do not depend on what the guide shows, so an edit to the guide cannot weaken them.
	audit, exitCode := terminal.run(t, "bin/seckill audit sale_2\n")
	assert.Zero(t, exitCode)
	assert.Regexp(t, `audit +clean`, audit)
	assert.Equal(t,
		[]string{"dee paid MUG 1 59.00", "ann paid MUG 1 59.00"},
		readColumns(t, filepath.Join(dev.dir, "orders.csv"), "shopper_id", "status", "sku", "quantity", "amount"))
	assert.Equal(t,
		[]string{"applied 59.00 0.00", "refunded 59.00 59.00", "applied 59.00 0.00"},
		readColumns(t, filepath.Join(dev.dir, "payments.csv"), "status", "amount", "refunded_amount"))
}

var (
	timestamp    = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(Z|[+-]\d\d:\d\d)`)
	loopbackAddr = regexp.MustCompile(`127\.0\.0\.1:\d+`)
	padding      = regexp.MustCompile(` +`)
	orderID      = regexp.MustCompile(`ord_[0-9A-Z]+`)
)

// maskOutput hides what differs between runs, and what a terminal does not show.
func maskOutput(output string) string {
	output = timestamp.ReplaceAllString(output, "<time>")
	output = loopbackAddr.ReplaceAllString(output, "<address>")
	output = padding.ReplaceAllString(output, " ")
	return strings.NewReplacer("\ufeff", "", "\r", "").Replace(output)
}

// outputPattern turns the output that the guide shows into a regular expression. An ellipsis
// stands for any text within one line.
func outputPattern(shown string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(shown), "…", ".+")
}

// orderNumbers numbers order ids as they first appear, so that output which names the wrong order
// still differs from the guide.
type orderNumbers struct{ ids []string }

func (n *orderNumbers) replaceIDs(output string) string {
	return orderID.ReplaceAllStringFunc(output, func(id string) string {
		if !slices.Contains(n.ids, id) {
			n.ids = append(n.ids, id)
		}
		return fmt.Sprintf("<order %d>", slices.Index(n.ids, id)+1)
	})
}

// readColumns returns the named columns of each row of an export, joined by spaces.
func readColumns(t *testing.T, path string, columns ...string) []string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(readFile(t, path))).ReadAll()
	require.NoError(t, err)
	require.NotEmpty(t, records)
	header := records[0]
	require.Subset(t, header, columns)

	var rows []string
	for _, record := range records[1:] {
		var cells []string
		for _, column := range columns {
			cells = append(cells, record[slices.Index(header, column)])
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	return rows
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
