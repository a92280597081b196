package checkout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/metrics"
	"seckill/app/sale"
)

// ErrStray means that an order's sale is not in the ledger, as after MySQL was restored from a backup.
var ErrStray = errors.New("is not in the ledger")

const maxBusySalesAtOnce = 4

// Record stores any number of queued orders in the ledger, and returns how many were new.
// Trouble in one sale does not keep the orders of others from being stored.
func (s *Service) Record(ctx context.Context, queued []*sale.Order) (added int, err error) {
	for chunk := range slices.Chunk(queued, ledger.MaxBatch) {
		step, cancel := context.WithTimeout(ctx, stepTimeout)
		current, count, stepErr := s.record(step, chunk)
		cancel()
		if added, err = added+count, errors.Join(err, stepErr); current == nil {
			break
		}
	}
	return added, err
}

// record returns the orders as they now stand. With an error, those that were not stored are nil.
func (s *Service) record(ctx context.Context, queued []*sale.Order) (current []*sale.Order, added int, err error) {
	if current, added, err = s.recordFree(ctx, queued); err != nil || !slices.Contains(current, nil) {
		return current, added, err
	}
	missed := map[sale.ID][]int{}
	for i, order := range current {
		if order == nil {
			missed[queued[i].ID.Sale()] = append(missed[queued[i].ID.Sale()], i)
		}
	}
	var alone errgroup.Group
	var more atomic.Int64
	alone.SetLimit(maxBusySalesAtOnce)
	for id, places := range missed {
		alone.Go(func() error {
			orders := make([]*sale.Order, len(places))
			for i, place := range places {
				orders[i] = queued[place]
			}
			stored, count, err := s.recordFree(ctx, orders)
			if more.Add(int64(count)); slices.Contains(stored, nil) {
				return fmt.Errorf("%s %w", id, ErrStray)
			}
			for i, order := range stored {
				current[places[i]] = order
			}
			return err
		})
	}
	err = alone.Wait()
	return current, added + int(more.Load()), err
}

// recordFree is one transaction, which passes over the sales that are busy unless there is only one.
func (s *Service) recordFree(ctx context.Context, queued []*sale.Order) (current []*sale.Order, added int, err error) {
	recorded, err := s.ledger.Record(ctx, queued)
	if err != nil {
		return nil, 0, err
	}
	s.metrics.BatchSize.WithLabelValues("record").Observe(float64(len(queued)))
	s.metrics.Recorded.Add(float64(recorded.Added))
	s.witness(ctx, recorded.Events)
	// The orders are safe now. If the gate misses the rest, the replay will bring them here again.
	if err := s.clearQueued(ctx, queued, recorded.Orders); err != nil {
		s.log.Debug("left recorded orders queued", "error", err)
	}
	return recorded.Orders, recorded.Added, nil
}

// clearQueued releases the dead first, since the queued entry is the last thing that leads to their holds.
func (s *Service) clearQueued(ctx context.Context, queued, recorded []*sale.Order) error {
	stored, dead := make([]*sale.Order, 0, len(queued)), map[sale.ID][]sale.Order{}
	for i, order := range recorded {
		if order == nil {
			continue
		}
		if stored = append(stored, queued[i]); order.Generation != queued[i].Generation {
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
	return s.gate.ClearQueued(ctx, stored)
}

// ReplayQueued records the orders that have been queued for at least the given time. It returns how many gates it looked at.
func (s *Service) ReplayQueued(ctx context.Context, forAtLeast time.Duration) (gates int, err error) {
	looking, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	ids, err := s.ledger.GatedIDs(looking)
	if err != nil {
		return 0, err
	}
	statuses, err := s.gate.Statuses(looking, ids)
	for id, status := range statuses {
		if !status.MayHaveQueuedFor(forAtLeast) {
			continue
		}
		err = errors.Join(err, s.gate.ScanQueued(ctx, id, func(orders []*sale.Order) error {
			added, err := s.Record(ctx, slices.DeleteFunc(orders, func(o *sale.Order) bool { return status.Now.Sub(o.CreatedAt) < forAtLeast }))
			s.metrics.Backstop(metrics.BackstopReplay, added)
			return err
		}))
	}
	return len(ids), err
}
