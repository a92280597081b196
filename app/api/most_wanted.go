package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/audience"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

func (s *server) GetMostWanted(c echo.Context) error {
	ranking, err := s.Audience.MostWanted(requestContext(c))
	if err != nil {
		return err
	}
	return respondCached(c, s.responses, ranking, func(ranking *[]audience.Wanted) (list[openapi.WantedSale], error) {
		return joinWithSales(requestContext(c), s.Catalog, *ranking, wantedSaleID, wantedSaleOf)
	})
}

// GetDemand is the same ranking for operators, with the stock and the followers.
func (s *server) GetDemand(c echo.Context) error {
	ranking, err := s.Audience.MostWanted(requestContext(c))
	if err != nil {
		return err
	}
	page, err := joinWithSales(requestContext(c), s.Catalog, *ranking, wantedSaleID, demandOf)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, page)
}

func wantedSaleID(wanted *audience.Wanted) sale.ID { return wanted.SaleID }

func wantedSaleOf(wanted *audience.Wanted, found *sale.Sale) openapi.WantedSale {
	return openapi.WantedSale{Likes: wanted.Likes, Sale: convert.PublicSale(found)}
}

func demandOf(wanted *audience.Wanted, found *sale.Sale) openapi.Demand {
	demand := openapi.Demand{
		SaleID:    found.ID.String(),
		Title:     found.Title,
		StartsAt:  found.StartsAt,
		Likes:     wanted.Likes,
		Followers: wanted.Followers,
	}
	for _, item := range found.Items {
		demand.Stock += item.Stock
	}
	return demand
}
