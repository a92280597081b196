package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/sale"
)

// rebuildPollInterval is how often a caller checks on a rebuild that another process is doing.
const rebuildPollInterval = 20 * time.Millisecond

// EnsureGate returns once a sale that needs a gate has one that is open and current.
func (r *Reconciler) EnsureGate(ctx context.Context, id sale.ID) error {
	return r.rebuildIf(ctx, id, (*gateView).needsRebuild)
}

// Repair rebuilds a sale's gate, whether or not it looks wrong.
func (r *Reconciler) Repair(ctx context.Context, id sale.ID) error {
	ctx, cancel := r.env.LongContext(ctx)
	defer cancel()
	return r.rebuildIf(ctx, id, (*gateView).needsGate)
}

// rebuildIf waits for any rebuild that is under way, and then rebuilds if that is still needed.
func (r *Reconciler) rebuildIf(ctx context.Context, id sale.ID, isNeeded func(*gateView) bool) error {
	for {
		view, err := readView(ctx, r.env, r.ledger, r.gate, id)
		if err != nil || !isNeeded(view) {
			return err
		}
		// A view from during another rebuild shows a closed gate, which may have opened since.
		if !view.stored.Rebuilding() {
			if err := r.rebuild(ctx, view); !errors.Is(err, ledger.ErrSuperseded) {
				return err
			}
		}
		if err := r.env.Sleep(ctx, rebuildPollInterval); err != nil {
			return err
		}
	}
}

// rebuild closes a sale's gate and loads it from the ledger. A first load, a recovery and a repair are all this.
// It returns ledger.ErrSuperseded if another rebuild has begun since the view was read.
func (r *Reconciler) rebuild(ctx context.Context, seen *gateView) error {
	id := seen.stored.ID
	// The gate's epoch is the higher one if MySQL was restored from a backup.
	epoch := max(seen.stored.Epoch, seen.status.Epoch) + 1
	beginCtx, cancel := r.env.StepContext(ctx)
	defer cancel()
	if err := r.ledger.BeginRebuild(beginCtx, &seen.stored, epoch, rebuildLease); err != nil {
		return err
	}
	ctx, releaseLease := r.holdLease(ctx, id, epoch)
	defer releaseLease()

	began := r.env.Now()
	if err := r.reload(ctx, seen, epoch); err != nil {
		return fmt.Errorf("rebuild the gate of %s: %w", id, err)
	}
	if seen.neverLoaded() {
		prepareCtx, cancel := r.env.WithTimeout(ctx, platform.ReadTimeout)
		defer cancel()
		_ = r.PrepareDelayQueues(prepareCtx, &seen.stored.Sale) // If this fails, the first order does it.
		return nil
	}
	r.env.Metrics.Rebuilds.Inc()
	took := r.env.Since(began).Round(time.Millisecond)
	r.env.Log.Warn("rebuilt a gate", "sale_id", id, "epoch", epoch, "took", took)
	return nil
}

// reload first brings every accepted order into the ledger, and then gives the gate the ledger's holds.
func (r *Reconciler) reload(ctx context.Context, seen *gateView, epoch int64) error {
	id := seen.stored.ID
	loader, err := r.gate.BeginLoading(ctx, id, epoch)
	if err != nil {
		return err
	}
	closedAt := r.env.Now()

	record := func(queued []*sale.Order) error {
		_, err := r.recorder.Record(ctx, queued, ledger.Wait)
		return err
	}
	if err := r.gate.ScanQueued(ctx, id, record); err != nil {
		return err
	}
	mayHaveLostOrders := !seen.neverLoaded() && !seen.stored.Upcoming(seen.stored.Now)
	if mayHaveLostOrders {
		if err := r.waitForBroker(ctx, seen, closedAt); err != nil {
			return err
		}
	}

	if err := r.ledger.MarkLoading(ctx, id, epoch); err != nil {
		return err
	}
	addHolds := func(orders []sale.Order) error { return loader.Add(ctx, orders) }
	if err := r.ledger.ScanForGate(ctx, id, addHolds); err != nil {
		return err
	}
	// The terms are read after the gate was closed. Any later edit finds the gate there, and updates it itself.
	current, err := r.ledger.Sale(ctx, id)
	if err != nil {
		return err
	}
	return loader.Open(ctx, &current.Sale)
}
