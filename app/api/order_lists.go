package api

import (
	"errors"
	"strings"

	"github.com/labstack/echo/v4"

	"seckill/app/ledger"
	"seckill/app/login"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

func (s *server) ListOrders(c echo.Context, params openapi.ListOrdersParams) error {
	shopper, err := s.authenticate(c)
	if err != nil {
		return err
	}
	return respondOrders(c, params.Limit, params.StartingAfter, func(page ledger.OrderPage) ([]sale.Order, error) {
		return s.OrderReader.OrdersOfShopper(requestContext(c), shopper, page)
	})
}

func (s *server) AdminListOrders(c echo.Context, id string, params openapi.AdminListOrdersParams) error {
	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	return respondOrders(c, params.Limit, params.StartingAfter, func(page ledger.OrderPage) ([]sale.Order, error) {
		return s.OrderReader.OrdersOfSale(requestContext(c), saleID, page)
	})
}

func (s *server) FindOrders(c echo.Context, params openapi.FindOrdersParams) error {
	text := valueOf(params.Q)
	trimmed := strings.TrimSpace(text)
	if trimmed == "" {
		return sale.Invalid("q", "is required")
	}
	// Both forms are tried. A pasted id often has a space beside it, but a shopper's real id may have one too.
	shopperIDs := []string{text, trimmed}
	if s.Login != nil {
		found, err := s.Login.Find(requestContext(c), text)
		if err == nil {
			shopperIDs = append(shopperIDs, found.ID)
		} else if !errors.Is(err, login.ErrNoSuchShopper) {
			return err
		}
	}
	return respondOrders(c, params.Limit, params.StartingAfter, func(page ledger.OrderPage) ([]sale.Order, error) {
		return s.OrderReader.FindOrders(requestContext(c), trimmed, shopperIDs, page)
	})
}

func respondOrders(
	c echo.Context, limit *int, cursor *string, read func(ledger.OrderPage) ([]sale.Order, error),
) error {
	after := sale.OrderID(valueOf(cursor))
	if after != "" && after.Sale() == 0 {
		return sale.Invalid("starting_after", "is not an order id")
	}
	readAfter := func(limit int) ([]sale.Order, error) {
		return read(ledger.OrderPage{After: after, Limit: limit})
	}
	return respondPage(c, limit, readAfter, convert.Order)
}
