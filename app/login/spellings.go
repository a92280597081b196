package login

import (
	"strings"

	"github.com/nyaruka/phonenumbers"
)

// Country calling codes.
const (
	mexico    = 52
	argentina = 54
)

// respell rewrites a mobile number from a local spelling that the library does not know. The result
// is empty if no such spelling applies, and otherwise may still be an invalid number.
func respell(number *phonenumbers.PhoneNumber) string {
	national := phonenumbers.GetNationalSignificantNumber(number)
	switch number.GetCountryCode() {
	case mexico:
		hadCountryCode := number.GetCountryCodeSource() != phonenumbers.PhoneNumber_FROM_DEFAULT_COUNTRY
		return respellMexican(national, hadCountryCode)
	case argentina:
		return respellArgentine(national)
	default:
		return ""
	}
}

// respellMexican drops the prefixes that mobiles had until 2019, which people still write.
func respellMexican(national string, hadCountryCode bool) string {
	prefixes := []string{"044", "045"}
	// Without the 52, a 1 and ten digits is more likely a North American number.
	if hadCountryCode {
		prefixes = append(prefixes, "1")
	}
	for _, prefix := range prefixes {
		if rest, found := strings.CutPrefix(national, prefix); found {
			return "+52" + rest
		}
	}
	return ""
}

// respellArgentine gives a mobile its 9 exactly once. People leave the 9 out, or write it together
// with the local 0 and 15.
func respellArgentine(national string) string {
	local, err := phonenumbers.Parse(strings.TrimPrefix(national, "9"), "AR") // Parsing turns a 15 into a 9.
	if err != nil {
		return ""
	}
	return "+549" + strings.TrimPrefix(phonenumbers.GetNationalSignificantNumber(local), "9")
}
