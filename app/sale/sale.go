package sale

import (
	"slices"
	"time"
)

// GateLead is how long before its start a sale gets its gate.
const GateLead = time.Hour

// A Sale offers items for a time.
type Sale struct {
	ID     ID
	ShopID ShopID
	Title  string
	Display
	Currency      string
	VisibleAt     time.Time
	StartsAt      time.Time
	EndsAt        time.Time
	MaxQuantity   int64
	PaymentWindow time.Duration
	// OfferWindow is the time to pay for an order from the line. Zero means PaymentWindow.
	OfferWindow time.Duration
	Mode        Mode
	// RequiredClaim must be true in a shopper's token, unless it is empty.
	RequiredClaim string
	// MaxLapses bars a shopper once the Lapses of their orders add up to it. Zero means no limit.
	MaxLapses int64
	Paused    bool
	// Test marks a rehearsal, which only test shoppers see.
	Test     bool
	Metadata Metadata
	Items    []Item

	// Revision counts the operators' changes to the fields above. The API calls it the sale's version.
	Revision int64
	// TermsVersion rises with those changes too, and with each step that the gate must not miss,
	// such as a rebuild.
	TermsVersion int64
	Line         Line
	// ExtendedUntil is a time before which no order's deadline falls.
	ExtendedUntil time.Time
	// Settled means that the sale is over, nothing is in flight, and only the ledger is used.
	Settled bool
	Deleted bool
}

// An Item is one thing on sale.
type Item struct {
	SKU string
	// Name may be empty.
	Name  string
	Price int64
	Stock int64
	// Used counts the units that are live or written off.
	Used int64
	// Sold and Lost are the parts of Used that are paid, and written off.
	Sold, Lost int64
	// Revenue adds up the amounts of the orders that are paid, whose prices may differ.
	Revenue int64
	// Recorded counts the times that an order was stored or revived, and Closed the times that an
	// order closed or was restocked.
	Recorded, Closed int64
	// Waiting counts the entries in line for the item.
	Waiting int64
}

// Available is the number of units that can be ordered.
func (i Item) Available() int64 { return max(0, i.Stock-i.Used) }

// A State says whether a sale takes orders, or why not.
type State string

// The states of a sale.
const (
	Scheduled State = "scheduled"
	Open      State = "open"
	Paused    State = "paused"
	SoldOut   State = "sold_out"
	Ended     State = "ended"
)

// State gives the same reasons, in the same order, as the gate does.
func (s *Sale) State(now time.Time) State {
	switch {
	case !now.Before(s.EndsAt):
		return Ended
	case s.Paused:
		return Paused
	case now.Before(s.StartsAt):
		return Scheduled
	case slices.ContainsFunc(s.Items, func(i Item) bool { return i.Available() > 0 }):
		return Open
	default:
		return SoldOut
	}
}

// VisibleTo reports whether shoppers from a source may see the sale.
func (s *Sale) VisibleTo(source Source, now time.Time) bool {
	return !s.Deleted && s.Test == (source == SourceTest) && !now.Before(s.VisibleAt)
}

// NeedsGate reports whether the sale should have keys in Redis. It should if it starts soon or has
// been used, unless it is settled.
func (s *Sale) NeedsGate(now time.Time) bool {
	startsSoon := !now.Add(GateLead).Before(s.StartsAt)
	return !s.Settled && (startsSoon || s.Line.Length > 0 || s.Recorded() > 0)
}

// Upcoming reports whether the sale has yet to start, and has no orders from an earlier opening.
func (s *Sale) Upcoming(now time.Time) bool { return now.Before(s.StartsAt) && s.Recorded() == 0 }

// Item returns the item with that SKU, or nil.
func (s *Sale) Item(sku string) *Item {
	i := slices.IndexFunc(s.Items, func(item Item) bool { return item.SKU == sku })
	if i < 0 {
		return nil
	}
	return &s.Items[i]
}

// Recorded counts the sale's stored orders.
func (s *Sale) Recorded() (total int64) {
	for _, item := range s.Items {
		total += item.Recorded
	}
	return total
}

// Activity is a counter that rises whenever an order takes or gives back units.
func (s *Sale) Activity() (total int64) {
	for _, item := range s.Items {
		total += item.Recorded + item.Closed
	}
	return total
}

// Clone returns a copy that shares nothing.
func (s *Sale) Clone() Sale {
	clone := *s
	clone.Items = slices.Clone(s.Items)
	return clone
}
