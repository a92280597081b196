package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"seckill/app/catalog"
	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

func (s *server) CreateSale(c echo.Context, params openapi.CreateSaleParams) error {
	var request openapi.NewSale
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	idempotency, err := idempotencyOf(params.IdempotencyKey, &request)
	if err != nil {
		return err
	}
	created, err := s.Admin.CreateSale(requestContext(c), convert.SaleChange(&request), idempotency)
	if err != nil {
		return err
	}
	c.Set(subjectKey, created.ID.String())
	return answer(c, http.StatusCreated, convert.AdminSale(created))
}

func (s *server) UpdateSale(c echo.Context, id string) error {
	var request openapi.SaleChange
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	return answerAbout(c, id, func(ctx context.Context, id sale.ID) (*sale.Sale, error) {
		return s.Admin.UpdateSale(ctx, id, convert.SaleChange(&request))
	}, convert.AdminSale)
}

func (s *server) AddStock(c echo.Context, id string, params openapi.AddStockParams) error {
	var request openapi.StockAddition
	saleID, err := sale.ParseID(id)
	if err := cmp.Or(err, decodeBody(c, &request)); err != nil {
		return err
	}
	if request.Add == nil {
		return sale.Invalid("add", "is required")
	}
	type addition struct {
		Sale sale.ID
		openapi.StockAddition
	}
	idempotency, err := idempotencyOf(params.IdempotencyKey, &addition{saleID, request})
	if err != nil {
		return err
	}
	body, err := s.Admin.AddStock(requestContext(c), saleID, request.SKU, *request.Add, &ledger.IdempotentRequest{
		Idempotency: idempotency,
		Response: func(changed *sale.Sale) ([]byte, error) {
			return json.Marshal(convert.AdminSale(changed), openapi.Tags)
		},
	})
	if err != nil {
		return err
	}
	write(c.Response(), http.StatusOK, plainJSON, append(body, '\n'))
	return nil
}

func (s *server) DeleteSale(c echo.Context, id string) error {
	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	if err := s.Admin.DeleteSale(requestContext(c), saleID); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func (s *server) GetSale(c echo.Context, id string) error {
	found, err := s.visibleSale(c, id, sale.SourceJWT)
	if err != nil {
		return err
	}
	return answerShared(c, s.copies, found, publicSale)
}

func publicSale(of *sale.Sale) (openapi.Sale, error) { return convert.PublicSale(of), nil }

func (s *server) visibleSale(c echo.Context, id string, to sale.Source) (*sale.Sale, error) {
	saleID, err := sale.ParseID(id)
	if err != nil {
		return nil, err
	}
	return s.Catalog.VisibleSale(requestContext(c), saleID, to)
}

func (s *server) AdminGetSale(c echo.Context, id string) error {
	return answerAbout(c, id, s.SaleReader.Sale, convert.AdminSale)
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
		moved, err := s.Orders.Expirer.Extend(ctx, id, request.Until)
		return &moved, err
	}, func(moved *int) openapi.Extended { return openapi.Extended{Orders: *moved} })
}

// answerAbout runs a use case on the sale in the path, and answers with the public form of its result.
func answerAbout[Result, Public any](c echo.Context, id string, use func(context.Context, sale.ID) (*Result, error), public func(*Result) Public) error {
	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	result, err := use(requestContext(c), saleID)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, public(result))
}

func (s *server) ListSales(c echo.Context, params openapi.ListSalesParams) error {
	query, err := saleQuery(params)
	if err != nil {
		return err
	}
	page, err := s.Catalog.PublicSales(requestContext(c), query)
	if err != nil {
		return err
	}
	return answerShared(c, s.copies, page, func(page *catalog.Page[sale.Sale]) (list[openapi.Sale], error) {
		return listOf(page, convert.PublicSale), nil
	})
}

func (s *server) AdminListSales(c echo.Context, params openapi.AdminListSalesParams) error {
	query, err := saleQuery(openapi.ListSalesParams(params))
	if err != nil {
		return err
	}
	release, err := reservePage(c, query.Limit, saleBytes)
	if err != nil {
		return err
	}
	defer release()
	page, err := s.SaleReader.Sales(requestContext(c), query)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, listOf(&page, convert.AdminSale))
}

func saleQuery(params openapi.ListSalesParams) (query ledger.SaleQuery, err error) {
	if after := valueOf(params.StartingAfter); after != "" {
		if query.After, err = sale.ParseID(after); err != nil {
			return query, sale.Invalid("starting_after", "is not a sale id")
		}
	}
	if params.ShopID != nil {
		if query.Shop, err = sale.ParseShopID(*params.ShopID); err != nil {
			return query, sale.ErrUnknownShop
		}
	}
	query.Current = valueOf(params.Current)
	query.Limit, err = pageSize(params.Limit)
	return query, err
}
