package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/catalog"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

func (s *server) FollowShop(c echo.Context, id string) error   { return s.setFollowing(c, id, true) }
func (s *server) UnfollowShop(c echo.Context, id string) error { return s.setFollowing(c, id, false) }

func (s *server) setFollowing(c echo.Context, id string, following bool) error {
	shopper, err := s.authenticateReaction(c)
	if err != nil {
		return err
	}
	shop, err := s.findShop(c, id)
	if err != nil {
		return err
	}
	if err := s.Audience.Follow(requestContext(c), shopper, shop, following); err != nil {
		return err
	}
	return respond(c, http.StatusOK, openapi.Following{Following: following})
}

func (s *server) GetFollowing(c echo.Context, id string) error {
	shopper, err := s.authenticateReaction(c)
	if err != nil {
		return err
	}
	shop, err := s.findShop(c, id)
	if err != nil {
		return err
	}
	following, err := s.Audience.Follows(requestContext(c), shopper, shop)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, openapi.Following{Following: following})
}

func (s *server) ListFollowing(c echo.Context, params openapi.ListFollowingParams) error {
	shopper, err := s.authenticateReaction(c)
	if err != nil {
		return err
	}
	query, err := shopQuery(openapi.ListShopsParams(params))
	if err != nil {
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
	ids, hasMore := cutPage(ids, query.Limit)
	shops, err := catalog.PageByID(requestContext(c), ids, (*sale.Shop).Size, s.Catalog.ShopsByID)
	if err != nil {
		return err
	}
	page := list[openapi.Shop]{Data: []openapi.Shop{}, HasMore: hasMore || shops.HasMore}
	for _, shop := range shops.Entries {
		if shop != nil {
			page.Data = append(page.Data, convert.Shop(shop))
		}
	}
	return respond(c, http.StatusOK, page)
}
