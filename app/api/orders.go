package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

func (s *server) GetOrder(c echo.Context, id string) error {
	shopper, err := s.authenticate(c)
	if err != nil {
		return err
	}
	order, err := s.OrderReader.OwnOrder(requestContext(c), shopper, sale.OrderID(id))
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, convert.Order(order))
}

func (s *server) CancelOrder(c echo.Context, id string) error {
	shopper, err := s.authenticate(c)
	if err != nil {
		return err
	}
	order, err := s.Orders.Cancel(requestContext(c), shopper, sale.OrderID(id))
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, convert.Order(order))
}

func (s *server) AdminGetOrder(c echo.Context, id string) error {
	order, err := s.OrderReader.Order(requestContext(c), sale.OrderID(id))
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, convert.Order(order))
}

func (s *server) AdminCancelOrder(c echo.Context, id string) error {
	order, err := s.Orders.AdminCancel(requestContext(c), sale.OrderID(id))
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, convert.Order(order))
}

func (s *server) RefundOrder(c echo.Context, id string) error {
	var request openapi.RefundRequest
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	if request.Restock == nil {
		return sale.Invalid("restock", "is required: true puts the units back on sale, and false writes them off")
	}
	order, err := s.Payments.Refund(requestContext(c), sale.OrderID(id), *request.Restock)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, convert.Order(order))
}

func (s *server) ExtendDeadlines(c echo.Context, id string) error {
	var request openapi.Extension
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	if request.Until.IsZero() {
		return sale.Invalid("until", "is required")
	}
	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	extended, err := s.Orders.Expirer.Extend(requestContext(c), saleID, request.Until)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, openapi.Extended{Orders: extended})
}
