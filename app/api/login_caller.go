package api

import (
	"net/netip"
	"slices"

	"seckill/app/login"
	"seckill/app/platform/httpserver"
)

// privateRanges include the carrier-grade one, where some clouds put their load balancers.
var privateRanges = httpserver.Proxies{
	netip.MustParsePrefix("127.0.0.0/8"),
	netip.MustParsePrefix("10.0.0.0/8"),
	netip.MustParsePrefix("172.16.0.0/12"),
	netip.MustParsePrefix("192.168.0.0/16"),
	netip.MustParsePrefix("169.254.0.0/16"),
	netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("::1/128"),
	netip.MustParsePrefix("fc00::/7"),
	netip.MustParsePrefix("fe80::/10"),
}

// callerOf says who is asking for a login code. It treats every private address as a proxy. Otherwise all shoppers
// behind a proxy that is missing from the settings would share one limit.
func callerOf(peer netip.Addr, forwardedFor []string, trusted httpserver.Proxies) login.Caller {
	proxies := slices.Concat(trusted, privateRanges)
	address := httpserver.ClientAddress(peer, forwardedFor, proxies)
	if proxies.Contains(address) {
		return login.Caller{}
	}
	caller := login.Caller{Address: httpserver.SubscriberAddress(address)}
	if len(trusted) > 0 {
		return caller
	}

	// The settings name no proxy, so this public address may be one too.
	proxies = append(proxies, netip.PrefixFrom(address, address.BitLen()))
	if claimed := httpserver.ClientAddress(peer, forwardedFor, proxies); claimed != address {
		caller.For = httpserver.SubscriberAddress(claimed)
	}
	return caller
}
