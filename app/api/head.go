package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

// routeHeadLikeGet gives each GET route that is added afterwards a HEAD route. The server leaves out the body.
func routeHeadLikeGet(e *echo.Echo) {
	e.OnAddRouteHandler = func(_ string, route echo.Route, handler echo.HandlerFunc, use []echo.MiddlewareFunc) {
		if route.Method == http.MethodGet {
			e.HEAD(route.Path, handler, use...)
		}
	}
}

// treatHeadAsGet changes a routed request's method, so that no guard or handler can treat the two differently.
func treatHeadAsGet(request *http.Request) {
	if request.Method == http.MethodHead {
		request.Method = http.MethodGet
	}
}
