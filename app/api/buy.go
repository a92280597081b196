package api

import (
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/auth"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
	"seckill/app/stats"
)

// noSale keeps an attempt out of every sale's statistics. Callers without a valid token must not change them.
const noSale sale.ID = 0

func (s *server) Buy(c echo.Context, id string, params openapi.BuyParams) error {
	ctx, now := requestContext(c), s.Now()

	identity, err := s.Auth.Shopper(ctx, authorization(c), now)
	if err != nil {
		return s.refusePurchase(noSale, err)
	}

	// The id is parsed first, so that the sale's statistics include rate-limited attempts.
	saleID, idErr := sale.ParseID(id)
	if err := s.limitAttempt(c, identity.Shopper, now); err != nil {
		return s.refusePurchase(saleID, err)
	}
	if idErr != nil {
		return s.refusePurchase(noSale, idErr)
	}

	attempt, err := decodeAttempt(c, &identity, params.IdempotencyKey)
	if err != nil {
		return s.refusePurchase(saleID, err)
	}

	order, isNew, err := s.Orders.Buy(ctx, saleID, attempt)
	if err != nil {
		return s.refusePurchase(saleID, err)
	}

	status, outcome := http.StatusAccepted, stats.Accepted
	if !isNew {
		status, outcome = http.StatusOK, stats.Repeated
	}
	s.countPurchase(saleID, outcome)
	if s.Log.Enabled(ctx, slog.LevelDebug) {
		s.requestLog(c).Debug("order "+outcome, "order_id", order.ID)
	}
	return respond(c, status, convert.Order(order))
}

// decodeAttempt reads a request to buy or to join a line.
func decodeAttempt(c echo.Context, identity *auth.Identity, idempotencyKey *string) (sale.Attempt, error) {
	var request openapi.NewOrder
	if err := decodeBody(c, &request); err != nil {
		return sale.Attempt{}, err
	}
	if err := checkIdempotencyKey(idempotencyKey); err != nil {
		return sale.Attempt{}, err
	}
	quantity := int64(1)
	if request.Quantity != nil {
		quantity = *request.Quantity
	}
	return sale.Attempt{
		Shopper:    identity.Shopper,
		Claims:     identity.Claims,
		RequestKey: sale.NewRequestKey(valueOf(idempotencyKey)),
		SKU:        request.SKU,
		Quantity:   quantity,
		Price:      request.Price,
		Currency:   request.Currency,
		Metadata:   valueOf(request.Metadata),
	}, nil
}

// refusePurchase counts a purchase that has failed, and returns its error.
func (s *server) refusePurchase(saleID sale.ID, err error) error {
	s.countPurchase(saleID, string(sale.CodeOf(err)))
	return err
}

// countPurchase adds an outcome to the process's metrics and to the sale's statistics.
func (s *server) countPurchase(saleID sale.ID, outcome string) {
	s.Metrics.Attempts.WithLabelValues(outcome).Inc()
	s.Stats.Count(saleID, outcome)
}
