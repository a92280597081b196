package checkout

import (
	"context"
	"slices"

	"seckill/app/gate"
	"seckill/app/sale"
)

func (s *Service) auditGate(ctx context.Context, audit *Audit, before *GateView) error {
	id := before.Stored.ID
	queuedUnits, queuedOrders, err := s.countQueued(ctx, id)
	if err != nil {
		return err
	}
	for _, units := range queuedUnits {
		audit.Queued += units
	}
	heldOrders, err := s.findMissingHolds(ctx, audit, id)
	if err != nil {
		return err
	}
	owes, err := s.ledger.OwesRelease(ctx, id, "")
	if err != nil {
		return err
	}
	after, err := s.view(ctx, id)
	if err != nil {
		return err
	}

	quiet := !owes && after.Status.Activity == before.Status.Activity && after.Stored.Activity() == before.Stored.Activity()
	if quiet {
		compareCounts(audit, &after, queuedUnits)
	}
	if !quiet || heldOrders+queuedOrders != after.Status.Holds {
		if err := s.findStrayHolds(ctx, audit, id); err != nil {
			return err
		}
	}

	// A gate that was rebuilt or dropped meanwhile has shown us half of its holds.
	if status, err := s.gate.Status(ctx, id); err != nil {
		return err
	} else if !status.Open || status.Epoch != before.Status.Epoch {
		return gate.ErrClosed
	}
	return nil
}

func compareCounts(audit *Audit, view *GateView, queuedUnits map[string]int64) {
	sameTerms := view.Status.Version == view.Stored.Version && view.Stored.NarrowingUntil.IsZero()
	for _, item := range view.Stored.Items {
		inGate := view.Status.Item(item.SKU)
		if used := item.Used + queuedUnits[item.SKU]; inGate.Used != used {
			audit.complain("item %q: orders use %d units, but the gate counts %d", item.SKU, used, inGate.Used)
		}
		if sameTerms && inGate.Stock != item.Stock {
			audit.complain("item %q: the stock is %d, but the gate has %d", item.SKU, item.Stock, inGate.Stock)
		}
	}
}

// countQueued counts the queued orders and revivals that the ledger has not heard of, and their units by item.
func (s *Service) countQueued(ctx context.Context, id sale.ID) (units map[string]int64, orders int64, err error) {
	units = map[string]int64{}
	seen := map[sale.OrderID]bool{}
	err = s.gate.ScanQueued(ctx, id, func(queued []*sale.Order) error {
		recorded, err := s.ledger.Orders(ctx, id, orderIDsOf(queued))
		inLedger := byID(recorded)
		for _, order := range queued {
			if stored := inLedger[order.ID]; (stored == nil || stored.Generation < order.Generation) && !seen[order.ID] {
				seen[order.ID] = true
				units[order.SKU] += order.Quantity
			}
		}
		return err
	})
	return units, int64(len(seen)), err
}

// findMissingHolds complains of orders that were live both before and after the gate lacked their hold.
func (s *Service) findMissingHolds(ctx context.Context, audit *Audit, id sale.ID) (held int64, err error) {
	err = s.ledger.ScanForGate(ctx, id, func(orders []sale.Order) error {
		live := slices.DeleteFunc(orders, func(o sale.Order) bool { return !o.Status.Live() })
		shoppers := make([]sale.Shopper, len(live))
		for i := range live {
			shoppers[i] = live[i].Shopper
		}
		holds, err := s.gate.HoldsOf(ctx, id, shoppers)
		var suspects []sale.OrderID
		for i, hold := range holds {
			if hold.OrderID == live[i].ID && hold.Generation == live[i].Generation {
				held++
			} else {
				suspects = append(suspects, live[i].ID)
			}
		}
		if len(suspects) == 0 {
			return err
		}
		again, err := s.ledger.Orders(ctx, id, suspects)
		for _, order := range again {
			if order.Status.Live() {
				audit.complain("order %s is %s, but the gate has no hold for it", order.ID, order.Status)
			}
		}
		return err
	})
	return held, err
}

// findStrayHolds complains of holds that the gate had both before and after nothing accounted for them.
func (s *Service) findStrayHolds(ctx context.Context, audit *Audit, id sale.ID) error {
	return s.gate.ScanHolds(ctx, id, func(holds []gate.Hold) error {
		orderIDs := make([]sale.OrderID, len(holds))
		for i, hold := range holds {
			orderIDs[i] = hold.OrderID
		}
		lookups, _ := s.lookUp(ctx, id, orderIDs)
		for i, found := range lookups {
			if err := found.err(); err != nil {
				return err
			}
			if found.queued != nil || found.recorded != nil && found.recorded.Status.Live() || len(audit.Problems) == maxProblems {
				continue
			}
			if stray, err := s.isStray(ctx, id, holds[i]); err != nil {
				return err
			} else if stray {
				audit.complain("the gate holds units for order %s, which is not live", holds[i].OrderID)
			}
		}
		return nil
	})
}

// isStray asks each place in the order in which work passes through them.
func (s *Service) isStray(ctx context.Context, id sale.ID, hold gate.Hold) (bool, error) {
	if queued, err := s.gate.IsQueued(ctx, id, hold); queued || err != nil {
		return false, err
	}
	orders, err := s.ledger.Orders(ctx, id, []sale.OrderID{hold.OrderID})
	if err != nil || len(orders) > 0 && orders[0].Status.Live() {
		return false, err
	}
	if owes, err := s.ledger.OwesRelease(ctx, id, hold.OrderID); owes || err != nil {
		return false, err
	}
	holds, err := s.gate.HoldsOf(ctx, id, []sale.Shopper{hold.Shopper})
	return err == nil && holds[0] == hold, err
}

func orderIDsOf(orders []*sale.Order) []sale.OrderID {
	ids := make([]sale.OrderID, len(orders))
	for i := range orders {
		ids[i] = orders[i].ID
	}
	return ids
}
