package docs

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryRelativeLinkResolves(t *testing.T) {
	pages := []string{"../README.md", "../CHANGELOG.md"}
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, path)
		}
		return err
	})
	require.NoError(t, err)
	require.Contains(t, pages, englishGuide)

	for _, page := range pages {
		for _, link := range findLinks(readFile(t, page)) {
			if err := checkLink(page, link); err != nil {
				t.Errorf("%s links to %s: %v", page, link, err)
			}
		}
	}
}

func TestLinkCheckFindsOnlyBrokenLinks(t *testing.T) {
	markdown := strings.Join([]string{
		"# The `run_id` check, in 2 steps",
		"## 正式上线",
		"## Again",
		"## [Again](page.md)",
		"[a](#the-run_id-check-in-2-steps) [b](page.md#正式上线) [c](#again-1) [d](.) [e](https://example.com/x#y)",
		"[`f`](missing.md) ![g](missing.png \"Title\") [h](#again-2) [i](page.md#comment) `[j](in-code.md)`",
		"",
		"[k]: undefined.md",
		"  ```sh",
		"# comment",
		"  [l](in-block.md)",
		"  ```",
	}, "\n")
	page := filepath.Join(t.TempDir(), "page.md")
	require.NoError(t, os.WriteFile(page, []byte(markdown), 0o600))

	var broken []string
	for _, link := range findLinks(markdown) {
		if checkLink(page, link) != nil {
			broken = append(broken, link)
		}
	}
	assert.Equal(t, []string{"missing.md", "missing.png", "#again-2", "page.md#comment", "undefined.md"}, broken)
}

var (
	fencedCode     = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode     = regexp.MustCompile("`[^`\n]*`")
	inlineLink     = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`)
	linkDefinition = regexp.MustCompile(`(?m)^\[[^\]]+\]: +(\S+)`)
	heading        = regexp.MustCompile(`(?m)^#{1,6} +(.*)$`)
	notInAnchors   = regexp.MustCompile(`[^\p{L}\p{N}_ -]`)
)

// findLinks returns the targets of a page's links and images.
func findLinks(markdown string) []string {
	prose := fencedCode.ReplaceAllString(markdown, "")
	prose = inlineCode.ReplaceAllString(prose, "")
	var links []string
	for _, pattern := range []*regexp.Regexp{inlineLink, linkDefinition} {
		for _, match := range pattern.FindAllStringSubmatch(prose, -1) {
			links = append(links, match[1])
		}
	}
	return links
}

// findAnchors returns the anchors that GitHub gives to a page's headings.
func findAnchors(markdown string) []string {
	var anchors []string
	repeats := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(fencedCode.ReplaceAllString(markdown, ""), -1) {
		title := inlineLink.ReplaceAllString(strings.TrimSpace(match[1]), "")
		title = notInAnchors.ReplaceAllString(strings.ToLower(title), "")
		anchor := strings.ReplaceAll(title, " ", "-")
		if repeats[anchor] == 0 {
			anchors = append(anchors, anchor)
		} else {
			anchors = append(anchors, fmt.Sprintf("%s-%d", anchor, repeats[anchor]))
		}
		repeats[anchor]++
	}
	return anchors
}

// checkLink returns an error if a link's file or heading does not exist. It does not follow links
// to other sites.
func checkLink(page, link string) error {
	target, err := url.Parse(link)
	if err != nil {
		return err
	}
	if target.IsAbs() {
		return nil
	}
	path := page
	if target.Path != "" {
		path = filepath.Join(filepath.Dir(page), target.Path)
	}
	if target.Fragment == "" || filepath.Ext(path) != ".md" {
		_, err := os.Stat(path)
		return err
	}
	markdown, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if !slices.Contains(findAnchors(string(markdown)), target.Fragment) {
		return fmt.Errorf("%s has no such heading", path)
	}
	return nil
}
