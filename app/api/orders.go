package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"seckill/app/ledger"
	"seckill/app/login"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

func (s *server) GetOrder(c echo.Context, id string) error {
	return s.withOwnOrder(c, id, s.OrderReader.OwnOrder)
}

func (s *server) CancelOrder(c echo.Context, id string) error {
	return s.withOwnOrder(c, id, s.Orders.Cancel)
}

func (s *server) withOwnOrder(c echo.Context, id string, use func(context.Context, sale.Shopper, sale.OrderID) (*sale.Order, error)) error {
	shopper, err := s.shopper(c)
	if err != nil {
		return err
	}
	order, err := use(requestContext(c), shopper, sale.OrderID(id))
	return answerOrder(c, order, err)
}

func (s *server) AdminGetOrder(c echo.Context, id string) error {
	order, err := s.OrderReader.Order(requestContext(c), sale.OrderID(id))
	return answerOrder(c, order, err)
}

func (s *server) AdminCancelOrder(c echo.Context, id string) error {
	order, err := s.Orders.AdminCancel(requestContext(c), sale.OrderID(id))
	return answerOrder(c, order, err)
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
	return answerOrder(c, order, err)
}

func answerOrder(c echo.Context, order *sale.Order, err error) error {
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, convert.Order(order))
}

func (s *server) ListOrders(c echo.Context, params openapi.ListOrdersParams) error {
	shopper, err := s.shopper(c)
	if err != nil {
		return err
	}
	return answerOrders(c, params, func(page ledger.OrderPage) ([]sale.Order, error) {
		return s.OrderReader.OrdersOfShopper(requestContext(c), shopper, page)
	})
}

func (s *server) AdminListOrders(c echo.Context, id string, params openapi.AdminListOrdersParams) error {
	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	return answerOrders(c, openapi.ListOrdersParams(params), func(page ledger.OrderPage) ([]sale.Order, error) {
		return s.OrderReader.OrdersOfSale(requestContext(c), saleID, page)
	})
}

func (s *server) FindOrders(c echo.Context, params openapi.FindOrdersParams) error {
	text := valueOf(params.Q)
	if strings.TrimSpace(text) == "" {
		return sale.Invalid("q", "is required")
	}
	// A pasted id often has a space beside it, and a shopper's own id may have one too.
	shopperIDs := []string{text, strings.TrimSpace(text)}
	if s.Login != nil {
		if found, err := s.Login.Find(requestContext(c), text); err == nil {
			shopperIDs = append(shopperIDs, found.ID)
		} else if !errors.Is(err, login.ErrNoSuchShopper) {
			return err
		}
	}
	return answerOrders(c, openapi.ListOrdersParams{Limit: params.Limit, StartingAfter: params.StartingAfter}, func(page ledger.OrderPage) ([]sale.Order, error) {
		return s.OrderReader.FindOrders(requestContext(c), strings.TrimSpace(text), shopperIDs, page)
	})
}

func answerOrders(c echo.Context, params openapi.ListOrdersParams, read func(ledger.OrderPage) ([]sale.Order, error)) error {
	after := sale.OrderID(valueOf(params.StartingAfter))
	if after != "" && after.Sale() == 0 {
		return sale.Invalid("starting_after", "is not an order id")
	}
	return answerPage(c, params.Limit, func(limit int) ([]sale.Order, error) {
		return read(ledger.OrderPage{After: after, Limit: limit})
	}, convert.Order)
}
