package api

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClientAddressIsBelievedOnlyFromTrustedProxies(t *testing.T) {
	trusted := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	for _, c := range []struct{ peer, headers, want string }{
		{"192.0.2.1", "198.51.100.7", "192.0.2.1"},
		{"127.0.0.1", "198.51.100.7", "127.0.0.1"},
		{"10.0.0.1", "", "10.0.0.1"},
		{"::ffff:10.0.0.1", "198.51.100.7", "198.51.100.7"},
		{"10.0.0.1", "203.0.113.9, 198.51.100.7, 10.0.0.2", "198.51.100.7"},
		{"10.0.0.1", "nonsense|198.51.100.7:443|10.0.0.2", "198.51.100.7"},
		{"10.0.0.1", "[2001:db8::1]:443", "2001:db8::1"},
		{"10.0.0.1", "198.51.100.7, unknown", "10.0.0.1"},
	} {
		assert.Equal(t, c.want, clientAddress(netip.MustParseAddr(c.peer), strings.Split(c.headers, "|"), trusted).String(), c)
	}
}

func TestCallerOf(t *testing.T) {
	named := []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}
	for _, c := range []struct {
		peer, header, want string
		trusted            []netip.Prefix
	}{
		{"10.0.0.1", "", "{invalid IP invalid IP}", nil},
		{"100.64.0.1", "198.51.100.7", "{198.51.100.7 invalid IP}", nil},
		{"10.0.0.1", "2001:db8::1", "{2001:db8:: invalid IP}", nil},
		{"198.51.100.7", "", "{198.51.100.7 invalid IP}", nil},
		{"198.51.100.7", "nonsense", "{198.51.100.7 invalid IP}", nil},
		{"10.0.0.1", "203.0.113.9, 192.0.2.1", "{192.0.2.1 203.0.113.9}", nil},
		{"10.0.0.1", "198.51.100.7, 203.0.113.9, 192.0.2.1", "{203.0.113.9 invalid IP}", named},
	} {
		assert.Equal(t, c.want, fmt.Sprint(callerOf(netip.MustParseAddr(c.peer), []string{c.header}, c.trusted)), c)
	}
}
