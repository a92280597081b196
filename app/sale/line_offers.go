package sale

import "cmp"

// ShopperFacts is what the ledger knows of a shopper that decides whether they may get an offer.
type ShopperFacts struct {
	Blocked bool
	// Lapses is the sum over the shopper's orders in the sale.
	Lapses Lapses
	// LiveOrder is the shopper's live order in the sale, or empty.
	LiveOrder OrderID
}

// Allocate shares units among waiting shoppers, in the order given, and returns the entries that
// get an offer. A shopper who wants more than is left is skipped, and keeps their place. A shopper
// who already has an order, or is no longer eligible, has their entry closed.
func (a *Aggregate) Allocate(units int64, shoppers []Shopper, facts map[Shopper]ShopperFacts) (offers []Entry) {
	for _, shopper := range shoppers {
		entry := a.entries.waiting[shopper]
		if entry.Quantity > units {
			continue
		}
		shopperFacts := facts[shopper]
		switch {
		case shopperFacts.LiveOrder != "":
			a.closeEntry(entry, EntryOrdered, shopperFacts.LiveOrder)
		case a.Sale.bars(entry, shopperFacts):
			a.closeEntry(entry, EntryBarred, "")
		default:
			offers = append(offers, *entry)
			units -= entry.Quantity
		}
	}
	return offers
}

// bars reports whether the sale's present terms deny the entry an offer.
func (s *Sale) bars(entry *Entry, facts ShopperFacts) bool {
	tooManyLapses := s.MaxLapses > 0 && facts.Lapses >= Lapses(s.MaxLapses)*OneLapse
	return facts.Blocked || tooManyLapses || entry.Quantity > s.MaxQuantity || !s.acceptsClaims(entry.Claims)
}

// CloseEntries closes the entries of shoppers whose orders were just added. An offer whose entry
// has closed meanwhile is cancelled, even if the shopper has joined again, so that its units go to
// the next in line.
func (a *Aggregate) CloseEntries(added []*Order) {
	for _, order := range added {
		if order.Status != Unpaid {
			continue
		}
		entry := a.entries.waiting[order.Shopper]
		isStaleOffer := order.Offered && (entry == nil || !entry.matchesOffer(order))
		if isStaleOffer {
			a.setStatus(order, Cancelled, Event{Type: OrderCancelled, Actor: ByLedger})
			continue
		}
		if entry != nil {
			a.closeEntry(entry, EntryOrdered, order.ID)
		}
		if order.Offered {
			a.Events = append(a.Events, Event{Type: OrderOffered, Actor: ByLine, At: a.Now, Order: *order})
		}
	}
}

// matchesOffer reports whether an offer was made for this entry. An offer that was queued in
// format 1, before an upgrade, has no entry number.
func (e *Entry) matchesOffer(offer *Order) bool {
	sameNumber := cmp.Or(offer.Entry, e.Number) == e.Number
	return sameNumber && offer.SKU == e.SKU && offer.Quantity == e.Quantity
}
