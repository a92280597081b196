package checkout

import (
	"context"
	"time"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/metrics"
	"seckill/app/sale"
)

// settleAfter keeps the gate for the tail of the crowd, and for an operator who extends the sale.
const settleAfter = time.Minute

// A GateView is a sale as the ledger had it, and its gate a moment later.
type GateView struct {
	Stored ledger.Stored
	Status gate.Status
}

// NeedsRebuild reports whether the gate is closed, or known to be wrong.
func (v *GateView) NeedsRebuild() bool {
	return !v.Status.Open || v.Stored.Stale || v.Status.Epoch < v.Stored.Epoch
}

func (v *GateView) neverLoaded() bool { return v.Stored.LoadedEpoch == 0 }

// CountsDiffer reports whether the stores disagree on the units used. Work in flight explains that too.
func (v *GateView) CountsDiffer() bool {
	for _, item := range v.Stored.Items {
		if v.Status.Item(item.SKU).Used != item.Used {
			return true
		}
	}
	return false
}

// Gates looks at every sale that has a gate, or should have. With an error it returns those that it could read.
func (s *Service) Gates(ctx context.Context) ([]GateView, error) {
	return s.gatesOf(ctx, s.ledger.GatedSales)
}

func (s *Service) gatesOf(ctx context.Context, read func(context.Context) ([]ledger.Stored, error)) ([]GateView, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	sales, err := read(ctx)
	if err != nil {
		return nil, err
	}
	ids := make([]sale.ID, len(sales))
	for i := range sales {
		ids[i] = sales[i].ID
	}
	statuses, err := s.gate.Statuses(ctx, ids)
	views := make([]GateView, 0, len(statuses))
	for i := range sales {
		if status := statuses[sales[i].ID]; status != nil {
			views = append(views, GateView{sales[i], *status})
		}
	}
	return views, err
}

func (s *Service) view(ctx context.Context, id sale.ID) (GateView, error) {
	ctx, cancel := context.WithTimeout(ctx, AnswerTimeout)
	defer cancel()
	stored, err := s.storedSale(ctx, id)
	if err != nil {
		return GateView{}, err
	}
	view := GateView{Stored: *stored}
	if !stored.Settled {
		view.Status, err = s.gate.Status(ctx, id)
	}
	return view, err
}

// AtRest reports whether the gate is owed nothing, and has not moved since the view.
func (s *Service) AtRest(ctx context.Context, view *GateView) bool {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if owes, err := s.ledger.OwesRelease(ctx, view.Stored.ID, ""); err != nil || owes {
		return false
	}
	status, err := s.gate.Status(ctx, view.Stored.ID)
	return err == nil && status.Activity == view.Status.Activity
}

// Tend does what a gate needs short of a rebuild: it finishes a change whose editor died,
// settles a sale that is over, and drops a settled sale's keys.
func (s *Service) Tend(ctx context.Context, view *GateView) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	stored, status := &view.Stored, &view.Status
	switch {
	case stored.Settled:
		if err := s.gate.Drop(ctx, stored.ID, stored.Epoch); err != nil {
			return err
		}
		return s.ledger.MarkGateDropped(ctx, stored)
	case stored.Narrowing():
		return nil
	case !stored.NarrowingUntil.IsZero():
		// A new version, so that the editor cannot commit after all on a gate that has widened again.
		s.metrics.Backstop(metrics.BackstopTerms, 1)
		_, err := s.commit(ctx, stored.ID, stored.Version, ledger.Unchanged)
		return err
	case status.Version < stored.Version:
		s.metrics.Backstop(metrics.BackstopTerms, 1)
		return s.gate.SetTerms(ctx, &stored.Sale)
	case status.Queued == 0 && status.Now.After(stored.EndsAt.Add(settleAfter)):
		return s.ledger.Settle(ctx, stored)
	default:
		return nil
	}
}
