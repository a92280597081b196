package app

import (
	"fmt"
	"net/netip"
	"net/url"
	"strings"
)

// Edge is the settings about who stands before the API. `seckill dev` takes them too.
type Edge struct {
	CORSOrigins    []string `name:"cors-origins" env:"SECKILL_CORS_ORIGINS" placeholder:"https://shop.example" help:"Origins whose pages may call the shopper's API."`
	TrustedProxies []string `env:"SECKILL_TRUSTED_PROXIES" placeholder:"10.0.0.0/8" help:"Addresses or ranges of the proxies whose X-Forwarded-For is believed."`
	RateAddress    float64  `env:"SECKILL_RATE_ADDRESS" default:"0" help:"Purchases, joins, sign-ins, new streams and pages of a draw a second from one address; 0 is no limit. The burst is twice that."`
}

// check returns the origins as a browser writes them, and the proxies as ranges.
func (e *Edge) check(problems *complaints) (origins []string, proxies []netip.Prefix) {
	for _, text := range words(e.CORSOrigins, strings.ToLower) {
		parsed, err := url.Parse(strings.TrimSuffix(text, "/"))
		if err != nil || !isHTTPURL(text) || parsed.String() != parsed.Scheme+"://"+parsed.Host || strings.Contains(text, "*") {
			problems.demand(false, "SECKILL_CORS_ORIGINS", fmt.Sprintf("has %q, which is not an origin such as https://shop.example", text))
			continue
		}
		defaultPort := map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme]
		origins = append(origins, strings.TrimSuffix(parsed.String(), defaultPort))
	}
	for _, text := range words(e.TrustedProxies, strings.ToLower) {
		proxy, err := netip.ParsePrefix(text)
		if address, addressErr := netip.ParseAddr(text); addressErr == nil {
			proxy, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		problems.demand(err == nil, "SECKILL_TRUSTED_PROXIES", fmt.Sprintf("has %q, which is neither an address nor a range such as 10.0.0.0/8", text))
		proxies = append(proxies, proxy)
	}
	problems.demand(e.RateAddress == 0 || isRate(e.RateAddress), "SECKILL_RATE_ADDRESS", rateRange+", or 0")
	return origins, proxies
}
