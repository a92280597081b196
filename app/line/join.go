package line

import (
	"cmp"
	"context"

	"seckill/app/ledger"
	"seckill/app/sale"
)

// Join puts a shopper in a sale's line, or returns the place that she has.
//
// It first tries to buy. That checks all that an order would, and gives her any unit that nobody is waiting for.
// Ordered says whether that made a new order.
func (s *Service) Join(ctx context.Context, id sale.ID, attempt sale.Attempt) (_ sale.Place, ordered bool, _ error) {
	order, ordered, err := s.buyAndRecord(ctx, id, attempt)
	if err == nil && !order.Status.Live() && !attempt.HasKeyOf(order) {
		// That order was an offer for an entry that she had left. Recording it has cancelled it, so she can try again.
		order, ordered, err = s.buyAndRecord(ctx, id, attempt)
	}
	if err == nil {
		return s.placeWithOrder(ctx, order), ordered, nil
	}

	var place sale.Place
	switch sale.CodeOf(err) {
	case sale.CodeSoldOut, sale.CodeInsufficientStock, sale.CodeJoinLine:
		place, err = s.enter(ctx, id, attempt)
	case sale.CodePaused, sale.CodeEnded, sale.CodeNotStarted, sale.CodePriceChanged:
		place, err = s.existingPlaceOr(ctx, id, attempt.Shopper, err)
	default:
	}
	return place, false, err
}

// buyAndRecord records the order if it can, so that the next read of the shopper's place agrees with this response.
func (s *Service) buyAndRecord(ctx context.Context, id sale.ID, attempt sale.Attempt) (*sale.Order, bool, error) {
	order, isNew, err := s.orders.Buy(ctx, id, attempt)
	if err != nil || order.Status != sale.Queued {
		return order, isNew, err
	}
	if recorded, err := s.orders.Recorder.RecordOne(ctx, order); err == nil {
		order = recorded
	}
	return order, isNew, nil
}

func (s *Service) placeWithOrder(ctx context.Context, order *sale.Order) sale.Place {
	if order.Status != sale.Queued {
		place, err := s.reader.Place(ctx, order.ID.Sale(), order.Shopper)
		if err == nil && place.OrderID == order.ID {
			return place
		}
	}
	return sale.Place{Status: sale.EntryOrdered, SKU: order.SKU, Quantity: order.Quantity, OrderID: order.ID}
}

// existingPlaceOr lets a shopper who is in line already repeat her request, even if a newcomer would be refused.
func (s *Service) existingPlaceOr(
	ctx context.Context, id sale.ID, shopper sale.Shopper, refusal error,
) (sale.Place, error) {
	place, err := s.reader.Place(ctx, id, shopper)
	if err != nil || hasOpenEntry(place) {
		return place, err
	}
	return sale.Place{}, refusal
}

// hasOpenEntry differs from Place.IsWaiting in that it is also true once the sale has ended.
func hasOpenEntry(place sale.Place) bool {
	return place.IsWaiting() || place.Status == sale.EntryEnded
}

func (s *Service) enter(ctx context.Context, id sale.ID, attempt sale.Attempt) (sale.Place, error) {
	joined, err := s.joins.Do(ctx, id, attempt)
	if err := cmp.Or(err, joined.Refusal); err != nil {
		return sale.Place{}, err
	}
	if joined.LiveOrder != "" {
		return s.reader.Place(ctx, id, attempt.Shopper)
	}
	return s.reader.placeWithPosition(ctx, joined.Sale, ShopperState{Entry: joined.Entry}), nil
}

// addEntries returns only once the gate is keeping units for the new entries. So no newcomer can buy ahead of a
// shopper who has been told her place.
func (s *Service) addEntries(ctx context.Context, id sale.ID, attempts []sale.Attempt) ([]ledger.JoinResult, error) {
	results, added, err := s.ledger.Join(ctx, id, attempts)
	if err != nil {
		return nil, err
	}
	s.indexes.addEntries(id, added)

	minWanted := map[string]int64{}
	for _, result := range results {
		entry := result.Entry
		if entry == nil {
			continue
		}
		if least, known := minWanted[entry.SKU]; !known || entry.Quantity < least {
			minWanted[entry.SKU] = entry.Quantity
		}
	}
	return results, s.gate.ReserveForLine(ctx, id, minWanted)
}
