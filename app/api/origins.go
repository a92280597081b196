package api

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
)

// allowOrigins lets the shop's own pages call the shopper's routes. The admin key has no place in a browser on another origin.
func allowOrigins(origins []string) echo.MiddlewareFunc {
	return middleware.CORSWithConfig(middleware.CORSConfig{
		Skipper: func(c echo.Context) bool {
			path := c.Request().URL.Path
			return !strings.HasPrefix(path, "/v1/") || strings.HasPrefix(path, "/v1/admin") || strings.HasPrefix(path, "/v1/webhooks")
		},
		AllowOriginFunc: func(origin string) (bool, error) { return slices.Contains(origins, origin), nil },
		AllowMethods:    []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete},
		AllowHeaders:    []string{echo.HeaderAuthorization, echo.HeaderContentType, echo.HeaderCacheControl, "Last-Event-ID", "If-None-Match"},
		ExposeHeaders:   []string{echo.HeaderRetryAfter, "ETag"},
		MaxAge:          int(2 * time.Hour / time.Second),
	})
}

// addressMay takes a token from the bucket of the client's address, if there are such buckets.
func (s *server) addressMay(c echo.Context, now time.Time) bool {
	return s.addresses == nil || s.addresses.allow(s.subscriber(c), now)
}

func (s *server) subscriber(c echo.Context) netip.Addr {
	address := clientAddress(exchangeOf(c).peer(), c.Request().Header.Values(echo.HeaderXForwardedFor), s.TrustedProxies)
	if address.Is6() && !address.IsLoopback() { // one subscriber has a whole /64
		network, _ := address.Prefix(64)
		return network.Addr()
	}
	return address
}

// caller names who asks for a login code, and never gives everyone behind a proxy one name. Where no proxy has been
// named it takes the header's word, which a script can forge; then only the limits on each number and each day hold.
func (s *server) caller(c echo.Context) string {
	address, claimed := s.subscriber(c), c.Request().Header.Values(echo.HeaderXForwardedFor)
	isProxy := !address.IsGlobalUnicast() || address.IsPrivate() || carrierGrade.Contains(address) ||
		slices.ContainsFunc(s.TrustedProxies, func(proxy netip.Prefix) bool { return proxy.Contains(address) })
	switch {
	case len(claimed) > 0 && (isProxy || len(s.TrustedProxies) == 0):
		return address.String() + " " + strings.Join(claimed, ",")
	case isProxy:
		return ""
	default:
		return address.String()
	}
}

// carrierGrade is where some clouds put their load balancers.
var carrierGrade = netip.MustParsePrefix("100.64.0.0/10")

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
