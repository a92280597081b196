package gate

import (
	"cmp"
	"context"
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
	onlySKU := ""
	if len(s.Items) == 1 {
		onlySKU = s.Items[0].SKU
	}
	args := []any{s.Version,
		"visible_at", s.VisibleAt.UnixMilli(), "starts_at", s.StartsAt.UnixMilli(), "ends_at", s.EndsAt.UnixMilli(),
		"paused", s.Paused, "frozen", s.Deleted, "test", s.Test, "max_quantity", s.MaxQuantity,
		"window", int64(s.PaymentWindow / time.Second), "currency", s.Currency, "only_sku", onlySKU,
		"offer_window", int64(cmp.Or(s.OfferWindow, s.PaymentWindow) / time.Second),
		"mode", string(s.Mode), "claim", s.RequiredClaim, "max_lapses", s.MaxLapses,
	}
	for _, item := range s.Items {
		args = append(args, "price:"+item.SKU, item.Price, "stock:"+item.SKU, item.Stock)
	}
	return g.run(ctx, setTermsScript, s.ID, args...).Err()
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
