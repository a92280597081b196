package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/catalog"
	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

func (s *server) CreateShop(c echo.Context) error {
	var request openapi.ShopChange
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	shop, err := s.Admin.CreateShop(requestContext(c), convert.ShopChange(&request))
	if err != nil {
		return err
	}
	c.Set(createdIDKey, shop.ID.String())
	return respond(c, http.StatusCreated, convert.Shop(&shop))
}

func (s *server) UpdateShop(c echo.Context, id string) error {
	shopID, err := sale.ParseShopID(id)
	if err != nil {
		return err
	}
	var request openapi.ShopChange
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	shop, err := s.Admin.UpdateShop(requestContext(c), shopID, convert.ShopChange(&request))
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, convert.Shop(&shop))
}

func (s *server) DeleteShop(c echo.Context, id string) error {
	shopID, err := sale.ParseShopID(id)
	if err != nil {
		return err
	}
	if err := s.Admin.DeleteShop(requestContext(c), shopID); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func (s *server) GetShop(c echo.Context, id string) error {
	shop, err := s.findShop(c, id)
	if err != nil {
		return err
	}
	return respondCached(c, s.responses, shop, publicShop)
}

func publicShop(shop *sale.Shop) (openapi.Shop, error) { return convert.Shop(shop), nil }

func (s *server) findShop(c echo.Context, id string) (*sale.Shop, error) {
	shopID, err := sale.ParseShopID(id)
	if err != nil {
		return nil, err
	}
	return s.Catalog.Shop(requestContext(c), shopID)
}

func (s *server) ListShops(c echo.Context, params openapi.ListShopsParams) error {
	query, err := shopQuery(params)
	if err != nil {
		return err
	}
	page, err := s.Catalog.Shops(requestContext(c), query)
	if err != nil {
		return err
	}
	return respondCached(c, s.responses, page, publicShops)
}

func publicShops(page *catalog.Page[sale.Shop]) (list[openapi.Shop], error) {
	return newList(page.Entries, page.HasMore, convert.Shop), nil
}

func shopQuery(params openapi.ListShopsParams) (query ledger.ShopQuery, err error) {
	if after := valueOf(params.StartingAfter); after != "" {
		query.After, err = sale.ParseShopID(after)
		if err != nil {
			return query, sale.Invalid("starting_after", "is not a shop id")
		}
	}
	query.Limit, err = pageSize(params.Limit)
	return query, err
}
