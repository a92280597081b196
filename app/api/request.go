package api

import (
	"context"
	"net/netip"

	"github.com/labstack/echo/v4"

	"seckill/app/platform/httpserver"
)

// requestContext has the request's deadline. It does not end when the client hangs up, so no work stops halfway.
func requestContext(c echo.Context) context.Context { return c.Request().Context() }

func exchangeOf(c echo.Context) *httpserver.Exchange {
	return c.Response().Writer.(*httpserver.Exchange)
}

// bodyOf is valid only until the handler returns.
func bodyOf(c echo.Context) []byte { return exchangeOf(c).Body() }

func authorization(c echo.Context) string { return c.Request().Header.Get(echo.HeaderAuthorization) }

func forwardedFor(c echo.Context) []string {
	return c.Request().Header.Values(echo.HeaderXForwardedFor)
}

func (s *server) clientAddress(c echo.Context) netip.Addr {
	return httpserver.ClientAddress(exchangeOf(c).Peer(), forwardedFor(c), s.TrustedProxies)
}
