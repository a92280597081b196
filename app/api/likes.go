package api

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/app/audience"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

func (s *server) LikeSale(c echo.Context, id string) error   { return s.like(c, id, true) }
func (s *server) UnlikeSale(c echo.Context, id string) error { return s.like(c, id, false) }

func (s *server) like(c echo.Context, id string, on bool) error {
	shopper, err := s.gesturer(c)
	if err != nil {
		return err
	}
	found, err := s.visibleSale(c, id, shopper.Source)
	if err != nil {
		return err
	}
	likes, err := s.Audience.Like(requestContext(c), shopper, found, on)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, openapi.Liking{Liked: on, Likes: likes})
}

func (s *server) GetLiking(c echo.Context, id string) error {
	visitor, err := s.visitor(c)
	if err != nil {
		return err
	}
	if visitor.ID != "" && !s.gestures.allow(visitor.Shopper, time.Now()) {
		return errGesturesTooFast
	}
	found, err := s.visibleSale(c, id, visitor.Source)
	if err != nil {
		return err
	}
	liked, likes, err := s.Audience.Likes(requestContext(c), visitor.Shopper, found)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, openapi.Liking{Liked: liked, Likes: likes})
}

func wantedID(w *audience.Wanted) sale.ID { return w.SaleID }

func (s *server) GetMostWanted(c echo.Context) error {
	ranking, err := s.Audience.MostWanted(requestContext(c))
	if err != nil {
		return err
	}
	return answerShared(c, s.copies, ranking, func(ranking *[]audience.Wanted) (list[openapi.WantedSale], error) {
		return withSales(requestContext(c), s, *ranking, wantedID, func(w *audience.Wanted, of *sale.Sale) openapi.WantedSale {
			return openapi.WantedSale{Likes: w.Likes, Sale: convert.PublicSale(of)}
		})
	})
}

func (s *server) GetDemand(c echo.Context) error {
	ranking, err := s.Audience.MostWanted(requestContext(c))
	if err != nil {
		return err
	}
	demands, err := withSales(requestContext(c), s, *ranking, wantedID, func(w *audience.Wanted, of *sale.Sale) openapi.Demand {
		demand := openapi.Demand{SaleID: of.ID.String(), Title: of.Title, StartsAt: of.StartsAt, Likes: w.Likes, Followers: w.Followers}
		for _, item := range of.Items {
			demand.Stock += item.Stock
		}
		return demand
	})
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, demands)
}
