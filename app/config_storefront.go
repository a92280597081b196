package app

import (
	"net/netip"
	"net/url"
	"strings"
	"time"

	"seckill/app/login"
)

// Storefront is the settings about how shoppers sign in, and what they see. `seckill dev` takes them too.
//
//nolint:lll // A struct tag cannot be broken over lines.
type Storefront struct {
	Name     string `name:"storefront-name" env:"SECKILL_STOREFRONT_NAME" default:"Drops" help:"The name at the top of the storefront."`
	TimeZone string `env:"SECKILL_TIME_ZONE" default:"UTC" help:"The IANA zone whose days count for check-ins and the cap on codes."`

	SMSURL         string        `name:"sms-url" env:"SECKILL_SMS_URL" help:"The shop's endpoint that sends login codes. It turns phone login on."`
	SMSDailyCap    int64         `name:"sms-daily-cap" env:"SECKILL_SMS_DAILY_CAP" default:"10000" help:"Most login codes in a day."`
	SMSPerAddress  int64         `name:"sms-per-address" env:"SECKILL_SMS_PER_ADDRESS" default:"50" help:"Most login codes that one address may ask for in an hour."`
	PhoneHome      string        `env:"SECKILL_PHONE_HOME" default:"CN" help:"The country of a phone number without a prefix."`
	PhoneCountries []string      `env:"SECKILL_PHONE_COUNTRIES" placeholder:"CN,HK" help:"The countries that login codes go to, or all. The default is the home country."`
	SessionIdle    time.Duration `env:"SECKILL_SESSION_IDLE" default:"720h" help:"How long a login session lasts without being used."`

	JWKSURL      string `name:"jwks-url" env:"SECKILL_JWKS_URL" help:"The keys of the shop's identity provider. It turns RS256 and ES256 tokens on."`
	JWKSIssuer   string `name:"jwks-issuer" env:"SECKILL_JWKS_ISSUER" help:"The iss of its tokens."`
	JWKSAudience string `name:"jwks-audience" env:"SECKILL_JWKS_AUDIENCE" help:"The aud that its tokens must name."`
	SignInURL    string `name:"sign-in-url" env:"SECKILL_SIGN_IN_URL" help:"The shop's own page for signing in, which hands a token back to the storefront."`
}

func (s *Storefront) parseTimeZone(v *validator) *time.Location {
	zone, err := time.LoadLocation(s.TimeZone)
	// "Local" is refused because it could differ between processes.
	v.check(err == nil && s.TimeZone != "Local", "SECKILL_TIME_ZONE", "must be an IANA zone, such as Asia/Shanghai")
	return zone
}

func (s *Storefront) validateSignIn(v *validator) {
	v.checkURL("SECKILL_SMS_URL", s.SMSURL)
	v.checkURL("SECKILL_SIGN_IN_URL", s.SignInURL)
	if s.SMSURL != "" {
		s.validatePhoneLogin(v)
	}
	if s.JWKSURL != "" {
		s.validateIdentityProvider(v)
	}
}

func (s *Storefront) validatePhoneLogin(v *validator) {
	numbers := s.phoneNumbers()
	v.check(login.IsCountry(numbers.Home), "SECKILL_PHONE_HOME", "must be a two-letter country code")
	for _, country := range numbers.Allowed {
		if !login.IsCountry(country) && country != login.AllCountries {
			v.failItem("SECKILL_PHONE_COUNTRIES", country, `is neither a two-letter country code nor "all"`)
		}
	}
	v.check(s.SMSDailyCap > 0, "SECKILL_SMS_DAILY_CAP", "must be positive")
	v.check(s.SMSPerAddress > 0, "SECKILL_SMS_PER_ADDRESS", "must be positive")
	v.check(s.SessionIdle >= time.Second, "SECKILL_SESSION_IDLE", "must be a second or more")
}

func (s *Storefront) phoneNumbers() login.Numbers {
	return login.Numbers{Home: strings.ToUpper(s.PhoneHome), Allowed: listItems(s.PhoneCountries, strings.ToUpper)}
}

func (s *Storefront) validateIdentityProvider(v *validator) {
	// Whoever could change the keys on their way here could sign in as any shopper.
	v.check(isHTTPSOrLocal(s.JWKSURL), "SECKILL_JWKS_URL", "must be an https:// URL, or http:// on this machine")
	v.check(s.JWKSIssuer != "", "SECKILL_JWKS_ISSUER", "is required with SECKILL_JWKS_URL")
	v.check(s.JWKSAudience != "", "SECKILL_JWKS_AUDIENCE",
		"is required with SECKILL_JWKS_URL, or tokens meant for other services would pass")
}

func isHTTPSOrLocal(text string) bool {
	parsed, err := url.Parse(text)
	if err != nil || !isHTTPURL(text) {
		return false
	}
	address, _ := netip.ParseAddr(parsed.Hostname()) // A host name gives the zero address, which is not loopback.
	return parsed.Scheme == "https" || address.IsLoopback() || parsed.Hostname() == "localhost"
}
