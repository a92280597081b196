package api

import (
	"github.com/labstack/echo/v4"

	"seckill/app/sale"
)

func (s *server) Health(c echo.Context) error { return respondOK(c) }

func (s *server) Ready(c echo.Context) error {
	select {
	case <-s.Stopping:
		return sale.Refuse(sale.CodeUnavailable, "this process is about to stop")
	default:
	}
	if err := s.Monitor.Ready(requestContext(c)); err != nil {
		return err
	}
	return respondOK(c)
}
