package checkout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/metrics"
	"seckill/app/sale"
)

// ErrStray means that an order's sale is not in the ledger, as after MySQL was restored from a backup.
var ErrStray = errors.New("is not in the ledger")

// Record stores any number of queued orders in the ledger, and returns how many were new.
// A stray does not keep the others from being stored.
func (s *Service) Record(ctx context.Context, queued []*sale.Order) (added int, err error) {
	for chunk := range slices.Chunk(queued, ledger.MaxBatch) {
		step, cancel := context.WithTimeout(ctx, stepTimeout)
		_, count, stepErr := s.record(step, chunk)
		cancel()
		if added += count; errors.Is(stepErr, ErrStray) {
			err = stepErr
		} else if stepErr != nil {
			return added, stepErr
		}
	}
	return added, err
}

func (s *Service) record(ctx context.Context, queued []*sale.Order) (current []*sale.Order, added int, err error) {
	recorded, err := s.ledger.Record(ctx, queued)
	if err != nil {
		return nil, 0, err
	}
	s.metrics.BatchSize.WithLabelValues("record").Observe(float64(len(queued)))
	s.metrics.Recorded.Add(float64(recorded.Added))
	s.witness(ctx, recorded.Events)
	if i := slices.Index(recorded.Orders, nil); i >= 0 {
		return nil, recorded.Added, fmt.Errorf("%s %w", queued[i].ID.Sale(), ErrStray)
	}
	// The orders are safe now. If the gate misses the rest, the replay will bring them here again.
	if err := s.clearQueued(ctx, queued, recorded.Orders); err != nil {
		s.log.Debug("left recorded orders queued", "error", err)
	}
	return recorded.Orders, recorded.Added, nil
}

// clearQueued releases the dead first, since the queued entry is the last thing that leads to their holds.
func (s *Service) clearQueued(ctx context.Context, queued, recorded []*sale.Order) error {
	dead := map[sale.ID][]sale.Order{}
	for i, order := range recorded {
		if order.Generation != queued[i].Generation {
			dead[order.ID.Sale()] = append(dead[order.ID.Sale()], *queued[i])
		} else if !order.Status.Live() {
			dead[order.ID.Sale()] = append(dead[order.ID.Sale()], *order)
		}
	}
	for id, orders := range dead {
		// A closed gate drops all its holds when it is rebuilt.
		if _, err := s.gate.Release(ctx, id, orders); err != nil && !errors.Is(err, gate.ErrClosed) {
			return err
		}
	}
	return s.gate.ClearQueued(ctx, queued)
}

// ReplayQueued records the orders that were admitted before a time, by Redis's clock, and are still queued.
func (s *Service) ReplayQueued(ctx context.Context, id sale.ID, before time.Time) error {
	return s.gate.ScanQueued(ctx, id, func(orders []*sale.Order) error {
		added, err := s.Record(ctx, slices.DeleteFunc(orders, func(o *sale.Order) bool { return !o.CreatedAt.Before(before) }))
		s.metrics.Backstop(metrics.BackstopReplay, added)
		return err
	})
}
