package sale

// Lapses counts towards a sale's MaxLapses, in millionths of a lapse.
type Lapses int64

// OneLapse is what an order that expires counts for.
const OneLapse Lapses = 1_000_000

// Lapses is one for an order that expired, even if it was revived later. For a cancelled order, it
// is the share of the time to pay for which the order held its units. An offer counts for nothing,
// because it may come while the shopper is asleep.
func (o *Order) Lapses() Lapses {
	switch {
	case o.Offered:
		return 0
	case o.Status == Expired || o.Generation > 1:
		return OneLapse
	case o.CancelledAt.IsZero():
		return 0
	}
	window := max(1, o.ExpiresAt.Sub(o.CreatedAt).Milliseconds())
	held := min(window, max(0, o.CancelledAt.Sub(o.CreatedAt).Milliseconds()))
	return OneLapse * Lapses(held) / Lapses(window)
}
