package api

import (
	"cmp"
	"crypto/rand"
	"log/slog"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/app/sale"
)

// serve wraps every handler: it guards the admin routes, turns errors into problems, and measures.
func (s *server) serve(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		began := time.Now()
		treatHeadAsGet(c.Request())
		if c.Request().Method == http.MethodGet {
			c.Response().Header()[echo.HeaderCacheControl] = noStore // or a CDN might keep a 404, or one shopper's answer
		}
		if err := s.guarded(c, next); err != nil && !c.Response().Committed {
			refusal := refusalOf(err)
			if refusal.Code == sale.CodeUnavailable {
				s.outages.Do(func() { s.logFor(c).Warn("answering 503", "error", err) })
			}
			writeProblem(c.Response(), refusal)
		}
		s.Metrics.Requests.WithLabelValues(methodLabel(c.Request().Method), cmp.Or(c.Path(), "other"), statusLabel(c.Response().Status)).
			Observe(time.Since(began).Seconds())
		return nil
	}
}

func (s *server) guarded(c echo.Context, next echo.HandlerFunc) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.logFor(c).Error("a handler panicked", "error", s.Metrics.CountPanic("request", cause))
			err = sale.Refuse(sale.CodeInternal, "the request failed inside the service")
		}
	}()
	if strings.HasPrefix(c.Path(), "/v1/admin/") {
		return s.asOperator(c, next)
	}
	return next(c)
}

var plainRequestID = regexp.MustCompile(`^[\w.:=-]{1,64}$`)

// requestID is the caller's or a proxy's, or else a new one. Only a request that is logged needs one, and its answer carries it.
func requestID(c echo.Context) string {
	id := cmp.Or(c.Response().Header().Get(echo.HeaderXRequestID), c.Request().Header.Get(echo.HeaderXRequestID))
	if !plainRequestID.MatchString(id) {
		id = "req_" + rand.Text()
	}
	c.Response().Header().Set(echo.HeaderXRequestID, id)
	return id
}

// logFor names the request by its route, since a path can hold a phone number.
func (s *server) logFor(c echo.Context) *slog.Logger {
	log := s.Log.With("request_id", requestID(c), "method", methodLabel(c.Request().Method), "route", c.Path())
	if orderID := sale.OrderID(c.Param("id")); orderID.Sale() != 0 {
		return log.With("order_id", orderID, "sale_id", orderID.Sale())
	}
	if saleID, err := sale.ParseID(c.Param("id")); err == nil {
		return log.With("sale_id", saleID)
	}
	return log
}

// methodLabel keeps a caller from choosing a label, and with it our memory.
func methodLabel(method string) string {
	switch method {
	case http.MethodPost, http.MethodGet, http.MethodPut, http.MethodPatch, http.MethodDelete:
		return method
	default:
		return "other"
	}
}

// statusLabel spares the commonest answers an allocation.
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
