package httpserver

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestForwardedAddressesAreBelievedOnlyFromTrustedProxies(t *testing.T) {
	trusted := Proxies{netip.MustParsePrefix("10.0.0.0/8")}
	for _, c := range []struct {
		peer         string
		forwardedFor []string
		want         string
	}{
		{"192.0.2.1", []string{"198.51.100.7"}, "192.0.2.1"},
		{"127.0.0.1", []string{"198.51.100.7"}, "127.0.0.1"},
		{"10.0.0.1", nil, "10.0.0.1"},
		{"::ffff:10.0.0.1", []string{"198.51.100.7"}, "198.51.100.7"},
		{"10.0.0.1", []string{"203.0.113.9, 198.51.100.7, 10.0.0.2"}, "198.51.100.7"},
		{"10.0.0.1", []string{"nonsense", "198.51.100.7:443", "10.0.0.2"}, "198.51.100.7"},
		{"10.0.0.1", []string{"[2001:db8::1]:443"}, "2001:db8::1"},
		{"10.0.0.1", []string{"198.51.100.7, unknown"}, "10.0.0.1"},
	} {
		got := ClientAddress(netip.MustParseAddr(c.peer), c.forwardedFor, trusted)
		assert.Equal(t, c.want, got.String(), c)
	}
}
