package api

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/app/sale"
)

// middleware wraps every handler. It guards the admin routes, turns errors into responses, and measures the request.
func (s *server) middleware(handler echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		began := s.Now()
		treatHeadAsGet(c.Request())
		if c.Request().Method == http.MethodGet {
			// Without this, a CDN might keep a 404 or one shopper's response.
			c.Response().Header()[echo.HeaderCacheControl] = noStore
		}
		err := s.runHandler(c, handler)
		if err != nil && !c.Response().Committed {
			s.respondError(c, err)
		}
		s.observeRequest(c, s.Since(began))
		return nil
	}
}

// runHandler checks the key on an admin route, and turns a panic into an error.
func (s *server) runHandler(c echo.Context, handler echo.HandlerFunc) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.requestLog(c).Error("a handler panicked", "error", s.Metrics.CountPanic("request", cause))
			err = sale.Refuse(sale.CodeInternal, "the request failed inside the service")
		}
	}()
	if strings.HasPrefix(c.Path(), "/v1/admin/") {
		return s.runAsOperator(c, handler)
	}
	return handler(c)
}

func (s *server) respondError(c echo.Context, err error) {
	refusal := refusalOf(err)
	if refusal.Code == sale.CodeUnavailable {
		s.outageLog.Do(func() { s.requestLog(c).Warn("answering 503", "error", err) })
	}
	writeProblem(c.Response(), refusal)
}

func (s *server) observeRequest(c echo.Context, duration time.Duration) {
	method := methodLabel(c.Request().Method)
	route := cmp.Or(c.Path(), "other")
	status := statusLabel(c.Response().Status)
	s.Metrics.Requests.WithLabelValues(method, route, status).Observe(duration.Seconds())
}

// methodLabel keeps a client from inventing labels, each of which would take memory.
func methodLabel(method string) string {
	switch method {
	case http.MethodPost, http.MethodGet, http.MethodPut, http.MethodPatch, http.MethodDelete:
		return method
	default:
		return "other"
	}
}

// statusLabel saves an allocation for the commonest statuses.
func statusLabel(status int) string {
	switch status {
	case http.StatusAccepted:
		return "202"
	case http.StatusOK:
		return "200"
	case http.StatusConflict:
		return "409"
	default:
		return strconv.Itoa(status)
	}
}
