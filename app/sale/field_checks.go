package sale

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/bojanz/currency"
)

func checkPresent[T any](field string, value *T) error {
	if value == nil {
		return Invalid(field, "is required")
	}
	return nil
}

func checkRange(field string, value, least, most int64) error {
	if value < least || value > most {
		return Invalid(field, fmt.Sprintf("must be from %d to %d", least, most))
	}
	return nil
}

func checkLength(field, value string, maxBytes int) error {
	if value == "" || len(value) > maxBytes {
		return Invalid(field, fmt.Sprintf("must be 1 to %d bytes long", maxBytes))
	}
	return nil
}

// checkLabel refuses control characters. They would reach terminals, and a newline would break the
// gate's records.
func checkLabel(field, value string, maxBytes int) error {
	if strings.ContainsFunc(value, unicode.IsControl) {
		return Invalid(field, "must not hold control characters")
	}
	return checkLength(field, value, maxBytes)
}

func checkTime(field string, t time.Time) error {
	year := t.UTC().Year()
	if year < 1970 || year > 9000 {
		return Invalid(field, "must be in the years 1970 to 9000")
	}
	return nil
}

func checkCurrency(code string) error {
	if code == "" || !currency.IsValid(code) {
		return Invalid("currency", "must be an ISO 4217 code in capitals, such as CNY")
	}
	return nil
}
