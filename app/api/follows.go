package api

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"seckill/app/audience"
	"seckill/app/catalog"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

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
		on, err = s.Audience.Follows(requestContext(c), shopper, shop)
	} else {
		err = s.Audience.Follow(requestContext(c), shopper, shop, on)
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
	release, err := reservePage(c, query.Limit, shopBytes)
	if err != nil {
		return err
	}
	defer release()
	ids, err := s.Audience.Followed(requestContext(c), shopper, query.After, query.Limit+1)
	if err != nil {
		return err
	}
	shown := ids[:min(len(ids), query.Limit)]
	shops, err := catalog.PageByID(requestContext(c), shown, (*sale.Shop).Size, s.Catalog.ShopsByID)
	if err != nil {
		return err
	}
	page := list[openapi.Shop]{Data: []openapi.Shop{}, HasMore: shops.HasMore || len(ids) > query.Limit}
	for _, shop := range shops.Entries {
		if shop != nil {
			page.Data = append(page.Data, convert.Shop(shop))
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
	release, err := reservePage(c, size, saleBytes)
	if err != nil {
		return err
	}
	defer release()
	entries, err := s.Audience.Feed(requestContext(c), shopper, below, size+1)
	if err != nil {
		return err
	}
	page, err := withSales(requestContext(c), s, entries[:min(size, len(entries))], func(e *audience.FeedEntry) sale.ID { return e.SaleID },
		func(e *audience.FeedEntry, of *sale.Sale) openapi.FeedEntry {
			return openapi.FeedEntry{ID: strconv.FormatInt(e.Number, 10), Sale: convert.PublicSale(of)}
		})
	if err != nil {
		return err
	}
	page.HasMore = page.HasMore || len(entries) > size
	return answer(c, http.StatusOK, page)
}
