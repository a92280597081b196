package api

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"seckill/app/sale"
)

// valueOf returns an optional parameter, or the zero value if it is absent.
func valueOf[T any](optional *T) T {
	if optional == nil {
		var zero T
		return zero
	}
	return *optional
}

// checkChoice accepts one of the choices, or an empty value.
func checkChoice[T ~string](field string, value T, choices ...T) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	names := convertAll(choices, func(choice *T) string { return string(*choice) })
	return sale.Invalid(field, "must be one of "+strings.Join(names, ", "))
}

const (
	timeRequirement  = "must be an RFC 3339 time with an offset, such as 2027-03-01T10:00:00+08:00"
	minYear, maxYear = 1970, 9000
)

// parseTime returns the zero time for an absent parameter.
func parseTime(field string, text *string) (time.Time, error) {
	if text == nil {
		return time.Time{}, nil
	}
	// The plus of an offset becomes a space if it is typed into a URL.
	withPlus := strings.ReplaceAll(*text, " ", "+")
	var parsed time.Time
	err := parsed.UnmarshalText([]byte(withPlus))
	if year := parsed.UTC().Year(); err != nil || year < minYear || year > maxYear {
		return time.Time{}, sale.Invalid(field, timeRequirement)
	}
	return parsed, nil
}

// parseNumericCursor reads a starting_after that is a number. It returns zero if there is none.
func parseNumericCursor(text *string, noun string) (int64, error) {
	number, err := strconv.ParseInt(cmp.Or(valueOf(text), "0"), 10, 64)
	if err != nil || number < 0 {
		return 0, sale.Invalid("starting_after", "is not the id of "+noun)
	}
	return number, nil
}
