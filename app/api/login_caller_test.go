package api

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app/login"
	"seckill/app/platform/httpserver"
)

func TestALoginCodeIsCountedAgainstTheFirstPublicAddress(t *testing.T) {
	ip := netip.MustParseAddr
	named := httpserver.Proxies{netip.MustParsePrefix("192.0.2.0/24")}
	for _, c := range []struct {
		peer, forwardedFor string
		trusted            httpserver.Proxies
		want               login.Caller
	}{
		{"10.0.0.1", "", nil, login.Caller{}},
		{"100.64.0.1", "198.51.100.7", nil, login.Caller{Address: ip("198.51.100.7")}},
		{"10.0.0.1", "2001:db8::1", nil, login.Caller{Address: ip("2001:db8::")}},
		{"198.51.100.7", "", nil, login.Caller{Address: ip("198.51.100.7")}},
		{"198.51.100.7", "nonsense", nil, login.Caller{Address: ip("198.51.100.7")}},
		{"10.0.0.1", "203.0.113.9, 192.0.2.1", nil, login.Caller{Address: ip("192.0.2.1"), For: ip("203.0.113.9")}},
		{"10.0.0.1", "198.51.100.7, 203.0.113.9, 192.0.2.1", named, login.Caller{Address: ip("203.0.113.9")}},
	} {
		assert.Equal(t, c.want, callerOf(ip(c.peer), []string{c.forwardedFor}, c.trusted), c)
	}
}
