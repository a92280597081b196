// Package celltext adds and removes the characters that stop a spreadsheet from running a cell as a formula,
// or from converting it to a number or a date.
package celltext

import (
	"regexp"
	"strings"
)

const (
	formulaSigns = "=+-@＝＋－＠"
	formulaSign  = `([=+\-@＝＋－＠])`
	// cellStart also matches after a semicolon, tab or line break, because a spreadsheet that is set to
	// another separator starts a cell there.
	cellStart = `((?:^|[;\t\r\n])[\s\p{Z}\p{C}"]*)`
	months    = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*`
)

var (
	formula        = regexp.MustCompile(cellStart + formulaSign)
	escapedFormula = regexp.MustCompile(cellStart + `'` + formulaSign)
	// convertible is what a spreadsheet would take for a number, date, time or truth value.
	convertible = regexp.MustCompile(`(?i)^ *(?:[$¥€£(.]?\d[\d .,:/e+\-%)年月日]*(?:[ap]m)?|` +
		`(?:\d+[ /-]?)?` + months + `[ /-]?\d[\d ,/-]*|\d+[ /-]?` + months + `|true|false) *$`)
	// shownAsWritten is a number that Excel shows digit for digit. From twelve digits on it shows 1.23457E+11.
	shownAsWritten = regexp.MustCompile(`^(?:0|[1-9]\d{0,10})$`)
	textFormula    = regexp.MustCompile(`^="((?:[^"]|"")*)"$`)
	shortYear      = regexp.MustCompile(`^\d\d$`)
)

// Protect makes a spreadsheet show a value as text. An apostrophe escapes a formula. A trailing tab, which does not
// show, keeps an id from becoming a number. The usual way, ="…", is not used because it is itself a formula.
func Protect(value string) string {
	if strings.ContainsAny(value, formulaSigns) {
		value = formula.ReplaceAllString(value, "$1'$2")
	}
	if convertible.MatchString(value) && !shownAsWritten.MatchString(value) {
		value += "\t"
	}
	return value
}

// UnprotectValue reads a trimmed cell that holds a code, a number or a time, as in '4160 or ="042".
// As in a spreadsheet, its first apostrophe is never part of it.
func UnprotectValue(text string) string {
	if match := textFormula.FindStringSubmatch(text); match != nil {
		return strings.ReplaceAll(match[1], `""`, `"`)
	}
	if !strings.Contains(text, "'") {
		return text
	}
	return strings.TrimPrefix(escapedFormula.ReplaceAllString(text, "$1$2"), "'")
}

// UnprotectProse is UnprotectValue for words, which may begin with an apostrophe of their own, as in '90s or '98.
// It removes an apostrophe only if that protects a formula, a number or a date.
func UnprotectProse(text string) string {
	rest, hasApostrophe := strings.CutPrefix(text, "'")
	if hasApostrophe && (!convertible.MatchString(rest) || shortYear.MatchString(rest)) {
		return escapedFormula.ReplaceAllString(text, "$1$2")
	}
	return UnprotectValue(text)
}
