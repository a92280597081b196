package httpserver

import (
	"net/netip"
	"slices"
	"strings"
)

// Proxies are the addresses whose X-Forwarded-For header is believed.
type Proxies []netip.Prefix

// Contains reports whether an address is one of the proxies.
func (p Proxies) Contains(address netip.Addr) bool {
	return slices.ContainsFunc(p, func(proxy netip.Prefix) bool { return proxy.Contains(address) })
}

// ClientAddress goes back from the peer through the hops in X-Forwarded-For, and returns the first address that is
// not a trusted proxy. Unlike Echo's extractor, it reads a hop that has a port, as some load balancers write them.
func ClientAddress(peer netip.Addr, forwardedFor []string, trusted Proxies) netip.Addr {
	address := peer.Unmap()
	hops := strings.Split(strings.Join(forwardedFor, ","), ",")
	for _, hop := range slices.Backward(hops) {
		if !trusted.Contains(address) {
			break
		}
		earlier, err := parseHop(strings.TrimSpace(hop))
		if err != nil {
			break
		}
		address = earlier.Unmap()
	}
	return address
}

func parseHop(hop string) (netip.Addr, error) {
	if address, err := netip.ParseAddr(hop); err == nil {
		return address, nil
	}
	withPort, err := netip.ParseAddrPort(hop)
	return withPort.Addr(), err
}

// SubscriberAddress returns one address for a whole IPv6 /64, since a single subscriber has all of it.
func SubscriberAddress(address netip.Addr) netip.Addr {
	if !address.Is6() || address.IsLoopback() {
		return address
	}
	network, _ := address.Prefix(64) // This cannot fail for an IPv6 address.
	return network.Addr()
}
