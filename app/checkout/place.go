package checkout

import (
	"context"
	"time"

	"seckill/app/sale"
)

// A standing is a shopper's last entry and last order in a sale. Either may be nil.
type standing struct {
	entry *sale.Entry
	order *sale.Order
}

func (st standing) place(in *sale.Sale, now time.Time) sale.Place {
	if st.order != nil && st.order.Status.Live() {
		return in.PlaceOf(st.entry, st.order, now)
	}
	return in.PlaceOf(st.entry, nil, now)
}

func (s *Service) standingsOf(ctx context.Context, id sale.ID, shoppers []sale.Shopper) ([]standing, error) {
	entries, err := s.ledger.LastEntries(ctx, id, shoppers)
	if err != nil {
		return nil, err
	}
	orders, err := s.ledger.LastOrders(ctx, id, shoppers)
	standings := make([]standing, len(shoppers))
	for i, shopper := range shoppers {
		standings[i] = standing{entries[shopper], orders[shopper]}
	}
	return standings, err
}

// A sighting is a standing, with its sale as read a moment later.
type sighting struct {
	standing
	sale *sale.Sale
}

func (s *Service) sight(ctx context.Context, id sale.ID, shoppers []sale.Shopper) ([]sighting, error) {
	standings, err := s.standingsOf(ctx, id, shoppers)
	if err != nil {
		return nil, err
	}
	stored, err := s.storedSale(ctx, id)
	if err != nil {
		return nil, err
	}
	sightings := make([]sighting, len(standings))
	for i := range standings {
		sightings[i] = sighting{standings[i], &stored.Sale}
	}
	return sightings, nil
}

// Place says where a shopper stands with a sale's line.
func (s *Service) Place(ctx context.Context, id sale.ID, shopper sale.Shopper) (sale.Place, error) {
	seen, err := s.sightings.Do(ctx, id, shopper)
	if err != nil {
		return sale.Place{}, err
	}
	if !seen.sale.VisibleTo(shopper.Source, time.Now()) {
		return sale.Place{}, sale.ErrNoSuchSale
	}
	return s.locate(ctx, seen.sale, seen.standing), nil
}

// locate leaves the position out if this process cannot catch up with the line in time.
func (s *Service) locate(ctx context.Context, in *sale.Sale, st standing) sale.Place {
	place := st.place(in, time.Now())
	if place.Status == sale.EntryWaiting {
		if l, err := s.lines.current(ctx, in); err == nil {
			place.Position = l.Position(st.entry.Number)
		}
	}
	return place
}
