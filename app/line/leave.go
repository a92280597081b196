package line

import (
	"cmp"
	"context"
	"slices"

	"seckill/app/sale"
)

// Leave takes a shopper out of a sale's line, if she is in it.
func (s *Service) Leave(ctx context.Context, id sale.ID, shopper sale.Shopper) (sale.Place, error) {
	place, err := s.reader.Place(ctx, id, shopper)
	if err != nil {
		return sale.Place{}, err
	}
	if !hasOpenEntry(place) && place.Status != sale.EntryOrdered {
		return place, nil
	}
	refusal, err := s.leaves.Do(ctx, id, shopper)
	if err := cmp.Or(err, refusal); err != nil {
		return sale.Place{}, err
	}
	return s.reader.Place(ctx, id, shopper)
}

func (s *Service) removeEntries(ctx context.Context, id sale.ID, shoppers []sale.Shopper) ([]error, error) {
	after, refusals, err := s.ledger.Leave(ctx, id, shoppers)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(after.Items, func(item sale.Item) bool { return item.Waiting == 0 }) {
		_ = s.unreserveUnwantedItems(ctx, id) // If this fails, the offerer does it.
	}
	return refusals, nil
}

// unreserveUnwantedItems lets newcomers buy the items that nobody is waiting for. This needs no index of the line.
func (s *Service) unreserveUnwantedItems(ctx context.Context, id sale.ID) error {
	view, err := s.readView(ctx, id)
	if err != nil {
		return err
	}
	unwanted := map[string]int64{}
	for _, item := range view.stored.Items {
		if item.Waiting == 0 {
			unwanted[item.SKU] = 0
		}
	}
	// Without a version, the gate's summary of the line still looks old, so the offerer updates the other items.
	const noVersion = 0
	return s.gate.SetLine(ctx, id, noVersion, &view.status, unwanted)
}
