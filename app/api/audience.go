package api

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/app/audience"
	"seckill/app/openapi"
	"seckill/app/sale"
)

const gestureRate = 20

var errGesturesTooFast = sale.Refuse(sale.CodeRateLimited, "you are doing this too often")

// gesturer returns the shopper who asks something of the audience, and takes a token from their bucket.
func (s *server) gesturer(c echo.Context) (sale.Shopper, error) {
	shopper, err := s.shopper(c)
	if err == nil && !s.gestures.allow(shopper, time.Now()) {
		err = errGesturesTooFast
	}
	return shopper, err
}

func (s *server) FollowShop(c echo.Context, id string) error   { return s.follow(c, id, new(true)) }
func (s *server) UnfollowShop(c echo.Context, id string) error { return s.follow(c, id, new(false)) }
func (s *server) GetFollowing(c echo.Context, id string) error { return s.follow(c, id, nil) }

// follow only reads if there is nothing to set.
func (s *server) follow(c echo.Context, id string, set *bool) error {
	shopper, err := s.gesturer(c)
	if err != nil {
		return err
	}
	shop, err := s.shop(c, id)
	if err != nil {
		return err
	}
	on := valueOf(set)
	if set == nil {
		on, err = s.Audience.Follows(answering(c), shopper, shop)
	} else {
		err = s.Audience.Follow(answering(c), shopper, shop, on)
	}
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, openapi.Following{Following: on})
}

func (s *server) ListFollowing(c echo.Context, params openapi.ListFollowingParams) error {
	shopper, err := s.gesturer(c)
	query, queryErr := shopQuery(openapi.ListShopsParams(params))
	if err := cmp.Or(err, queryErr); err != nil {
		return err
	}
	ids, err := s.Audience.Followed(answering(c), shopper, query.After, query.Limit)
	if err != nil {
		return err
	}
	page := list[openapi.Shop]{Data: []openapi.Shop{}, HasMore: len(ids) == query.Limit}
	shops, err := s.Checkout.ShopsByID(answering(c), ids[:min(len(ids), query.Limit-1)])
	if err != nil {
		return err
	}
	for _, shop := range shops {
		if shop != nil {
			page.Data = append(page.Data, openapi.ShopOf(shop))
		}
	}
	return answer(c, http.StatusOK, page)
}

func (s *server) GetFeed(c echo.Context, params openapi.GetFeedParams) error {
	shopper, err := s.gesturer(c)
	size, sizeErr := pageSize(params.Limit)
	below, belowErr := numberAfter(params.StartingAfter, "a feed entry")
	if err := cmp.Or(err, sizeErr, belowErr); err != nil {
		return err
	}
	entries, err := s.Audience.Feed(answering(c), shopper, below, size+1)
	if err != nil {
		return err
	}
	data, err := withSales(answering(c), s, entries[:min(size, len(entries))], func(e *audience.FeedEntry) sale.ID { return e.SaleID },
		func(e *audience.FeedEntry, of *sale.Sale) openapi.FeedEntry {
			return openapi.FeedEntry{ID: strconv.FormatInt(e.Number, 10), Sale: openapi.PublicSaleOf(of)}
		})
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, list[openapi.FeedEntry]{data, len(entries) > size})
}

// withSales joins entries with their sales, and leaves out any that has just been hidden.
func withSales[Entry, Public any](
	ctx context.Context, s *server, entries []Entry, idOf func(*Entry) sale.ID, public func(*Entry, *sale.Sale) Public,
) ([]Public, error) {
	sales, err := s.Checkout.VisibleSales(ctx, each(entries, idOf))
	joined := make([]Public, 0, len(sales))
	for i, found := range sales {
		if found != nil {
			joined = append(joined, public(&entries[i], found))
		}
	}
	return joined, err
}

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
	likes, err := s.Audience.Like(answering(c), shopper, found, on)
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
	liked, likes, err := s.Audience.Likes(answering(c), visitor.Shopper, found)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, openapi.Liking{Liked: liked, Likes: likes})
}

func wantedID(w *audience.Wanted) sale.ID { return w.SaleID }

func (s *server) GetMostWanted(c echo.Context) error {
	ranking, err := s.Audience.MostWanted(answering(c))
	if err != nil {
		return err
	}
	return answerShared(c, s.copies.mostWanted, ranking, func(ranking *[]audience.Wanted) (page list[openapi.WantedSale], err error) {
		page.Data, err = withSales(answering(c), s, *ranking, wantedID, func(w *audience.Wanted, of *sale.Sale) openapi.WantedSale {
			return openapi.WantedSale{Likes: w.Likes, Sale: openapi.PublicSaleOf(of)}
		})
		return page, err
	})
}

func (s *server) GetDemand(c echo.Context) error {
	ranking, err := s.Audience.MostWanted(answering(c))
	if err != nil {
		return err
	}
	demands, err := withSales(answering(c), s, *ranking, wantedID, func(w *audience.Wanted, of *sale.Sale) openapi.Demand {
		demand := openapi.Demand{SaleID: of.ID.String(), Title: of.Title, StartsAt: of.StartsAt, Likes: w.Likes, Followers: w.Followers}
		for _, item := range of.Items {
			demand.Stock += item.Stock
		}
		return demand
	})
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, list[openapi.Demand]{Data: demands})
}

func (s *server) CheckIn(c echo.Context) error     { return s.answerCheckIns(c, s.Audience.CheckIn) }
func (s *server) GetCheckIns(c echo.Context) error { return s.answerCheckIns(c, s.Audience.CheckIns) }

func (s *server) answerCheckIns(c echo.Context, use func(context.Context, sale.Shopper, time.Time) (audience.CheckIns, error)) error {
	shopper, err := s.gesturer(c)
	if err != nil {
		return err
	}
	status, err := use(answering(c), shopper, time.Now())
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, openapi.CheckIns{Today: status.Today.Format(time.DateOnly), CheckedIn: status.CheckedIn, Streak: status.Streak, Days: status.Days})
}
