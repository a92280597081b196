package orders

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/platform/batch"
	"seckill/app/sale"
	"seckill/app/worker"
)

// A Reviver decides what becomes of an expired order that is paid late. If the gate still has its units, the order
// is revived as paid. Otherwise its payment is due for a refund. Until then the payment is pending.
type Reviver struct {
	*deps
	recorder  *Recorder
	restocker *Restocker
	commands  *commands
	batches   *batch.Group[sale.ID, sale.OrderID, *sale.Order]
}

func newReviver(shared *deps, recorder *Recorder, restocker *Restocker, commands *commands) *Reviver {
	r := &Reviver{deps: shared, recorder: recorder, restocker: restocker, commands: commands}
	r.batches = batch.New(r.env.Batching("revive", gate.MaxBatch, platform.RequestTimeout), r.runBatch)
	return r
}

func isPaidLate(order *sale.Order) bool {
	return slices.ContainsFunc(order.Payments, func(p sale.Payment) bool { return p.Status == sale.PaymentPending })
}

// ReviveIfPaidLate returns the order's new state. If it fails, it returns the old one, and Run tries again.
func (r *Reviver) ReviveIfPaidLate(ctx context.Context, order *sale.Order) *sale.Order {
	if !isPaidLate(order) {
		return order
	}
	current, err := r.batches.Do(ctx, order.ID.Sale(), order.ID)
	if err != nil {
		return order
	}
	return current
}

func (r *Reviver) runBatch(ctx context.Context, id sale.ID, orderIDs []sale.OrderID) ([]*sale.Order, error) {
	current, err := r.revive(ctx, id, orderIDs, ledger.Wait)
	if err != nil {
		return nil, err
	}
	orders := make([]*sale.Order, len(orderIDs))
	for i, orderID := range orderIDs {
		orders[i] = current[orderID]
	}
	return orders, nil
}

// Run is the backstop loop for late payments that were stored while the gate could not be asked.
func (r *Reviver) Run(ctx context.Context) {
	worker.Every(ctx, r.env, "reviver", 500*time.Millisecond, r.reviveAll)
}

func (r *Reviver) reviveAll(ctx context.Context) error {
	queryCtx, cancel := r.env.StepContext(ctx)
	defer cancel()
	orderIDs, err := r.ledger.OrdersPaidLate(queryCtx)

	bySale := map[sale.ID][]sale.OrderID{}
	for _, orderID := range orderIDs {
		bySale[orderID.Sale()] = append(bySale[orderID.Sale()], orderID)
	}
	for _, id := range slices.Sorted(maps.Keys(bySale)) {
		// A sale with a closed gate or a locked row is left to the next pass.
		saleErr := r.reviveSale(ctx, id, bySale[id])
		if !errors.Is(saleErr, gate.ErrClosed) && !errors.Is(saleErr, ledger.ErrBusy) {
			err = errors.Join(err, saleErr)
		}
	}
	return err
}

func (r *Reviver) reviveSale(ctx context.Context, id sale.ID, orderIDs []sale.OrderID) error {
	for chunk := range slices.Chunk(orderIDs, gate.MaxBatch) {
		stepCtx, cancel := r.env.StepContext(ctx)
		_, err := r.revive(stepCtx, id, chunk, ledger.SkipBusy)
		cancel()
		if err != nil {
			return err
		}
	}
	return nil
}

// revive decides those of the orders that still have a pending payment, and returns the new state of them all.
func (r *Reviver) revive(
	ctx context.Context, id sale.ID, orderIDs []sale.OrderID, onBusy ledger.OnBusy,
) (map[sale.OrderID]*sale.Order, error) {
	stored, err := r.ledger.Orders(ctx, id, orderIDs)
	if err != nil {
		return nil, err
	}
	current := ByID(stored)
	late := paidLateAmong(orderIDs, current)
	if len(late) == 0 {
		return current, nil
	}
	decided, err := r.askGate(ctx, id, late)
	if err != nil {
		return nil, err
	}

	// A grant is queued in the gate and recorded like any order, so the replayer is its backstop too.
	recorded, err := r.recorder.Record(ctx, decided.grants, onBusy)
	if err != nil {
		return nil, err
	}
	if len(recorded.Skipped) > 0 {
		return nil, ledger.ErrBusy
	}
	maps.Copy(current, recorded.Orders)

	if len(decided.revivedElsewhere) > 0 {
		revived, err := r.ledger.Orders(ctx, id, decided.revivedElsewhere)
		if err != nil {
			return nil, err
		}
		maps.Copy(current, ByID(revived))
	}
	if len(decided.refusals) > 0 {
		results, err := r.commands.apply(ctx, id, decided.refusals, onBusy)
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			current[result.Order.ID] = result.Order
		}
	}
	return current, nil
}

// paidLateAmong lists each order once, in the order of the ids. The first to ask gets the last unit.
func paidLateAmong(orderIDs []sale.OrderID, stored map[sale.OrderID]*sale.Order) []sale.Order {
	var late []sale.Order
	listed := map[sale.OrderID]bool{}
	for _, orderID := range orderIDs {
		if order := stored[orderID]; order != nil && isPaidLate(order) && !listed[orderID] {
			late = append(late, *order)
			listed[orderID] = true
		}
	}
	return late
}

// revivalDecisions is what the gate said of some orders that were paid late.
type revivalDecisions struct {
	grants   []*sale.Order
	refusals []sale.Command
	// revivedElsewhere have been granted and recorded by another process.
	revivedElsewhere []sale.OrderID
}

func (r *Reviver) askGate(ctx context.Context, id sale.ID, late []sale.Order) (revivalDecisions, error) {
	// Flush the pending releases first, or a stale hold makes the gate refuse. It may be this very order's hold.
	if err := r.restocker.restock(ctx, id); err != nil {
		return revivalDecisions{}, err
	}
	decisions, err := r.gate.AdmitRevivals(ctx, id, late)
	if err != nil {
		return revivalDecisions{}, err
	}

	var decided revivalDecisions
	for i, decision := range decisions {
		order := &late[i]
		holdsAnotherOrder := decision.HeldOrder != "" && decision.HeldOrder != order.ID
		switch {
		case decision.Refusal != nil || holdsAnotherOrder:
			refusal := sale.Command{Action: sale.RefuseRevival, OrderID: order.ID, Generation: order.Generation + 1}
			decided.refusals = append(decided.refusals, refusal)
		case decision.Order != nil:
			decided.grants = append(decided.grants, decision.Order)
		default:
			decided.revivedElsewhere = append(decided.revivedElsewhere, order.ID)
		}
	}
	return decided, nil
}
