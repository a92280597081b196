package checkout

import (
	"context"
	"errors"
	"slices"
	"sync"

	"seckill/app/metrics"
	"seckill/app/sale"
	"seckill/broker"
)

// maxSampled bounds the gates whose backlog is sampled. The longest are taken.
const maxSampled = 20

// Vitals reads the state of the installation. The result is shared, and up to a second old.
func (s *Service) Vitals(ctx context.Context) *metrics.Vitals {
	vitals, _ := s.vitals.Get(ctx, struct{}{}) // takeVitals never fails
	return vitals
}

// takeVitals asks the servers side by side, so that one that hangs does not make the others look away too.
func (s *Service) takeVitals(ctx context.Context, _ struct{}) (v metrics.Vitals, _ error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*readTimeout)
	defer cancel()
	var asking sync.WaitGroup
	asking.Go(func() {
		parked, err := s.broker.Backlog(ctx, broker.Parked)
		v.Parked, v.RabbitMQUp = int64(parked), err == nil && s.broker.Connected()
	})
	asking.Go(func() { v.RedisUp = s.gate.PingAll(ctx) == nil })
	asking.Go(func() { s.readBacklog(ctx, &v) })
	v.MySQLUp = s.readArrears(ctx, &v) == nil
	asking.Wait()
	return v, nil
}

func (s *Service) readArrears(ctx context.Context, v *metrics.Vitals) error {
	arrears, err := s.ledger.Arrears(ctx)
	if err != nil {
		return err
	}
	v.Unmatched, v.EventsLate, v.EventsFailed, v.OwedAmounts = arrears.Unmatched, arrears.EventsLate, arrears.EventsFailed, map[string]int64{}
	for _, debt := range arrears.Owed {
		v.Owed, v.OwedAmounts[debt.Currency] = v.Owed+debt.Payments, debt.Amount
	}
	gated, err := s.ledger.GatedIDs(ctx)
	var overdueErr error
	v.Due, v.Overdue, overdueErr = s.ledger.Overdue(ctx, gated)
	return errors.Join(err, overdueErr)
}

// readBacklog leaves its counts at zero if a server is away, which the others report.
func (s *Service) readBacklog(ctx context.Context, v *metrics.Vitals) {
	gates, _ := s.Gates(ctx)
	slices.SortFunc(gates, func(a, b GateView) int { return int(b.Status.Queued - a.Status.Queued) })
	for i := range gates {
		view := &gates[i]
		if !view.Stored.Settled && !view.Status.Open {
			v.GatesClosed++
		}
		if v.Queued += view.Status.Queued; view.Status.Queued > 0 && i < maxSampled {
			since, _ := s.gate.QueuedSince(ctx, view.Stored.ID, view.Status.Now)
			v.BacklogAge = max(v.BacklogAge, view.Status.Now.Sub(since))
		}
	}
}

// Units says where an item's stock is, by the counters of both stores.
type Units struct{ Stock, Available, Queued, Unpaid, Paid, WrittenOff int64 }

// Stocktake reads a sale, and the units of each of its items. Without the gate it knows of no queued ones.
func (s *Service) Stocktake(ctx context.Context, id sale.ID) (*sale.Sale, []Units, error) {
	stored, err := s.storedSale(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	current := &s.withGateCounts(ctx, stored.Clone())[0]
	units := make([]Units, len(stored.Items))
	for i, item := range stored.Items {
		queued := min(max(0, current.Items[i].Used-item.Used), item.Available())
		units[i] = Units{item.Stock, item.Available() - queued, queued, item.Used - item.Sold - item.Lost, item.Sold, item.Lost}
	}
	return current, units, nil
}
