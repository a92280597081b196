package api

import (
	"context"

	"github.com/labstack/echo/v4"

	"seckill/app/catalog"
	"seckill/app/sale"
)

// authenticateReaction returns the shopper of a request about follows, likes or check-ins, and takes a token from
// their bucket for such requests.
func (s *server) authenticateReaction(c echo.Context) (sale.Shopper, error) {
	shopper, err := s.authenticate(c)
	if err != nil {
		return sale.Shopper{}, err
	}
	if !s.limits.reactions.Allow(shopper, s.Now()) {
		return sale.Shopper{}, errReactionRate
	}
	return shopper, nil
}

// joinWithSales looks up the sale of each entry, and leaves out an entry whose sale has just been hidden.
// HasMore is set if the sales were too large for one page.
func joinWithSales[Entry, Public any](
	ctx context.Context, from *catalog.Catalog, entries []Entry,
	saleIDOf func(*Entry) sale.ID, toPublic func(*Entry, *sale.Sale) Public,
) (list[Public], error) {
	sales, err := catalog.PageByID(ctx, convertAll(entries, saleIDOf), (*sale.Sale).Size, from.VisibleSales)
	if err != nil {
		return list[Public]{}, err
	}
	joined := list[Public]{Data: make([]Public, 0, len(sales.Entries)), HasMore: sales.HasMore}
	for i, found := range sales.Entries {
		if found != nil {
			joined.Data = append(joined.Data, toPublic(&entries[i], found))
		}
	}
	return joined, nil
}
