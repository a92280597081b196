package reconcile

import (
	"context"

	"seckill/app/gate"
	"seckill/app/orders"
	"seckill/app/sale"
)

func (a *Auditor) checkGate(ctx context.Context, audit *Audit, before *gateView) error {
	id := before.stored.ID
	queued, err := a.countQueued(ctx, id)
	if err != nil {
		return err
	}
	for _, units := range queued.unitsBySKU {
		audit.Queued += units
	}
	heldOrders, err := a.findMissingHolds(ctx, audit, id)
	if err != nil {
		return err
	}

	hasPendingRelease, err := a.ledger.HasPendingRelease(ctx, id, "")
	if err != nil {
		return err
	}
	after, err := readView(ctx, a.env, a.ledger, a.gate, id)
	if err != nil {
		return err
	}
	wasIdle := !hasPendingRelease &&
		after.status.Activity == before.status.Activity &&
		after.stored.Activity() == before.stored.Activity()
	if wasIdle {
		audit.compareCounts(after, queued.unitsBySKU)
	}
	if !wasIdle || heldOrders+queued.orders != after.status.Holds {
		if err := a.findStrayHolds(ctx, audit, id); err != nil {
			return err
		}
	}

	// If the gate was rebuilt or dropped meanwhile, the audit has seen only some of its holds.
	status, err := a.gate.Status(ctx, id)
	if err != nil {
		return err
	}
	if !status.Open || status.Epoch != before.status.Epoch {
		return gate.ErrClosed
	}
	return nil
}

func (a *Audit) compareCounts(view *gateView, queuedUnits map[string]int64) {
	sameTerms := view.status.TermsVersion == view.stored.TermsVersion && view.stored.NarrowingUntil.IsZero()
	for _, item := range view.stored.Items {
		inGate := view.status.Item(item.SKU)
		if used := item.Used + queuedUnits[item.SKU]; inGate.Used != used {
			a.addProblem("item %q: orders use %d units, but the gate counts %d", item.SKU, used, inGate.Used)
		}
		if sameTerms && inGate.Stock != item.Stock {
			a.addProblem("item %q: the stock is %d, but the gate has %d", item.SKU, item.Stock, inGate.Stock)
		}
	}
}

// queuedCounts covers the queued orders and revivals that the ledger does not have yet.
type queuedCounts struct {
	orders     int64
	unitsBySKU map[string]int64
}

func (a *Auditor) countQueued(ctx context.Context, id sale.ID) (queuedCounts, error) {
	counts := queuedCounts{unitsBySKU: map[string]int64{}}
	counted := map[sale.OrderID]bool{} // A scan may return an order twice.
	err := a.gate.ScanQueued(ctx, id, func(queued []*sale.Order) error {
		orderIDs := make([]sale.OrderID, len(queued))
		for i, order := range queued {
			orderIDs[i] = order.ID
		}
		recorded, err := a.ledger.Orders(ctx, id, orderIDs)
		if err != nil {
			return err
		}
		inLedger := orders.ByID(recorded)
		for _, order := range queued {
			stored := inLedger[order.ID]
			isRecorded := stored != nil && stored.Generation >= order.Generation
			if !isRecorded && !counted[order.ID] {
				counted[order.ID] = true
				counts.orders++
				counts.unitsBySKU[order.SKU] += order.Quantity
			}
		}
		return nil
	})
	return counts, err
}
