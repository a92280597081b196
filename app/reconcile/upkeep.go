package reconcile

import (
	"context"
	"time"

	"seckill/app/ledger"
	"seckill/app/platform/metrics"
	"seckill/app/sale"
)

// settleAfter keeps the gate of an ended sale for the last of the crowd, and for an operator who extends the sale.
const settleAfter = time.Minute

// An upkeep is what a gate needs, short of a rebuild.
type upkeep int

const (
	noUpkeep upkeep = iota
	// dropGate removes the keys of a sale that is settled, or whose start is far off.
	dropGate
	// undoNarrowing restores the terms after an editor died between narrowing the gate and committing.
	undoNarrowing
	// copyTerms finishes an edit whose editor died between committing and telling the gate.
	copyTerms
	// settle marks a sale as over, so that it needs no gate.
	settle
)

func upkeepOf(view *gateView) upkeep {
	stored, status := &view.stored, &view.status
	switch {
	case stored.Narrowing() && !stored.Settled:
		return noUpkeep // An editor is at work.
	case !view.needsGate():
		return dropGate
	case !stored.NarrowingUntil.IsZero():
		return undoNarrowing
	case status.TermsVersion < stored.TermsVersion:
		return copyTerms
	case status.Queued == 0 && status.Now.After(stored.EndsAt.Add(settleAfter)):
		return settle
	default:
		return noUpkeep
	}
}

func (r *Reconciler) doUpkeep(ctx context.Context, stored *ledger.StoredSale, needed upkeep) error {
	ctx, cancel := r.env.StepContext(ctx)
	defer cancel()
	switch needed {
	case dropGate:
		return r.dropGate(ctx, stored, ledger.SkipBusy)
	case undoNarrowing:
		r.env.Metrics.CountBackstop(metrics.BackstopTerms, 1)
		return r.UndoNarrowing(ctx, stored.ID, stored.TermsVersion, ledger.SkipBusy)
	case copyTerms:
		r.env.Metrics.CountBackstop(metrics.BackstopTerms, 1)
		return r.gate.SetTerms(ctx, &stored.Sale)
	case settle:
		return r.ledger.Settle(ctx, stored, ledger.SkipBusy)
	default:
		return nil
	}
}

// UndoNarrowing gives the gate the ledger's terms again, after an edit has failed halfway. It raises the sale's
// version first, so that a slow editor cannot commit its cut after the gate has widened again.
func (r *Reconciler) UndoNarrowing(ctx context.Context, id sale.ID, version int64, onBusy ledger.OnBusy) error {
	unchanged, err := r.ledger.UpdateSale(ctx, id, version, ledger.Unchanged, nil, onBusy)
	if err != nil {
		return err
	}
	return r.gate.SetTerms(ctx, &unchanged)
}

// LoadOrDropGate deals with a closed gate at once, without waiting for the loop.
func (r *Reconciler) LoadOrDropGate(ctx context.Context, id sale.ID) error {
	stored, err := r.ledger.ExistingSale(ctx, id)
	if err != nil {
		return err
	}
	if stored.NeedsGate(stored.Now) || stored.Rebuilding() {
		return r.EnsureGate(ctx, id)
	}
	return r.dropGate(ctx, stored, ledger.Wait)
}

func (r *Reconciler) dropGate(ctx context.Context, stored *ledger.StoredSale, onBusy ledger.OnBusy) error {
	dropped, err := r.gate.Drop(ctx, &stored.Sale, stored.Epoch)
	if err != nil {
		return err
	}
	if !dropped {
		// A sale that has just been postponed may have queued orders. Once one is recorded, it needs its gate again.
		return r.gate.SetTerms(ctx, &stored.Sale)
	}
	return r.ledger.MarkGateDropped(ctx, stored, onBusy)
}
