package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

func (s *server) GetHistory(c echo.Context, id string) error {
	shopper, err := s.authenticate(c)
	if err != nil {
		return err
	}
	order, err := s.OrderReader.OwnOrder(requestContext(c), shopper, sale.OrderID(id))
	if err != nil {
		return err
	}
	return s.respondHistory(c, order)
}

func (s *server) AdminGetHistory(c echo.Context, id string) error {
	order, err := s.OrderReader.Order(requestContext(c), sale.OrderID(id))
	if err != nil {
		return err
	}
	return s.respondHistory(c, order)
}

func (s *server) respondHistory(c echo.Context, order *sale.Order) error {
	history, err := s.OrderReader.History(requestContext(c), order)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, newList(history, false, convert.HistoryEntry))
}
