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

// SetTerms gives the gate a committed version of the sale. The gate ignores it unless the version is new.
func (g *Gate) SetTerms(ctx context.Context, s *sale.Sale) error {
	args := []any{s.TermsVersion, "frozen", s.Deleted, "terms", packTerms(s)}
	for _, item := range s.Items {
		args = append(args, "price:"+item.SKU, item.Price, "stock:"+item.SKU, item.Stock)
	}
	return g.run(ctx, setTermsScript, s.ID, args...).Err()
}

// packTerms writes what load_terms in admit.lua reads. Packed bytes are quicker to read than text, and usually fit
// the 64 bytes up to which Redis stores a hash compactly.
func packTerms(s *sale.Sale) []byte {
	onlySKU := ""
	if len(s.Items) == 1 {
		onlySKU = s.Items[0].SKU
	}
	offerWindow := cmp.Or(s.OfferWindow, s.PaymentWindow)

	times := []int64{s.VisibleAt.UnixMilli(), s.StartsAt.UnixMilli(), s.EndsAt.UnixMilli()}
	limits := []uint32{uint32(s.MaxQuantity), uint32(s.MaxLapses)}
	flags := []bool{s.Paused, s.Test, s.Mode == sale.Draw}
	texts := []string{formatSeconds(s.PaymentWindow), formatSeconds(offerWindow), s.Currency, onlySKU, s.RequiredClaim}

	// Append cannot fail on values of a fixed size.
	packed, _ := binary.Append(nil, binary.BigEndian, times)
	packed, _ = binary.Append(packed, binary.BigEndian, limits)
	packed, _ = binary.Append(packed, binary.BigEndian, flags)
	for _, text := range texts {
		packed = append(packed, byte(len(text))) // no text of the terms is longer than 128 bytes
		packed = append(packed, text...)
	}
	return packed
}

func formatSeconds(d time.Duration) string { return strconv.Itoa(int(d / time.Second)) }

// NarrowTerms cuts the gate's stock to the stock in s. With freeze, the gate also admits nobody until the next terms.
// It refuses if orders that the gate has granted, recorded or not, are in the way.
func (g *Gate) NarrowTerms(ctx context.Context, s *sale.Sale, freeze bool) error {
	args := []any{s.TermsVersion, freeze}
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
