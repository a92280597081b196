package api

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"seckill/app/audience"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

func (s *server) GetFeed(c echo.Context, params openapi.GetFeedParams) error {
	shopper, err := s.authenticateReaction(c)
	if err != nil {
		return err
	}
	size, err := pageSize(params.Limit)
	if err != nil {
		return err
	}
	below, err := parseNumericCursor(params.StartingAfter, "a feed entry")
	if err != nil {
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
	entries, hasMore := cutPage(entries, size)
	page, err := joinWithSales(requestContext(c), s.Catalog, entries, feedSaleID, feedEntryOf)
	if err != nil {
		return err
	}
	page.HasMore = page.HasMore || hasMore
	return respond(c, http.StatusOK, page)
}

func feedSaleID(entry *audience.FeedEntry) sale.ID { return entry.SaleID }

func feedEntryOf(entry *audience.FeedEntry, found *sale.Sale) openapi.FeedEntry {
	return openapi.FeedEntry{ID: strconv.FormatInt(entry.Number, 10), Sale: convert.PublicSale(found)}
}
