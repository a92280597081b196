package api

import (
	"context"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/app/catalog"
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

// withSales joins entries with their sales, and leaves out any that has just been hidden.
// The list has more if it was cut short.
func withSales[Entry, Public any](
	ctx context.Context, s *server, entries []Entry, idOf func(*Entry) sale.ID, public func(*Entry, *sale.Sale) Public,
) (list[Public], error) {
	sales, err := catalog.PageByID(ctx, each(entries, idOf), (*sale.Sale).Size, s.Catalog.VisibleSales)
	joined := list[Public]{Data: make([]Public, 0, len(sales.Entries)), HasMore: sales.HasMore}
	for i, found := range sales.Entries {
		if found != nil {
			joined.Data = append(joined.Data, public(&entries[i], found))
		}
	}
	return joined, err
}
