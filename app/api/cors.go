package api

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
)

const preflightMaxAge = 2 * time.Hour

// allowOrigins lets the shop's own pages call the shopper's routes.
func allowOrigins(origins []string) echo.MiddlewareFunc {
	return middleware.CORSWithConfig(middleware.CORSConfig{
		// The admin key must never be in a page on another origin, so the admin routes get no CORS headers.
		Skipper:         func(c echo.Context) bool { return !isShopperPath(c.Request().URL.Path) },
		AllowOriginFunc: func(origin string) (bool, error) { return slices.Contains(origins, origin), nil },
		AllowMethods:    []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodDelete},
		AllowHeaders: []string{
			echo.HeaderAuthorization, echo.HeaderContentType, echo.HeaderCacheControl,
			"Last-Event-ID", "If-None-Match", "Idempotency-Key",
		},
		ExposeHeaders: []string{echo.HeaderRetryAfter, "ETag"},
		MaxAge:        int(preflightMaxAge.Seconds()),
	})
}

func isShopperPath(path string) bool {
	return strings.HasPrefix(path, "/v1/") &&
		!strings.HasPrefix(path, "/v1/admin") &&
		!strings.HasPrefix(path, "/v1/webhooks")
}
