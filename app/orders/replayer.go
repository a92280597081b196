package orders

import (
	"context"
	"errors"
	"slices"
	"time"

	"seckill/app/ledger"
	"seckill/app/platform/metrics"
	"seckill/app/sale"
	"seckill/app/worker"
)

// replayAfter is longer than a dispatch may take, so a healthy order is never replayed.
const replayAfter = 3 * time.Second

// ReplayQueued is the backstop for create messages that are lost or late. This loop records the orders that have
// stayed on a gate's queue.
func (r *Recorder) ReplayQueued(ctx context.Context) {
	worker.InEachPhase(ctx, func(ctx context.Context, phase ledger.Phase) {
		worker.Every(ctx, r.env, "replayer", time.Second, func(ctx context.Context) error {
			return r.replayPhase(ctx, phase)
		})
	})
}

func (r *Recorder) replayPhase(ctx context.Context, phase ledger.Phase) error {
	readCtx, cancel := r.env.StepContext(ctx)
	defer cancel()
	ids, err := r.ledger.GatedIDs(readCtx, phase)
	if err != nil {
		return err
	}
	statuses, err := r.gate.Statuses(readCtx, ids)
	for _, id := range ids {
		if status := statuses[id]; status != nil && status.MayHaveQueuedFor(replayAfter) {
			err = errors.Join(err, r.replaySale(ctx, id, status.Now.Add(-replayAfter)))
		}
	}
	worker.PauseAfterGates(ctx, r.env, len(ids))
	return err
}

// replaySale leaves a sale whose row is locked to the next pass.
func (r *Recorder) replaySale(ctx context.Context, id sale.ID, admittedBy time.Time) error {
	return r.gate.ScanQueued(ctx, id, func(queued []*sale.Order) error {
		old := slices.DeleteFunc(queued, func(o *sale.Order) bool { return o.CreatedAt.After(admittedBy) })
		recorded, err := r.Record(ctx, old, ledger.SkipBusy)
		r.env.Metrics.CountBackstop(metrics.BackstopReplay, recorded.Added)
		if err == nil && len(recorded.Skipped) > 0 {
			return ledger.ErrBusy
		}
		return err
	})
}
