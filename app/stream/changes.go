package stream

import (
	"context"
	"maps"
	"slices"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/sale"
)

// markLedgerChanges marks the watchers whose entry or order has changed in the ledger since the last poll.
// If the changes outnumber the watchers, it marks them all, which is cheaper than reading the changes.
func (p *poller) markLedgerChanges(ctx context.Context, byShopper map[sale.Shopper][]*Watcher) error {
	stored, err := p.ledger.ExistingSale(ctx, p.id)
	if err != nil {
		return err
	}
	cursor, err := p.ledger.Cursor(ctx, &stored.Sale)
	if err != nil {
		return err
	}

	var changed []sale.Shopper
	markAll := p.ledgerCursor == nil
	if !markAll {
		limit := max(len(byShopper), ledger.MaxBatch)
		changed, markAll, err = p.ledger.ChangedShoppers(ctx, p.id, *p.ledgerCursor, cursor, limit)
		if err != nil {
			return err
		}
	}
	if markAll {
		changed = slices.Collect(maps.Keys(byShopper))
	}
	for _, shopper := range changed {
		for _, w := range byShopper[shopper] {
			w.isStale = true
		}
	}
	p.ledgerCursor = &cursor
	return nil
}

// markNewOrders asks the gate, because a new order leaves no event in the ledger. It resets its cursor for as long as
// a watcher has not seen her order, so that the next poll asks again.
func (p *poller) markNewOrders(ctx context.Context, status *gate.Status, byShopper map[sale.Shopper][]*Watcher) {
	cursor := gateCursor{epoch: status.Epoch, activity: status.Activity}
	if !status.Open || cursor == p.gateCursor {
		return
	}
	p.gateCursor = cursor
	for shoppers := range slices.Chunk(slices.Collect(maps.Keys(byShopper)), gate.MaxBatch) {
		holds, err := p.gate.HoldsOf(ctx, p.id, shoppers)
		if err != nil {
			p.gateCursor = gateCursor{}
			return
		}
		for _, hold := range holds {
			if hold.OrderID == "" {
				continue
			}
			for _, w := range byShopper[hold.Shopper] {
				if w.state.Order == nil || w.state.Order.ID != hold.OrderID {
					w.isStale = true
					p.gateCursor = gateCursor{}
				}
			}
		}
	}
}
