package reconcile

import (
	"context"
	"errors"
	"slices"

	"seckill/app/gate"
	"seckill/app/sale"
)

// findMissingHolds reports each order that was live both before and after the gate was seen to lack its hold.
// It returns the number of live orders that do have their hold.
func (a *Auditor) findMissingHolds(ctx context.Context, audit *Audit, id sale.ID) (held int64, err error) {
	err = a.ledger.ScanForGate(ctx, id, func(page []sale.Order) error {
		live := slices.DeleteFunc(page, func(o sale.Order) bool { return !o.Status.Live() })
		suspects, err := a.withoutHolds(ctx, id, live)
		held += int64(len(live) - len(suspects))
		if err != nil || len(suspects) == 0 {
			return err
		}
		reread, err := a.ledger.Orders(ctx, id, suspects)
		for _, order := range reread {
			if order.Status.Live() {
				audit.addProblem("order %s is %s, but the gate has no hold for it", order.ID, order.Status)
			}
		}
		return err
	})
	return held, err
}

func (a *Auditor) withoutHolds(ctx context.Context, id sale.ID, live []sale.Order) ([]sale.OrderID, error) {
	shoppers := make([]sale.Shopper, len(live))
	for i := range live {
		shoppers[i] = live[i].Shopper
	}
	holds, err := a.gate.HoldsOf(ctx, id, shoppers)
	if err != nil {
		return nil, err
	}
	var orderIDs []sale.OrderID
	for i, hold := range holds {
		if hold.OrderID != live[i].ID || hold.Generation != live[i].Generation {
			orderIDs = append(orderIDs, live[i].ID)
		}
	}
	return orderIDs, nil
}

// findStrayHolds reports each hold that the gate had both before and after no live order was found for it.
func (a *Auditor) findStrayHolds(ctx context.Context, audit *Audit, id sale.ID) error {
	return a.gate.ScanHolds(ctx, id, func(holds []gate.Hold) error {
		orderIDs := make([]sale.OrderID, len(holds))
		for i, hold := range holds {
			orderIDs[i] = hold.OrderID
		}
		for i, found := range a.orders.LookUp(ctx, id, orderIDs) {
			if err := errors.Join(found.GateErr, found.LedgerErr); err != nil {
				return err
			}
			hasOrder := found.Queued != nil || (found.Recorded != nil && found.Recorded.Status.Live())
			if hasOrder || len(audit.Problems) == maxProblems {
				continue
			}
			isStray, err := a.isStray(ctx, id, holds[i])
			if err != nil {
				return err
			}
			if isStray {
				audit.addProblem("the gate holds units for order %s, which is not live", holds[i].OrderID)
			}
		}
		return nil
	})
}

// isStray looks in each place in the order in which an order passes through them, so that it misses nothing in flight.
func (a *Auditor) isStray(ctx context.Context, id sale.ID, hold gate.Hold) (bool, error) {
	isQueued, err := a.gate.IsQueued(ctx, id, hold)
	if err != nil || isQueued {
		return false, err
	}
	recorded, err := a.ledger.Orders(ctx, id, []sale.OrderID{hold.OrderID})
	if err != nil || (len(recorded) > 0 && recorded[0].Status.Live()) {
		return false, err
	}
	isBeingReleased, err := a.ledger.HasPendingRelease(ctx, id, hold.OrderID)
	if err != nil || isBeingReleased {
		return false, err
	}
	holds, err := a.gate.HoldsOf(ctx, id, []sale.Shopper{hold.Shopper})
	if err != nil {
		return false, err
	}
	return holds[0] == hold, nil
}
