package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
	"seckill/app/stats"
)

// JoinLine has the same steps as Buy.
func (s *server) JoinLine(c echo.Context, id string, params openapi.JoinLineParams) error {
	ctx, now := requestContext(c), s.Now()

	identity, err := s.Auth.Shopper(ctx, authorization(c), now)
	if err != nil {
		return s.refuseJoin(noSale, err)
	}

	saleID, idErr := sale.ParseID(id)
	if err := s.limitAttempt(c, identity.Shopper, now); err != nil {
		return s.refuseJoin(saleID, err)
	}
	if idErr != nil {
		return s.refuseJoin(noSale, idErr)
	}

	attempt, err := decodeAttempt(c, &identity, params.IdempotencyKey)
	if err != nil {
		return s.refuseJoin(saleID, err)
	}

	place, ordered, err := s.Line.Join(ctx, saleID, attempt)
	if err != nil {
		return s.refuseJoin(saleID, err)
	}

	s.Metrics.Joins.WithLabelValues(string(place.Status)).Inc()
	outcome := stats.Joined
	if ordered {
		outcome = stats.Accepted
	}
	s.Stats.Count(saleID, outcome)
	return respond(c, http.StatusOK, convert.Place(&place))
}

// refuseJoin counts a join that has failed, and returns its error.
func (s *server) refuseJoin(saleID sale.ID, err error) error {
	outcome := string(sale.CodeOf(err))
	s.Metrics.Joins.WithLabelValues(outcome).Inc()
	s.Stats.Count(saleID, outcome)
	return err
}

func (s *server) GetPlace(c echo.Context, id string) error {
	shopper, err := s.authenticate(c)
	if err != nil {
		return err
	}
	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	place, err := s.LineReader.Place(requestContext(c), saleID, shopper)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, convert.Place(&place))
}

func (s *server) LeaveLine(c echo.Context, id string) error {
	shopper, err := s.authenticate(c)
	if err != nil {
		return err
	}
	if !s.limits.attempts.Allow(shopper, s.Now()) {
		return errShopperRate
	}
	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	place, err := s.Line.Leave(requestContext(c), saleID, shopper)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, convert.Place(&place))
}
