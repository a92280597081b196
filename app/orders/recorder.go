package orders

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/platform/batch"
	"seckill/app/sale"
)

// errUnknownSale means that an order's sale is not in the ledger, as after MySQL was restored from a backup.
var errUnknownSale = errors.New("is not in the ledger")

// errLedgerFailed marks the failure of a whole batch. Any other error concerns only some sales, and must not fail
// the orders of the others.
var errLedgerFailed = errors.New("record orders")

const maxBusySalesAtOnce = 4

// A Recorder stores queued orders in the ledger. Recording an order again does no harm.
type Recorder struct {
	*deps
	singles *batch.Group[sale.ID, *sale.Order, *sale.Order]
}

func newRecorder(shared *deps) *Recorder {
	r := &Recorder{deps: shared}
	r.singles = batch.New(r.env.Batching("record_on_demand", ledger.MaxBatch, platform.RequestTimeout), r.runSingles)
	return r
}

// Recorded says what became of the orders given to Record. Each is either in Orders or in Skipped.
type Recorded struct {
	// Orders has each stored order as the ledger has it now. It may have been rejected, paid or closed.
	Orders map[sale.OrderID]*sale.Order
	// Added counts the orders that were new to the ledger.
	Added int
	// Skipped were not stored, because of an error or because of ledger.SkipBusy.
	Skipped []*sale.Order
}

func (r *Recorded) merge(other Recorded) {
	if r.Orders == nil {
		r.Orders = other.Orders
	} else {
		maps.Copy(r.Orders, other.Orders)
	}
	r.Added += other.Added
	r.Skipped = append(r.Skipped, other.Skipped...)
}

// Record stores any number of orders, of any sales. Trouble in one sale does not keep out the orders of others,
// so the result is valid even when there is an error.
func (r *Recorder) Record(ctx context.Context, queued []*sale.Order, onBusy ledger.OnBusy) (Recorded, error) {
	var total Recorded
	var errs []error
	for start := 0; start < len(queued); start += ledger.MaxBatch {
		end := min(start+ledger.MaxBatch, len(queued))
		recorded, err := r.storeBatch(ctx, queued[start:end], onBusy)
		total.merge(recorded)
		errs = append(errs, err)

		if errors.Is(err, errLedgerFailed) {
			total.Skipped = append(total.Skipped, queued[end:]...)
			break
		}
	}
	return total, errors.Join(errs...)
}

// RecordOne stores an order that a request cannot go on without, and returns it as the ledger has it.
// Concurrent calls for one sale share a transaction.
func (r *Recorder) RecordOne(ctx context.Context, queued *sale.Order) (*sale.Order, error) {
	return r.singles.Do(ctx, queued.ID.Sale(), queued)
}

func (r *Recorder) runSingles(ctx context.Context, _ sale.ID, queued []*sale.Order) ([]*sale.Order, error) {
	recorded, err := r.Record(ctx, queued, ledger.Wait)
	if err != nil {
		return nil, err
	}
	current := make([]*sale.Order, len(queued))
	for i, order := range queued {
		current[i] = recorded.Orders[order.ID]
	}
	return current, nil
}

// storeBatch stores the orders of all unlocked sales in one transaction. Each locked sale then gets its own.
func (r *Recorder) storeBatch(ctx context.Context, queued []*sale.Order, onBusy ledger.OnBusy) (Recorded, error) {
	ctx, cancel := r.env.StepContext(ctx)
	defer cancel()
	total, err := r.transact(ctx, queued, onBusy)
	switch {
	case errors.Is(err, ledger.ErrBusy):
		return total, nil
	case errors.Is(err, errUnknownSale):
		return total, err
	case err != nil:
		return total, fmt.Errorf("%w: %w", errLedgerFailed, err)
	case len(total.Skipped) == 0:
		return total, nil
	}

	lockedSales := sale.BySale(total.Skipped)
	total.Skipped = nil
	var mu sync.Mutex
	var retries errgroup.Group
	retries.SetLimit(maxBusySalesAtOnce)
	for _, id := range slices.Sorted(maps.Keys(lockedSales)) {
		retries.Go(r.env.Metrics.Guarded("record", func() error {
			recorded, err := r.transact(ctx, lockedSales[id], onBusy)
			mu.Lock()
			defer mu.Unlock()
			total.merge(recorded)
			if errors.Is(err, ledger.ErrBusy) {
				return nil
			}
			return err
		}))
	}
	err = retries.Wait()
	return total, err
}

// transact runs one transaction of the ledger, and then takes the stored orders off the gate's queue.
func (r *Recorder) transact(ctx context.Context, queued []*sale.Order, onBusy ledger.OnBusy) (Recorded, error) {
	result, err := r.ledger.Record(ctx, queued, onBusy)
	if errors.Is(err, sale.ErrNoSuchSale) {
		err = fmt.Errorf("%s %w", queued[0].ID.Sale(), errUnknownSale)
	}
	if err != nil {
		return Recorded{Skipped: slices.Clip(queued)}, err
	}
	r.env.Metrics.BatchSize.WithLabelValues("record").Observe(float64(len(queued)))
	r.env.Metrics.Recorded.Add(float64(result.Added))
	r.observeEvents(ctx, result.Events)

	// The orders are safe. If they stay queued in the gate, the replayer brings them here again.
	if err := r.dequeue(ctx, queued, result.Orders); err != nil {
		r.env.Log.Debug("left recorded orders queued", "error", err)
	}
	return Recorded{Orders: result.Orders, Added: result.Added, Skipped: result.Skipped}, nil
}

// dequeue first releases the holds of the orders that the ledger has rejected or closed. Once an order is off the
// gate's queue, nothing else would release its hold.
func (r *Recorder) dequeue(ctx context.Context, queued []*sale.Order, stored map[sale.OrderID]*sale.Order) error {
	done := make([]*sale.Order, 0, len(queued))
	toRelease := map[sale.ID][]sale.Order{}
	for _, order := range queued {
		current, isStored := stored[order.ID]
		if !isStored {
			continue
		}
		done = append(done, order)
		if current.Generation != order.Generation {
			// The ledger's order has another hold by now, or has not accepted this one.
			id := order.ID.Sale()
			toRelease[id] = append(toRelease[id], *order)
		} else if !current.Status.Live() {
			id := order.ID.Sale()
			toRelease[id] = append(toRelease[id], *current)
		}
	}
	for id, orders := range toRelease {
		// A closed gate needs no release, since its rebuild drops all its holds.
		if _, err := r.gate.Release(ctx, id, orders); err != nil && !errors.Is(err, gate.ErrClosed) {
			return err
		}
	}
	return r.gate.ClearQueued(ctx, done)
}
