package api

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
)

func (s *server) GetStorefront(c echo.Context) error {
	storefront := s.Storefront
	storefront.ServerTime = s.serverTime()
	storefront.TakesPayments = s.Payments.TakesPayments()
	if s.Login != nil {
		storefront.PhoneLogin = true
		storefront.PhonePrefix = s.Login.Numbers.HomePrefix()
	}
	return respond(c, http.StatusOK, storefront)
}

func (s *server) serverTime() time.Time { return s.Now().UTC().Truncate(time.Millisecond) }
