package login

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"

	"seckill/app/sale"
)

const maxPhoneBytes = 100

// Numbers says which phone numbers may sign in. Countries are two-letter codes.
type Numbers struct {
	// Home is the country of a number without a prefix.
	Home string
	// Allowed is empty for every country.
	Allowed []string
}

// IsCountry reports whether phone numbers have a country with that code.
func IsCountry(code string) bool { return phonenumbers.GetCountryCodeForRegion(code) != 0 }

// HomePrefix is such as +86.
func (n Numbers) HomePrefix() string {
	return "+" + strconv.Itoa(phonenumbers.GetCountryCodeForRegion(n.Home))
}

// Normalise returns a mobile number in E.164, however it was typed.
func (n Numbers) Normalise(typed string) (string, error) {
	// The library would read letters as a keypad's, and so send a mistyped number's code to a stranger.
	if len(typed) > maxPhoneBytes || strings.ContainsFunc(typed, unicode.IsLetter) {
		return "", n.notANumber()
	}
	// A number copied from a contact list has invisible marks in it, and spaces of every width.
	number, err := phonenumbers.Parse(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, typed), n.Home)
	if err != nil || !phonenumbers.IsValidNumber(number) || number.GetExtension() != "" {
		return "", n.notANumber()
	}
	if kind := phonenumbers.GetNumberType(number); kind != phonenumbers.MOBILE && kind != phonenumbers.FIXED_LINE_OR_MOBILE {
		return "", sale.Invalid("phone", "must be a mobile number")
	}
	if len(n.Allowed) > 0 && !slices.Contains(n.Allowed, phonenumbers.GetRegionCodeForNumber(number)) {
		return "", sale.Invalid("phone", "must be from one of these countries: "+strings.Join(n.Allowed, ", "))
	}
	return phonenumbers.Format(number, phonenumbers.E164), nil
}

func (n Numbers) notANumber() error {
	return sale.Invalid("phone", "is not a valid number; one outside "+n.HomePrefix()+" needs its country prefix")
}
