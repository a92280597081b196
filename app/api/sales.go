package api

import (
	"context"
	"crypto/sha256"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/sale"
)

const maxIdempotencyKeyBytes = 255

func (s *server) CreateSale(c echo.Context, params openapi.CreateSaleParams) error {
	var request openapi.NewSale
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	key := valueOf(params.IdempotencyKey)
	if len(key) > maxIdempotencyKeyBytes {
		return sale.Invalid("Idempotency-Key", "must be at most 255 bytes long")
	}
	// Encoded again, so that a repeat may differ in its spacing and its order of fields.
	canonical, err := json.Marshal(&request)
	if err != nil {
		return err
	}
	digest := sha256.Sum256(canonical)
	created, err := s.Checkout.CreateSale(answering(), request.Change(), ledger.Idempotency{Key: key, Digest: digest[:]})
	if err != nil {
		return err
	}
	return answer(c, http.StatusCreated, openapi.AdminSaleOf(created))
}

func (s *server) UpdateSale(c echo.Context, id string) error {
	var request openapi.SaleChange
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	return answerAbout(c, id, func(ctx context.Context, id sale.ID) (*sale.Sale, error) {
		return s.Checkout.UpdateSale(ctx, id, request.Change())
	}, openapi.AdminSaleOf)
}

func (s *server) DeleteSale(c echo.Context, id string) error {
	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	if err := s.Checkout.DeleteSale(answering(), saleID); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func (s *server) GetSale(c echo.Context, id string) error {
	return answerAbout(c, id, func(ctx context.Context, id sale.ID) (*sale.Sale, error) {
		return s.Checkout.VisibleSale(ctx, id, sale.SourceJWT)
	}, openapi.PublicSaleOf)
}

func (s *server) AdminGetSale(c echo.Context, id string) error {
	return answerAbout(c, id, s.Checkout.Sale, openapi.AdminSaleOf)
}

func (s *server) ExtendDeadlines(c echo.Context, id string) error {
	var request openapi.Extension
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	if request.Until.IsZero() {
		return sale.Invalid("until", "is required")
	}
	return answerAbout(c, id, func(ctx context.Context, id sale.ID) (*int, error) {
		moved, err := s.Checkout.Extend(ctx, id, request.Until)
		return &moved, err
	}, func(moved *int) openapi.Extended { return openapi.Extended{Orders: *moved} })
}

// answerAbout runs a use case on the sale in the path, and answers with the public form of its result.
func answerAbout[Result, Public any](c echo.Context, id string, use func(context.Context, sale.ID) (*Result, error), public func(*Result) Public) error {
	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	result, err := use(answering(), saleID)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, public(result))
}

func (s *server) ListSales(c echo.Context, params openapi.ListSalesParams) error {
	return s.answerSales(c, params, ledger.SaleQuery{Public: true}, openapi.PublicSaleOf)
}

func (s *server) AdminListSales(c echo.Context, params openapi.AdminListSalesParams) error {
	return s.answerSales(c, openapi.ListSalesParams(params), ledger.SaleQuery{}, openapi.AdminSaleOf)
}

func (s *server) answerSales(c echo.Context, params openapi.ListSalesParams, query ledger.SaleQuery, public func(*sale.Sale) openapi.Sale) (err error) {
	if after := valueOf(params.StartingAfter); after != "" {
		if query.After, err = sale.ParseID(after); err != nil {
			return sale.Invalid("starting_after", "is not a sale id")
		}
	}
	return answerPage(c, params.Limit, func(limit int) ([]sale.Sale, error) {
		query.Limit = limit
		return s.Checkout.Sales(answering(), query)
	}, public)
}
