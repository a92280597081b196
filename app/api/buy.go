package api

import (
	"cmp"
	"log/slog"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"

	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
	"seckill/app/stats"
)

var (
	errShopperTooFast = sale.Refuse(sale.CodeRateLimited, "you are ordering too often")
	errAddressTooFast = sale.Refuse(sale.CodeRateLimited, "too many requests are coming from your address")
	errCrowdTooFast   = sale.Refuse(sale.CodeRateLimited, "too many shoppers are ordering at once")
)

func (s *server) Buy(c echo.Context, id string, params openapi.BuyParams) error {
	saleID, attempt, err := s.attempt(c, id, params.IdempotencyKey)
	var order *sale.Order
	var isNew bool
	if err == nil {
		order, isNew, err = s.Orders.Buy(requestContext(c), saleID, attempt)
	}
	if err != nil {
		s.count(s.Metrics.Attempts, saleID, string(sale.CodeOf(err)))
		return err
	}
	status, outcome := http.StatusAccepted, stats.Accepted
	if !isNew {
		status, outcome = http.StatusOK, stats.Repeated
	}
	s.count(s.Metrics.Attempts, saleID, outcome)
	if s.Log.Enabled(requestContext(c), slog.LevelDebug) {
		s.logFor(c).Debug("order "+outcome, "order_id", order.ID)
	}
	return answer(c, status, convert.Order(order))
}

// count notes an attempt's outcome in the process's metrics and in its sale's pulse.
func (s *server) count(outcomes *prometheus.CounterVec, id sale.ID, outcome string) {
	outcomes.WithLabelValues(outcome).Inc()
	s.Stats.Count(id, outcome)
}

// attempt reads a request to order or to join a line, and takes its tokens.
func (s *server) attempt(c echo.Context, id string, key *string) (saleID sale.ID, attempt sale.Attempt, err error) {
	now := time.Now()
	saleID, idErr := sale.ParseID(id)
	who, err := s.Auth.Shopper(requestContext(c), authorization(c), now)
	// The narrower bucket comes first, so that one script cannot drain its neighbours' or everyone's.
	switch {
	case err != nil:
		return 0, attempt, err // a stranger has no part in a sale's figures
	case !s.shoppers.allow(who.Shopper, now):
		return saleID, attempt, errShopperTooFast
	case !s.addressMay(c, now):
		return saleID, attempt, errAddressTooFast
	case !s.total.Allow():
		return saleID, attempt, errCrowdTooFast
	case idErr != nil:
		return saleID, attempt, idErr
	}
	var request openapi.NewOrder
	err = cmp.Or(decodeBody(c, &request), checkIdempotencyKey(key))
	attempt = sale.Attempt{
		Shopper: who.Shopper, Claims: who.Claims, RequestKey: sale.NewRequestKey(valueOf(key)),
		SKU: request.SKU, Quantity: 1, Price: request.Price, Currency: request.Currency, Metadata: valueOf(request.Metadata),
	}
	if request.Quantity != nil {
		attempt.Quantity = *request.Quantity
	}
	return saleID, attempt, err
}
