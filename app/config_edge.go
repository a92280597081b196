package app

import (
	"net/netip"
	"net/url"
	"strings"
)

// Edge is the settings about the browsers and proxies in front of the API. `seckill dev` takes them too.
//
//nolint:lll // A struct tag cannot be broken over lines.
type Edge struct {
	CORSOrigins    []string `name:"cors-origins" env:"SECKILL_CORS_ORIGINS" placeholder:"https://shop.example" help:"Origins whose pages may call the shopper's API."`
	TrustedProxies []string `env:"SECKILL_TRUSTED_PROXIES" placeholder:"10.0.0.0/8" help:"Addresses or ranges of the proxies whose X-Forwarded-For is believed."`
	RateAddress    float64  `env:"SECKILL_RATE_ADDRESS" default:"0" help:"Purchases, joins, sign-ins, new streams and pages of a draw a second from one address; 0 is no limit. The burst is twice that."`
}

func (e *Edge) validate(v *validator) {
	v.check(e.RateAddress == 0 || isRate(e.RateAddress), "SECKILL_RATE_ADDRESS", rateRequirement+", or 0")
}

func (e *Edge) parseOrigins(v *validator) []string {
	var origins []string
	for _, text := range listItems(e.CORSOrigins, strings.ToLower) {
		origin, ok := parseOrigin(text)
		if !ok {
			v.failItem("SECKILL_CORS_ORIGINS", text, "is not an origin such as https://shop.example")
			continue
		}
		origins = append(origins, origin)
	}
	return origins
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// parseOrigin returns an origin as a browser writes it, with no slash and no default port.
func parseOrigin(text string) (origin string, ok bool) {
	parsed, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || !isHTTPURL(text) || strings.Contains(text, "*") {
		return "", false
	}
	origin = parsed.Scheme + "://" + parsed.Host
	if parsed.String() != origin {
		return "", false // It has a path, a query or a user.
	}
	return strings.TrimSuffix(origin, defaultPorts[parsed.Scheme]), true
}

func (e *Edge) parseProxies(v *validator) []netip.Prefix {
	var proxies []netip.Prefix
	for _, text := range listItems(e.TrustedProxies, strings.ToLower) {
		proxy, err := parseAddressOrRange(text)
		if err != nil {
			v.failItem("SECKILL_TRUSTED_PROXIES", text, "is neither an address nor a range such as 10.0.0.0/8")
			continue
		}
		proxies = append(proxies, proxy)
	}
	return proxies
}

func parseAddressOrRange(text string) (netip.Prefix, error) {
	address, err := netip.ParseAddr(text)
	if err != nil {
		return netip.ParsePrefix(text)
	}
	address = address.Unmap()
	return address.Prefix(address.BitLen())
}
