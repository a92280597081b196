package gate

import (
	"cmp"
	"context"
	"encoding/binary"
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

// termsOf packs what prelude.lua lists. That is quicker to read than text, and usually within the 64 bytes
// up to which Redis keeps a hash in one piece. No text of the terms is longer than 128 bytes.
func termsOf(s *sale.Sale) []byte {
	onlySKU := ""
	if len(s.Items) == 1 {
		onlySKU = s.Items[0].SKU
	}
	// Values of a fixed size leave nothing to fail on.
	packed, _ := binary.Append(nil, binary.BigEndian, []int64{s.VisibleAt.UnixMilli(), s.StartsAt.UnixMilli(), s.EndsAt.UnixMilli()})
	packed, _ = binary.Append(packed, binary.BigEndian, []uint32{uint32(s.MaxQuantity), uint32(s.MaxLapses)})
	packed, _ = binary.Append(packed, binary.BigEndian, []bool{s.Paused, s.Test, s.Mode == sale.Draw})
	for _, text := range []string{seconds(s.PaymentWindow), seconds(cmp.Or(s.OfferWindow, s.PaymentWindow)), s.Currency, onlySKU, s.RequiredClaim} {
		packed = append(append(packed, byte(len(text))), text...)
	}
	return packed
}

func seconds(d time.Duration) string { return strconv.Itoa(int(d / time.Second)) }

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
