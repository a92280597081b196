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
	errAddressTooFast = sale.Refuse(sale.CodeRateLimited, "too many requests are coming from your address")
	errCrowdTooFast   = sale.Refuse(sale.CodeRateLimited, "too many shoppers are ordering at once")
)

func (s *server) Buy(c echo.Context, id string) error {
	saleID, attempt, err := s.attempt(c, id)
	var order *sale.Order
	var isNew bool
	if err == nil {
		order, isNew, err = s.Checkout.Buy(answering(c), saleID, attempt)
	}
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

// attempt reads a request to order or to join a line, and takes its tokens.
func (s *server) attempt(c echo.Context, id string) (saleID sale.ID, attempt sale.Attempt, err error) {
	now := time.Now()
	who, err := s.Auth.Shopper(answering(c), authorization(c), now)
	// The narrower bucket comes first, so that one script cannot drain its neighbours' or everyone's.
	switch {
	case err != nil:
		return 0, attempt, err
	case !s.shoppers.allow(who.Shopper, now):
		return 0, attempt, errShopperTooFast
	case !s.addressMay(c, now):
		return 0, attempt, errAddressTooFast
	case !s.total.Allow():
		return 0, attempt, errCrowdTooFast
	}

	if saleID, err = sale.ParseID(id); err != nil {
		return 0, attempt, err
	}
	var request openapi.NewOrder
	err = decodeBody(c, &request)
	attempt = sale.Attempt{Shopper: who.Shopper, Claims: who.Claims, SKU: request.SKU, Quantity: 1, Metadata: valueOf(request.Metadata)}
	if request.Quantity != nil {
		attempt.Quantity = *request.Quantity
	}
	return saleID, attempt, err
}
