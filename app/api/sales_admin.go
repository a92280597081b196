package api

import (
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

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
	c.Set(createdIDKey, created.ID.String())
	return respond(c, http.StatusCreated, convert.AdminSale(created))
}

func (s *server) UpdateSale(c echo.Context, id string) error {
	var request openapi.SaleChange
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	updated, err := s.Admin.UpdateSale(requestContext(c), saleID, convert.SaleChange(&request))
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, convert.AdminSale(updated))
}

// A stockRequest has the sale's id too, so that one idempotency key cannot be used for two sales.
// The digest of its JSON is stored, so its fields must keep their names and their order.
type stockRequest struct {
	Sale sale.ID
	openapi.StockAddition
}

func (s *server) AddStock(c echo.Context, id string, params openapi.AddStockParams) error {
	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	var request openapi.StockAddition
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	if request.Add == nil {
		return sale.Invalid("add", "is required")
	}
	idempotency, err := idempotencyOf(params.IdempotencyKey, &stockRequest{Sale: saleID, StockAddition: request})
	if err != nil {
		return err
	}
	// The ledger stores the response with the change, so that a repeat gets the same bytes.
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

func (s *server) AdminGetSale(c echo.Context, id string) error {
	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	found, err := s.SaleReader.Sale(requestContext(c), saleID)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, convert.AdminSale(found))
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
	return respond(c, http.StatusOK, newList(page.Entries, page.HasMore, convert.AdminSale))
}
