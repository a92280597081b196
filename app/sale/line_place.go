package sale

import "time"

// A Place is what a shopper is told about their entry.
type Place struct {
	Status   EntryStatus
	SKU      string
	Quantity int64
	// Price is what one unit would cost in an offer made now. It is set only if IsWaiting is true.
	Price int64
	// Position counts from 1 among those who wait for the item. It is zero if there is none to show.
	Position int64
	OrderID  OrderID
	// Ticket is set for an entry that was in the draw, or will be.
	Ticket Ticket
}

// IsWaiting reports whether the shopper may still get an offer.
func (p *Place) IsWaiting() bool { return p.Status == EntryWaiting || p.Status == EntryEntered }

// PlaceOf describes a shopper's last entry and live order, either of which may be nil. It does not
// set the position.
func (s *Sale) PlaceOf(entry *Entry, live *Order, now time.Time) Place {
	place := Place{Status: EntryNone}
	if entry != nil {
		place = Place{Status: entry.Status, SKU: entry.SKU, Quantity: entry.Quantity, OrderID: entry.OrderID}
		willBeInDraw := s.AwaitsDraw() && entry.Status == EntryWaiting
		if willBeInDraw || s.Line.WasInDraw(entry) {
			place.Ticket = entry.Ticket
		}
	}
	if live != nil {
		return Place{
			Status:   EntryOrdered,
			SKU:      live.SKU,
			Quantity: live.Quantity,
			OrderID:  live.ID,
			Ticket:   place.Ticket,
		}
	}
	if place.Status == EntryWaiting {
		place.Status = s.statusOfWaitingEntries(now)
	}
	if place.IsWaiting() {
		place.Price = s.Item(entry.SKU).Price
		if entry.Price != nil {
			place.Price = min(place.Price, *entry.Price)
		}
	}
	return place
}

func (s *Sale) statusOfWaitingEntries(now time.Time) EntryStatus {
	switch {
	case !now.Before(s.EndsAt):
		return EntryEnded
	case s.AwaitsDraw():
		return EntryEntered
	default:
		return EntryWaiting
	}
}
