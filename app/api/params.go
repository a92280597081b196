package api

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"seckill/app/sale"
)

// valueOf reads an optional parameter, with the zero value for its absence.
func valueOf[T any](optional *T) (value T) {
	if optional != nil {
		value = *optional
	}
	return value
}

// checkChoice lets the empty value pass.
func checkChoice[T ~string](field string, value T, choices ...T) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return sale.Invalid(field, "must be one of "+strings.ReplaceAll(strings.Trim(fmt.Sprint(choices), "[]"), " ", ", "))
}

const timeComplaint = "must be an RFC 3339 time with an offset, such as 2027-03-01T10:00:00+08:00"

// parseTime takes a space for the plus of an offset, which is what a plus typed into a URL becomes.
func parseTime(field string, text *string, into *time.Time) error {
	if text != nil && (into.UnmarshalText([]byte(strings.ReplaceAll(*text, " ", "+"))) != nil || into.UTC().Year() < 1970 || into.UTC().Year() > 9000) {
		return sale.Invalid(field, timeComplaint)
	}
	return nil
}

// numberAfter reads a starting_after that is a number, with zero for none.
func numberAfter(text *string, of string) (int64, error) {
	number, err := strconv.ParseInt(cmp.Or(valueOf(text), "0"), 10, 64)
	if err != nil || number < 0 {
		return 0, sale.Invalid("starting_after", "is not the id of "+of)
	}
	return number, nil
}
