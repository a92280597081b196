package gate

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"seckill/app/sale"
)

var (
	setTermsScript    = newScript("set_terms.lua")
	narrowTermsScript = newScript("narrow_terms.lua")
)

// SetTerms gives the gate a committed version of the sale. An older version than it has is ignored.
func (g *Gate) SetTerms(ctx context.Context, s *sale.Sale) error {
	args := []any{s.Version, "frozen", s.Deleted, "terms", termsOf(s)}
	for _, item := range s.Items {
		args = append(args, "price:"+item.SKU, item.Price, "stock:"+item.SKU, item.Stock)
	}
	return g.run(ctx, setTermsScript, s.ID, args...).Err()
}

// termsOf writes the lines that prelude.lua lists. No label of a sale holds a line break.
func termsOf(s *sale.Sale) string {
	onlySKU := ""
	if len(s.Items) == 1 {
		onlySKU = s.Items[0].SKU
	}
	return fmt.Sprintf("%d\n%d\n%d\n%t\n%t\n%d\n%d\n%s\n%d\n%d\n%s\n%s\n%s",
		s.VisibleAt.UnixMilli(), s.StartsAt.UnixMilli(), s.EndsAt.UnixMilli(), s.Paused, s.Test, s.MaxQuantity, s.MaxLapses, s.Mode,
		s.PaymentWindow/time.Second, cmp.Or(s.OfferWindow, s.PaymentWindow)/time.Second, s.Currency, onlySKU, s.RequiredClaim)
}

// Narrow cuts the gate's stock to that of s, and with freeze admits nobody until the next terms.
// It refuses if orders that the gate has granted, recorded or not, are in the way.
func (g *Gate) Narrow(ctx context.Context, s *sale.Sale, freeze bool) error {
	args := []any{s.Version, freeze}
	for _, item := range s.Items {
		args = append(args, item.SKU, item.Stock)
	}
	reply, err := g.run(ctx, narrowTermsScript, s.ID, args...).StringSlice()
	if err != nil {
		return err
	}
	switch reply[0] {
	case "has_orders":
		return sale.ErrHasOrders
	case "stock_in_use":
		used, _ := strconv.ParseInt(reply[2], 10, 64)
		return sale.StockInUse(reply[1], used)
	default:
		return nil
	}
}
