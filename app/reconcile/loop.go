package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"seckill/app/ledger"
	"seckill/app/sale"
	"seckill/app/worker"
)

const (
	loopName     = "reconciler"
	loopInterval = 400 * time.Millisecond
	// maxSellingRebuilds is high because such a rebuild spends most of its time waiting for the broker.
	maxSellingRebuilds = 256
	// maxOtherTasks leaves the connections and the processor to the sales that are selling.
	maxOtherTasks = 2
	// maxUpkeepTime keeps a mass of upkeep from delaying the rebuild of a closed gate. The next pass does the rest.
	maxUpkeepTime = time.Second
)

// Run is the loop that rebuilds each gate that is missing, closed, stale or drifted, and maintains the others.
func (r *Reconciler) Run(ctx context.Context) {
	worker.InEachPhase(ctx, func(ctx context.Context, phase ledger.Phase) {
		maxRebuilds := maxOtherTasks
		if phase == ledger.Selling {
			maxRebuilds = maxSellingRebuilds
		}
		loop := &phaseLoop{
			Reconciler: r,
			phase:      phase,
			rebuilds:   worker.NewSaleTasks(r.env, loopName, maxRebuilds),
			upkeep:     worker.NewSaleTasks(r.env, loopName, maxOtherTasks),
		}
		worker.Every(ctx, r.env, loopName, loopInterval, loop.pass)
		loop.upkeep.Wait()
		loop.rebuilds.Wait()
	})
}

// A phaseLoop reconciles the sales of one phase.
type phaseLoop struct {
	*Reconciler
	phase            ledger.Phase
	rebuilds, upkeep *worker.SaleTasks
	// These have the sales whose counts differed at the last pass, and at this one.
	lastMismatches, mismatches map[sale.ID]mismatch
}

// A mismatch is how far both stores had got when their counts differed.
type mismatch struct{ ledgerActivity, gateActivity, epoch int64 }

func (l *phaseLoop) pass(ctx context.Context) error {
	views, err := l.readViews(ctx)
	began := l.env.Now()
	l.lastMismatches, l.mismatches = l.mismatches, map[sale.ID]mismatch{}

	var healthy []*gateView
	for i := range views {
		view := &views[i]
		if view.stored.Rebuilding() {
			continue
		}
		if view.needsRebuild() || l.hasDrifted(ctx, view) {
			l.rebuilds.Start(ctx, view.stored.ID, func(ctx context.Context) error {
				return ignoreSuperseded(l.rebuild(ctx, view))
			})
		} else {
			healthy = append(healthy, view)
		}
	}
	for _, view := range healthy {
		needed := upkeepOf(view)
		if needed != noUpkeep && l.env.Since(began) < maxUpkeepTime {
			l.upkeep.Start(ctx, view.stored.ID, func(ctx context.Context) error {
				return ignoreSuperseded(l.doUpkeep(ctx, &view.stored, needed))
			})
		}
	}
	worker.PauseAfterGates(ctx, l.env, len(views))
	return err
}

// readViews puts the sales that start first at the front.
func (l *phaseLoop) readViews(ctx context.Context) ([]gateView, error) {
	ctx, cancel := l.env.StepContext(ctx)
	defer cancel()
	sales, err := l.ledger.GatedSales(ctx, l.phase)
	if err != nil {
		return nil, err
	}
	views, err := viewsOf(ctx, l.gate, sales)
	slices.SortFunc(views, func(a, b gateView) int { return a.stored.StartsAt.Compare(b.stored.StartsAt) })
	return views, err
}

// hasDrifted reports whether the stores' counts have differed for two passes, with no work in flight to explain it.
func (l *phaseLoop) hasDrifted(ctx context.Context, view *gateView) bool {
	if !view.needsGate() || view.status.Queued > 0 || !view.countsDiffer() {
		return false
	}
	id := view.stored.ID
	current := mismatch{
		ledgerActivity: view.stored.Activity(), gateActivity: view.status.Activity, epoch: view.stored.Epoch,
	}
	l.mismatches[id] = current
	if l.lastMismatches[id] != current {
		return false
	}
	if !l.isIdle(ctx, view) {
		delete(l.mismatches, id)
		return false
	}
	return true
}

// isIdle reports whether a sale has no pending release, and its gate has not changed since the view.
func (l *phaseLoop) isIdle(ctx context.Context, view *gateView) bool {
	ctx, cancel := l.env.StepContext(ctx)
	defer cancel()
	isPending, err := l.ledger.HasPendingRelease(ctx, view.stored.ID, "")
	if err != nil || isPending {
		return false
	}
	status, err := l.gate.Status(ctx, view.stored.ID)
	return err == nil && status.Activity == view.status.Activity
}

// ignoreSuperseded drops the error that only means that another process did the work first.
func ignoreSuperseded(err error) error {
	if errors.Is(err, ledger.ErrSuperseded) {
		return nil
	}
	return err
}
