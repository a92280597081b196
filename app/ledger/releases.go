package ledger

import (
	"context"

	"seckill/app/sale"
)

// Owed is a batch of closed orders whose holds the gate may still have.
type Owed struct {
	// Orders have only the fields of a hold.
	Orders   []sale.Order
	eventIDs []int64
}

// SalesOwing returns the sales that owe their gate a release.
func (l *Ledger) SalesOwing(ctx context.Context) ([]sale.ID, error) {
	return selectAll(ctx, l.db, itself[sale.ID], "SELECT DISTINCT sale_id FROM order_events WHERE release_owed = TRUE")
}

// Owed reads a batch of the releases that a sale owes.
func (l *Ledger) Owed(ctx context.Context, id sale.ID) (Owed, error) {
	type row struct {
		EventID int64 `db:"event_id"`
		orderRow
	}
	rows, err := selectAll(ctx, l.db, itself[row], `
		SELECT e.id AS event_id, e.generation, e.status, o.offered, o.id, o.shopper_id, o.shopper_source, o.sku, o.quantity, o.written_off
		FROM order_events e STRAIGHT_JOIN orders o ON o.sale_id = e.sale_id AND o.id = e.order_id
		WHERE e.release_owed = TRUE AND e.sale_id = ? LIMIT ?`, id, MaxBatch)
	var owed Owed
	for i := range rows {
		owed.Orders, owed.eventIDs = append(owed.Orders, rows[i].order()), append(owed.eventIDs, rows[i].EventID)
	}
	return owed, err
}

// MarkReleased notes that the gate has heard of the batch.
func (l *Ledger) MarkReleased(ctx context.Context, owed Owed) error {
	list, args := in(nil, owed.eventIDs)
	_, err := Exec(ctx, l.db, "UPDATE order_events FORCE INDEX (PRIMARY) SET release_owed = FALSE WHERE id IN "+list, args...)
	return err
}

// OwesRelease reports whether a sale owes any release, or with an order id, that order's.
func (l *Ledger) OwesRelease(ctx context.Context, id sale.ID, orderID sale.OrderID) (bool, error) {
	var where conditions
	where.add("release_owed = TRUE AND sale_id = ?", id)
	where.addIf(orderID != "", "order_id = ?", orderID)
	ids, err := selectAll(ctx, l.db, itself[int64], "SELECT id FROM order_events "+where.sql+" LIMIT 1", where.args...)
	return len(ids) > 0, err
}
