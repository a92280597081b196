package orders

import (
	"context"
	"time"

	"seckill/app/gate"
	"seckill/app/sale"
)

// buyWithoutGate responds for a sale that has no gate because it is unknown, upcoming or settled. It never makes an
// order. Any other sale is waiting for its gate to be rebuilt, and gives gate.ErrClosed.
func (s *Service) buyWithoutGate(ctx context.Context, id sale.ID, attempt sale.Attempt) (*sale.Order, error) {
	found, err := s.catalog.VisibleSale(ctx, id, attempt.Shopper.Source)
	if err != nil {
		return nil, err
	}
	if now := s.env.Now(); found.Upcoming(now) {
		return nil, upcomingRefusal(found, &attempt, now)
	}
	if !found.Settled {
		return nil, gate.ErrClosed
	}

	order, err := s.liveOrders.Do(ctx, id, attempt.Shopper)
	if err != nil {
		return nil, err
	}
	if order == nil {
		return nil, sale.ErrEnded
	}
	return order, attempt.CheckRepeat(order)
}

// upcomingRefusal is the refusal that the gate of an upcoming sale would give.
func upcomingRefusal(upcoming *sale.Sale, attempt *sale.Attempt, now time.Time) error {
	if _, err := upcoming.CheckAttempt(attempt, now); err != nil {
		return err
	}
	if upcoming.Mode == sale.Draw {
		return sale.ErrJoinLine
	}
	return sale.ErrNotStarted
}

// readLiveOrders returns each shopper's live order, or nil if there is none.
func (s *Service) readLiveOrders(ctx context.Context, id sale.ID, shoppers []sale.Shopper) ([]*sale.Order, error) {
	shopperIDs := make([]string, len(shoppers))
	for i, shopper := range shoppers {
		shopperIDs[i] = shopper.ID
	}
	live, err := s.ledger.LiveOrdersOf(ctx, id, shopperIDs)
	if err != nil {
		return nil, err
	}
	byShopper := map[sale.Shopper]*sale.Order{}
	for i := range live {
		byShopper[live[i].Shopper] = &live[i]
	}
	orders := make([]*sale.Order, len(shoppers))
	for i, shopper := range shoppers {
		orders[i] = byShopper[shopper]
	}
	return orders, nil
}
