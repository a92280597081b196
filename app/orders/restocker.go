package orders

import (
	"context"
	"errors"
	"slices"
	"time"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/platform/metrics"
	"seckill/app/sale"
	"seckill/app/worker"
)

// A Restocker returns the units of closed orders to the gate. The transaction that closes an order also stores a
// pending release, which is deleted only once the gate has the units back.
type Restocker struct{ *deps }

// Run is the backstop loop for releases that failed, or whose process died after its commit.
func (r *Restocker) Run(ctx context.Context) {
	worker.Every(ctx, r.env, "restocker", 500*time.Millisecond, r.restockAll)
}

func (r *Restocker) restockAll(ctx context.Context) error {
	queryCtx, cancel := r.env.WithTimeout(ctx, worker.QueryTimeout)
	defer cancel()
	ids, err := r.ledger.SalesWithPendingReleases(queryCtx)
	for _, id := range ids {
		// The releases of a closed gate stay pending until it is rebuilt.
		if saleErr := r.restock(ctx, id); !errors.Is(saleErr, gate.ErrClosed) {
			err = errors.Join(err, saleErr)
		}
	}
	return err
}

// restock makes all of a sale's pending releases.
func (r *Restocker) restock(ctx context.Context, id sale.ID) error {
	for {
		hasMore, err := r.restockBatch(ctx, id)
		if err != nil || !hasMore {
			return err
		}
	}
}

func (r *Restocker) restockBatch(ctx context.Context, id sale.ID) (hasMore bool, err error) {
	ctx, cancel := r.env.StepContext(ctx)
	defer cancel()
	pending, err := r.ledger.PendingReleases(ctx, id)
	if err != nil {
		return false, err
	}
	released, err := r.releaseStock(ctx, id, pending)
	r.env.Metrics.CountBackstop(metrics.BackstopRestock, int(released))
	return pending.More, err
}

// releaseStock returns closed orders' units to Redis, and then deletes their pending releases.
// It counts the holds that the gate still had.
func (r *Restocker) releaseStock(ctx context.Context, id sale.ID, pending ledger.Releases) (int64, error) {
	if len(pending.Orders) == 0 {
		return 0, nil
	}
	var released int64
	for chunk := range slices.Chunk(pending.Orders, gate.MaxBatch) {
		count, err := r.gate.Release(ctx, id, chunk)
		released += count
		if err != nil {
			return released, err
		}
	}
	return released, r.ledger.DeleteReleases(ctx, pending)
}
