package reconcile

import (
	"context"
	"slices"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/sale"
)

// A gateView is a sale as the ledger had it, and its gate a moment later.
type gateView struct {
	stored ledger.StoredSale
	status gate.Status
}

// needsGate reports whether the sale should have an open gate, by MySQL's clock.
func (v *gateView) needsGate() bool { return v.stored.NeedsGate(v.stored.Now) }

// needsRebuild reports whether a gate that is needed is closed, or is known to be wrong.
func (v *gateView) needsRebuild() bool {
	return v.needsGate() && (!v.status.Open || v.stored.Stale || v.status.Epoch < v.stored.Epoch)
}

func (v *gateView) neverLoaded() bool { return v.stored.LoadedEpoch == 0 }

// countsDiffer reports whether the stores disagree on the units used. Work in flight can cause that too.
func (v *gateView) countsDiffer() bool {
	return slices.ContainsFunc(v.stored.Items, func(item sale.Item) bool {
		return v.status.Item(item.SKU).Used != item.Used
	})
}

// readView leaves the status empty if the sale needs no gate.
func readView(
	ctx context.Context, env platform.Env, from LedgerReader, gates GateReader, id sale.ID,
) (*gateView, error) {
	ctx, cancel := env.WithTimeout(ctx, platform.RequestTimeout)
	defer cancel()
	stored, err := from.ExistingSale(ctx, id)
	if err != nil {
		return nil, err
	}
	view := &gateView{stored: *stored}
	if view.needsGate() {
		view.status, err = gates.Status(ctx, id)
	}
	return view, err
}

// viewsOf reads the gates of many sales. If it returns an error, it also returns the views that it could read.
func viewsOf(ctx context.Context, gates Gate, sales []ledger.StoredSale) ([]gateView, error) {
	statuses, err := gates.Statuses(ctx, ledger.SaleIDs(sales))
	views := make([]gateView, 0, len(statuses))
	for i := range sales {
		if status := statuses[sales[i].ID]; status != nil {
			views = append(views, gateView{stored: sales[i], status: *status})
		}
	}
	return views, err
}
