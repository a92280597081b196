package api

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/app/openapi"
	"seckill/app/sale"
)

var (
	errShopperTooFast = sale.Refuse(sale.CodeRateLimited, "you are ordering too often")
	errCrowdTooFast   = sale.Refuse(sale.CodeRateLimited, "too many shoppers are ordering at once")
)

func (s *server) Buy(c echo.Context, id string) error {
	order, isNew, err := s.buy(c, id)
	switch {
	case err != nil:
		s.Metrics.Attempts.WithLabelValues(string(sale.CodeOf(err))).Inc()
		return err
	case isNew:
		s.Metrics.Attempts.WithLabelValues("accepted").Inc()
		return answer(c, http.StatusAccepted, openapi.OrderOf(order))
	default:
		s.Metrics.Attempts.WithLabelValues("repeated").Inc()
		return answer(c, http.StatusOK, openapi.OrderOf(order))
	}
}

func (s *server) buy(c echo.Context, id string) (order *sale.Order, isNew bool, err error) {
	now := time.Now()
	shopper, err := s.Auth.Shopper(authorization(c), now)
	if err != nil {
		return nil, false, err
	}
	// The shopper's own bucket comes first, so that one script cannot drain everyone's.
	if !s.shoppers.allow(shopper, now) {
		return nil, false, errShopperTooFast
	}
	if !s.total.Allow() {
		return nil, false, errCrowdTooFast
	}

	saleID, err := sale.ParseID(id)
	if err != nil {
		return nil, false, err
	}
	var request openapi.NewOrder
	if err := decodeBody(c, &request); err != nil {
		return nil, false, err
	}
	attempt := sale.Attempt{Shopper: shopper, SKU: request.SKU, Quantity: 1, Metadata: valueOf(request.Metadata)}
	if request.Quantity != nil {
		attempt.Quantity = *request.Quantity
	}
	return s.Checkout.Buy(answering(), saleID, attempt)
}
