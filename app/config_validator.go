package app

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

const howToMakeASecret = "`openssl rand -hex 32` makes one"

// A validator collects the errors in the settings, so that one start can name them all.
type validator struct {
	errs []error
}

func (v *validator) err() error { return errors.Join(v.errs...) }

// fail adds an error. The reason follows the setting's name, as in "is required".
func (v *validator) fail(setting, reason string) {
	v.errs = append(v.errs, fmt.Errorf("%s %s", setting, reason))
}

// failItem adds an error about one item of a list.
func (v *validator) failItem(setting, item, reason string) {
	v.fail(setting, fmt.Sprintf("has %q, which %s", item, reason))
}

func (v *validator) check(ok bool, setting, reason string) {
	if !ok {
		v.fail(setting, reason)
	}
}

// checkURL accepts a URL that is not set.
func (v *validator) checkURL(setting, text string) {
	v.check(text == "" || isHTTPURL(text), setting, "must be an http:// or https:// URL")
}

// checkSecretLength accepts a secret that is not set.
func (v *validator) checkSecretLength(setting, secret string, minBytes int) {
	if secret != "" && len(secret) < minBytes {
		v.fail(setting, fmt.Sprintf("must be at least %d bytes long; %s", minBytes, howToMakeASecret))
	}
}

func isHTTPURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}

// listItems tidies a list that was split at its commas. People also put spaces beside the commas, or in their place.
func listItems(list []string, changeCase func(string) string) []string {
	return strings.Fields(changeCase(strings.Join(list, " ")))
}
