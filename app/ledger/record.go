package ledger

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// RecordResult is the outcome of a batch of queued orders.
type RecordResult struct {
	// Orders has the current state of each stored order, whether it was new or not.
	Orders map[sale.OrderID]*sale.Order
	// Skipped are the queued orders that were not stored, because their sale was locked or does not exist.
	// Only a batch of several sales skips orders.
	Skipped []*sale.Order
	// Added counts the orders that were new.
	Added  int
	Events []sale.Event
}

// A saleBatch is the part of a batch that belongs to one sale.
type saleBatch struct {
	unitOfWork
	// queued are the orders as they arrived: new orders, duplicates and revivals.
	queued []*sale.Order
	// added are the orders that were not stored before. Each is accepted or rejected.
	added []*sale.Order
}

// Record stores the orders that the gate has admitted. Each is stored once, however often it arrives.
// A queued order may also be a revival: the gate has given an expired order its units again, for a late payment.
//
// The orders may belong to many sales, and normally cost the same few statements as the orders of one.
// A batch of one sale follows onBusy, and returns sale.ErrNoSuchSale if that sale does not exist.
func (l *Ledger) Record(ctx context.Context, queued []*sale.Order, onBusy OnBusy) (RecordResult, error) {
	bySale := sale.BySale(queued)
	var result RecordResult
	err := l.db.Transact(ctx, func(tx *sqlx.Conn) error {
		sales, err := l.lockSales(ctx, tx, slices.Collect(maps.Keys(bySale)), onBusy)
		if err != nil {
			return err
		}
		batches := make([]*saleBatch, len(sales))
		for i := range sales {
			batches[i] = &saleBatch{unitOfWork: unitOfWork{stored: &sales[i]}, queued: bySale[sales[i].ID]}
		}

		if err := addNewOrders(ctx, tx, batches); err != nil {
			return err
		}
		earlyPayments, err := selectEarlyPayments(ctx, tx, batches)
		if err != nil {
			return err
		}
		works := make([]*unitOfWork, len(batches))
		for i, batch := range batches {
			if err := batch.completeNewOrders(ctx, tx, earlyPayments); err != nil {
				return err
			}
			batch.reviveOrders()
			works[i] = &batch.unitOfWork
		}

		result = newRecordResult(queued, batches)
		return saveWork(ctx, tx, works...)
	})
	return result, err
}

// addNewOrders opens each batch's aggregate, and inserts the orders that are not stored yet.
func addNewOrders(ctx context.Context, tx *sqlx.Conn, batches []*saleBatch) error {
	// A revival changes an order that is already stored, so its batch has to read first.
	if !slices.ContainsFunc(batches, (*saleBatch).hasRevival) {
		done, err := tryAddWithoutReading(ctx, tx, batches)
		if done || err != nil {
			return err
		}
	}
	stored, err := selectRelatedOrders(ctx, tx, batches)
	if err != nil {
		return err
	}
	for _, batch := range batches {
		batch.aggregate = batch.stored.newAggregate(stored[batch.stored.ID], nil)
		batch.added = batch.aggregate.AddOrders(batch.queued)
	}
	return insertOrders(ctx, tx, batches)
}

// tryAddWithoutReading is the usual path. It assumes that every order is new and that no shopper has a live order,
// and lets the table's unique keys check that. If it returns false, it has written nothing.
// INSERT IGNORE would not do: it drops rows silently, and the counters would then be wrong.
func tryAddWithoutReading(ctx context.Context, tx *sqlx.Conn, batches []*saleBatch) (bool, error) {
	for _, batch := range batches {
		batch.aggregate = batch.stored.newAggregate(nil, nil)
		batch.added = batch.aggregate.AddOrders(batch.queued)
		// The rejection may be wrong: a duplicate of a stored order may have been counted against the stock again.
		if slices.ContainsFunc(batch.added, isRejected) {
			return false, nil
		}
	}
	err := insertOrders(ctx, tx, batches)
	if database.IsError(err, database.DuplicateKey) {
		return false, nil
	}
	return err == nil, err
}

// selectRelatedOrders reads the queued orders that are already stored, and the live orders of their shoppers.
func selectRelatedOrders(ctx context.Context, tx *sqlx.Conn, batches []*saleBatch) (map[sale.ID][]sale.Order, error) {
	var (
		saleIDs    []sale.ID
		shopperIDs []string
		conditions []string
		args       []any
	)
	for _, batch := range batches {
		saleIDs = append(saleIDs, batch.stored.ID)
		orderIDs := make([]sale.OrderID, len(batch.queued))
		for i, order := range batch.queued {
			orderIDs[i] = order.ID
			shopperIDs = append(shopperIDs, order.Shopper.ID)
		}
		var list string
		list, args = database.In(append(args, batch.stored.ID), orderIDs)
		conditions = append(conditions, "sale_id = ? AND id IN "+list)
	}
	stored, err := selectOrders(ctx, tx, "FORCE INDEX (PRIMARY) WHERE "+strings.Join(conditions, " OR "), args...)
	if err != nil {
		return nil, err
	}
	live, err := liveOrdersOf(ctx, tx, shopperIDs, saleIDs...)
	if err != nil {
		return nil, err
	}
	bySale := map[sale.ID][]sale.Order{}
	for _, order := range append(stored, live...) {
		id := order.ID.Sale()
		bySale[id] = append(bySale[id], order)
	}
	return bySale, nil
}

// selectEarlyPayments reads the payments that may have arrived before the added orders. Order ids sort by time and
// a batch's ids are close together, so one range of the index covers them. It may include other orders' payments.
func selectEarlyPayments(ctx context.Context, tx *sqlx.Conn, batches []*saleBatch) ([]sale.Payment, error) {
	var first, last sale.OrderID
	for _, batch := range batches {
		for _, order := range batch.added {
			if first == "" || order.ID < first {
				first = order.ID
			}
			last = max(last, order.ID)
		}
	}
	if first == "" {
		return nil, nil
	}
	return selectPayments(ctx, tx,
		"WHERE status IN ('unmatched', 'refunded') AND order_id BETWEEN ? AND ? ORDER BY number", first, last)
}

// completeNewOrders applies what the added orders mean for the gate, the line and the payments.
func (b *saleBatch) completeNewOrders(ctx context.Context, tx *sqlx.Conn, earlyPayments []sale.Payment) error {
	if b.gateHasDrifted() && !b.stored.Deleted {
		if err := markGateStale(ctx, tx, b.stored); err != nil {
			return err
		}
	}
	if err := closeEntriesOfBuyers(ctx, tx, b.aggregate, b.added); err != nil {
		return err
	}
	b.aggregate.MatchEarlyPayments(b.added, earlyPayments)
	b.aggregate.PayFreeOrders(b.added)
	return nil
}

// gateHasDrifted reports whether an added order shows that the gate's counts differ from the ledger's.
func (b *saleBatch) gateHasDrifted() bool {
	for _, order := range b.added {
		fromOlderGate := order.Epoch < b.stored.LoadedEpoch
		switch {
		case !b.stored.HasGate():
			return true // The sale was thought to need no gate.
		case fromOlderGate && !isRejected(order):
			return true // The current gate was loaded without this order.
		case !fromOlderGate && isRejected(order):
			return true // The current gate admitted an order that it should have refused.
		}
	}
	return false
}

// reviveOrders applies the batch's revivals. One that an older gate granted is not trusted, because the current gate
// may have sold the same units.
func (b *saleBatch) reviveOrders() {
	for _, order := range b.queued {
		if order.IsRevival() {
			trusted := order.Epoch >= b.stored.LoadedEpoch
			b.aggregate.Revive(order, trusted)
		}
	}
}

func (b *saleBatch) hasRevival() bool { return slices.ContainsFunc(b.queued, (*sale.Order).IsRevival) }

func isRejected(order *sale.Order) bool { return order.Status == sale.Rejected }

func newRecordResult(queued []*sale.Order, batches []*saleBatch) RecordResult {
	result := RecordResult{Orders: make(map[sale.OrderID]*sale.Order, len(queued))}
	aggregates := make(map[sale.ID]*sale.Aggregate, len(batches))
	for _, batch := range batches {
		aggregates[batch.stored.ID] = batch.aggregate
		result.Added += len(batch.added)
		result.Events = append(result.Events, batch.aggregate.Events...)
	}
	for _, order := range queued {
		if aggregate, locked := aggregates[order.ID.Sale()]; locked {
			result.Orders[order.ID] = aggregate.Order(order.ID)
		} else {
			result.Skipped = append(result.Skipped, order)
		}
	}
	return result
}
