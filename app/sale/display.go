package sale

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

const (
	maxDescriptionBytes = 8000
	maxImageURLBytes    = 2000
)

// A Display is what a page shows of a shop or a sale, besides its name.
type Display struct {
	Description string
	ImageURL    string `db:"image_url"`
}

func (d *Display) validate() error {
	if len(d.Description) > maxDescriptionBytes {
		return Invalid("description", fmt.Sprintf("must be at most %d bytes long", maxDescriptionBytes))
	}
	if strings.ContainsFunc(d.Description, isForbiddenInDescription) {
		return Invalid("description", "must not hold control characters, apart from line breaks and tabs")
	}
	if d.ImageURL == "" {
		return nil
	}
	if !isPlainWebURL(d.ImageURL) {
		return Invalid("image_url", "must be an https:// or http:// URL, without a user or password")
	}
	return checkLabel("image_url", d.ImageURL, maxImageURLBytes)
}

func isForbiddenInDescription(r rune) bool {
	return unicode.IsControl(r) && !strings.ContainsRune("\n\r\t", r)
}

func isPlainWebURL(text string) bool {
	parsed, err := url.Parse(text)
	if err != nil {
		return false
	}
	isWeb := parsed.Scheme == "https" || parsed.Scheme == "http"
	return isWeb && parsed.Host != "" && parsed.User == nil
}
