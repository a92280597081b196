package api

import (
	"cmp"
	"crypto/rand"
	"log/slog"
	"regexp"

	"github.com/labstack/echo/v4"

	"seckill/app/sale"
)

var validRequestID = regexp.MustCompile(`^[\w.:=-]{1,64}$`)

// requestID returns the id that the client or a proxy gave, or else a new one, and puts it in the response.
// It is called only for a request that is logged.
func requestID(c echo.Context) string {
	responseHeader := c.Response().Header()
	id := cmp.Or(responseHeader.Get(echo.HeaderXRequestID), c.Request().Header.Get(echo.HeaderXRequestID))
	if !validRequestID.MatchString(id) {
		id = "req_" + rand.Text()
	}
	responseHeader.Set(echo.HeaderXRequestID, id)
	return id
}

// requestLog names the request by its route and not by its path, since a path can hold a phone number.
func (s *server) requestLog(c echo.Context) *slog.Logger {
	log := s.Log.With("request_id", requestID(c), "method", methodLabel(c.Request().Method), "route", c.Path())
	if orderID := sale.OrderID(c.Param("id")); orderID.Sale() != 0 {
		return log.With("order_id", orderID, "sale_id", orderID.Sale())
	}
	if saleID, err := sale.ParseID(c.Param("id")); err == nil {
		return log.With("sale_id", saleID)
	}
	return log
}
