package worker

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"seckill/app/checkout"
	"seckill/app/ledger"
	"seckill/app/pause"
	"seckill/app/sale"
)

// maxRebuilds is high because a rebuild spends most of its time waiting for the broker.
const maxRebuilds = 256

// A mismatch is the state of both stores at a pass in which their counts differed.
type mismatch struct{ ledgerActivity, gateActivity, epoch int64 }

// keeper rebuilds the gates that are closed, stale or adrift, and tends the others.
func (w *worker) keeper(ctx context.Context) {
	var rebuilds errgroup.Group
	rebuilds.SetLimit(maxRebuilds)
	defer func() { _ = rebuilds.Wait() }()

	var before map[sale.ID]mismatch
	w.every(ctx, "keeper", 400*time.Millisecond, func(ctx context.Context) error {
		gates, err := w.Checkout.Gates(ctx)
		now := map[sale.ID]mismatch{}
		for _, view := range gates {
			switch {
			case view.Stored.Rebuilding():
			case !view.Stored.Settled && (view.NeedsRebuild() || w.adrift(ctx, &view, before, now)):
				rebuilds.TryGo(func() error {
					if err := w.Checkout.Rebuild(ctx, view); lostNoRace(err) && ctx.Err() == nil {
						w.Log.Warn("a rebuild failed and will be tried again", "error", err)
					}
					return nil
				})
			default:
				if tendErr := w.Checkout.Tend(ctx, &view); lostNoRace(tendErr) {
					err = errors.Join(err, tendErr)
				}
			}
		}
		before = now
		restAfter(ctx, len(gates))
		return err
	})
}

// restAfter keeps the looking at gates to a small share of a core, however many there are.
func restAfter(ctx context.Context, gates int) {
	_ = pause.For(ctx, time.Duration(gates)*3*time.Millisecond)
}

// lostNoRace reports whether err is a failure, and not just another process getting there first.
func lostNoRace(err error) bool { return err != nil && !errors.Is(err, ledger.ErrSuperseded) }

// adrift reports whether the counts have differed for two passes with nothing moving, queued or owed.
func (w *worker) adrift(ctx context.Context, view *checkout.GateView, before, now map[sale.ID]mismatch) bool {
	if view.Status.Queued > 0 || !view.CountsDiffer() {
		return false
	}
	id := view.Stored.ID
	now[id] = mismatch{view.Stored.Activity(), view.Status.Activity, view.Stored.Epoch}
	if before[id] != now[id] {
		return false
	}
	if !w.Checkout.AtRest(ctx, view) {
		delete(now, id)
		return false
	}
	return true
}
