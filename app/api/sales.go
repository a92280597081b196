package api

import (
	"github.com/labstack/echo/v4"

	"seckill/app/catalog"
	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

func (s *server) GetSale(c echo.Context, id string) error {
	// This route takes no token, so it shows what an ordinary shopper may see.
	found, err := s.findVisibleSale(c, id, sale.SourceJWT)
	if err != nil {
		return err
	}
	return respondCached(c, s.responses, found, publicSale)
}

func publicSale(found *sale.Sale) (openapi.Sale, error) { return convert.PublicSale(found), nil }

// findVisibleSale returns a sale if shoppers from that source may see it.
func (s *server) findVisibleSale(c echo.Context, id string, source sale.Source) (*sale.Sale, error) {
	saleID, err := sale.ParseID(id)
	if err != nil {
		return nil, err
	}
	return s.Catalog.VisibleSale(requestContext(c), saleID, source)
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
	return respondCached(c, s.responses, page, publicSales)
}

func publicSales(page *catalog.Page[sale.Sale]) (list[openapi.Sale], error) {
	return newList(page.Entries, page.HasMore, convert.PublicSale), nil
}

func saleQuery(params openapi.ListSalesParams) (query ledger.SaleQuery, err error) {
	if after := valueOf(params.StartingAfter); after != "" {
		query.After, err = sale.ParseID(after)
		if err != nil {
			return query, sale.Invalid("starting_after", "is not a sale id")
		}
	}
	if params.ShopID != nil {
		query.Shop, err = sale.ParseShopID(*params.ShopID)
		if err != nil {
			return query, sale.ErrUnknownShop
		}
	}
	query.Current = valueOf(params.Current)
	query.Limit, err = pageSize(params.Limit)
	return query, err
}
