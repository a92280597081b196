package api

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/app/login"
)

// addressMay takes a token from the bucket of the client's address, if there are such buckets.
func (s *server) addressMay(c echo.Context, now time.Time) bool {
	return s.addresses == nil || s.addresses.allow(subscriber(s.client(c)), now)
}

func (s *server) client(c echo.Context) netip.Addr {
	return clientAddress(exchangeOf(c).peer(), c.Request().Header.Values(echo.HeaderXForwardedFor), s.TrustedProxies)
}

// subscriber gives all of an IPv6 /64 one name, since one subscriber has it.
func subscriber(address netip.Addr) netip.Addr {
	if address.Is6() && !address.IsLoopback() {
		network, _ := address.Prefix(64)
		return network.Addr()
	}
	return address
}

// callerOf names who asks for a login code. It takes any private address for a proxy, since one that nobody named
// must not give all behind it one limit. Where none is named, a public address may be a proxy too.
func callerOf(peer netip.Addr, forwardedFor []string, trusted []netip.Prefix) (caller login.Caller) {
	proxies := slices.Concat(trusted, privateRanges)
	address := clientAddress(peer, forwardedFor, proxies)
	if slices.ContainsFunc(proxies, func(proxy netip.Prefix) bool { return proxy.Contains(address) }) {
		return caller
	}
	caller.Address = subscriber(address)
	if claimed := clientAddress(peer, forwardedFor, append(proxies, netip.PrefixFrom(address, address.BitLen()))); claimed != address && len(trusted) == 0 {
		caller.For = subscriber(claimed)
	}
	return caller
}

// privateRanges include the carrier-grade one, where some clouds put their load balancers.
var privateRanges = []netip.Prefix{
	netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("172.16.0.0/12"),
	netip.MustParsePrefix("192.168.0.0/16"), netip.MustParsePrefix("169.254.0.0/16"), netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("::1/128"), netip.MustParsePrefix("fc00::/7"), netip.MustParsePrefix("fe80::/10"),
}

// clientAddress walks back from the peer for as long as the one who spoke is a trusted proxy.
// Echo's own extractor gives up at a hop with a port, as some load balancers write them.
func clientAddress(peer netip.Addr, forwardedFor []string, trusted []netip.Prefix) netip.Addr {
	address := peer.Unmap()
	hops := strings.Split(strings.Join(forwardedFor, ","), ",")
	for _, hop := range slices.Backward(hops) {
		if !slices.ContainsFunc(trusted, func(proxy netip.Prefix) bool { return proxy.Contains(address) }) {
			break
		}
		next, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil {
			withPort, err := netip.ParseAddrPort(strings.TrimSpace(hop))
			if err != nil {
				break
			}
			next = withPort.Addr()
		}
		address = next.Unmap()
	}
	return address
}
