package checkout

import (
	"context"
	"errors"
	"slices"
	"time"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/metrics"
	"seckill/app/sale"
)

// Record stores any number of a sale's queued orders in the ledger, and returns how many were new.
func (s *Service) Record(ctx context.Context, id sale.ID, queued []*sale.Order) (added int, err error) {
	for chunk := range slices.Chunk(queued, ledger.MaxBatch) {
		step, cancel := context.WithTimeout(ctx, stepTimeout)
		_, count, err := s.record(step, id, chunk)
		cancel()
		if err != nil {
			return added, err
		}
		added += count
	}
	return added, nil
}

func (s *Service) record(ctx context.Context, id sale.ID, queued []*sale.Order) (current []*sale.Order, added int, err error) {
	recorded, err := s.ledger.Record(ctx, id, queued)
	if err != nil {
		return nil, 0, err
	}
	s.metrics.BatchSize.WithLabelValues("record").Observe(float64(len(queued)))
	s.metrics.Recorded.Add(float64(recorded.Added))
	s.witness(ctx, id, recorded.Events)

	// The orders are safe now. If the gate misses the rest, the replay will bring them here again.
	if err := s.clearQueued(ctx, id, queued, recorded.Orders); err != nil {
		s.log.Debug("left recorded orders queued", "sale_id", id, "error", err)
	}
	return recorded.Orders, recorded.Added, nil
}

// clearQueued releases the dead first, since the queued entry is the last thing that leads to their holds.
func (s *Service) clearQueued(ctx context.Context, id sale.ID, queued, recorded []*sale.Order) error {
	var dead []sale.Order
	for i, order := range recorded {
		if order.Generation != queued[i].Generation {
			dead = append(dead, *queued[i])
		} else if !order.Status.Live() {
			dead = append(dead, *order)
		}
	}
	if len(dead) > 0 {
		// A closed gate drops all its holds when it is rebuilt.
		if _, err := s.gate.Release(ctx, id, dead); err != nil && !errors.Is(err, gate.ErrClosed) {
			return err
		}
	}
	return s.gate.ClearQueued(ctx, id, queued)
}

// ReplayQueued records the orders that were admitted before a time, by Redis's clock, and are still queued.
func (s *Service) ReplayQueued(ctx context.Context, id sale.ID, before time.Time) error {
	return s.gate.ScanQueued(ctx, id, func(orders []*sale.Order) error {
		stale := slices.DeleteFunc(orders, func(o *sale.Order) bool { return !o.CreatedAt.Before(before) })
		added, err := s.Record(ctx, id, stale)
		s.metrics.Backstop(metrics.BackstopReplay, added)
		return err
	})
}
