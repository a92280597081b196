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

// AllCountries stands for every country, in a list of those that are allowed.
const AllCountries = "ALL"

// Numbers says how phone numbers are read, and which are sent codes. Countries are two-letter codes.
type Numbers struct {
	// Home is the country of a number without a prefix.
	Home string
	// Allowed are the countries that codes go to. If it is empty, they go to Home alone.
	Allowed []string
}

// IsCountry reports whether code is the two-letter code of a country that has phone numbers.
func IsCountry(code string) bool { return phonenumbers.GetCountryCodeForRegion(code) != 0 }

// HomePrefix returns the home country's calling code, such as +86.
func (n Numbers) HomePrefix() string {
	return "+" + strconv.Itoa(phonenumbers.GetCountryCodeForRegion(n.Home))
}

// Normalise returns a mobile number in E.164, however it was typed.
func (n Numbers) Normalise(typed string) (string, error) {
	// The library would read letters as keypad digits, so a typing error would send the code to a stranger.
	if len(typed) > maxPhoneBytes || strings.ContainsFunc(typed, unicode.IsLetter) {
		return "", n.invalidNumberError()
	}
	number, err := phonenumbers.ParseAndKeepRawInput(strings.Map(dropInvisible, typed), n.Home)
	if err != nil || number.GetExtension() != "" {
		return "", n.invalidNumberError()
	}
	// A number that is already a mobile is never respelt, because shoppers are stored under it.
	if !isMobile(number) {
		respelt, err := phonenumbers.Parse(respell(number), n.Home)
		if err == nil && isMobile(respelt) {
			number = respelt
		}
	}
	if !phonenumbers.IsValidNumber(number) {
		return "", n.invalidNumberError()
	}
	if !isMobile(number) {
		return "", sale.Invalid("phone", "must be a mobile number")
	}
	return phonenumbers.Format(number, phonenumbers.E164), nil
}

// dropInvisible removes the spaces and format characters of a number copied from a contact list.
func dropInvisible(r rune) rune {
	if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}

func isMobile(number *phonenumbers.PhoneNumber) bool {
	kind := phonenumbers.GetNumberType(number)
	return kind == phonenumbers.MOBILE || kind == phonenumbers.FIXED_LINE_OR_MOBILE
}

// CheckCountry refuses a number, in E.164, of a country that gets no codes.
func (n Numbers) CheckCountry(phone string) error {
	allowed := n.Allowed
	if len(allowed) == 0 {
		allowed = []string{n.Home}
	}
	number, err := phonenumbers.Parse(phone, n.Home)
	if err != nil {
		return n.invalidNumberError()
	}
	country := phonenumbers.GetRegionCodeForNumber(number)
	if slices.Contains(allowed, AllCountries) || slices.Contains(allowed, country) {
		return nil
	}
	return sale.Invalid("phone", "must be from one of these countries: "+strings.Join(allowed, ", "))
}

func (n Numbers) invalidNumberError() error {
	return sale.Invalid("phone", "is not a valid number; one outside "+n.HomePrefix()+" needs its country prefix")
}
