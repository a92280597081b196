package ledger

import (
	"context"
	"time"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// Totals has an item's counters and the sums of its orders' units, so that an audit can compare them.
type Totals struct {
	sale.Item
	Unpaid     int64 `db:"unpaid"`
	Paid       int64 `db:"paid"`
	WrittenOff int64 `db:"written_off"`
	// Overdue is the part of Unpaid that should have expired long ago.
	Overdue int64 `db:"overdue"`
}

// Totals adds up a sale's orders for each item, at one instant.
func (l *Ledger) Totals(ctx context.Context, id sale.ID, overdueAfter time.Duration) ([]Totals, error) {
	return database.Select[Totals](ctx, l.db, `
		SELECT i.sku, i.stock, i.used, i.sold, i.lost, i.waiting,
			COALESCE(unpaid, 0) AS unpaid, COALESCE(paid, 0) AS paid,
			COALESCE(written_off, 0) AS written_off, COALESCE(overdue, 0) AS overdue
		FROM items i LEFT JOIN (
			SELECT sku,
				SUM(IF(status = 'unpaid', quantity, 0)) AS unpaid,
				SUM(IF(status = 'paid', quantity, 0)) AS paid,
				SUM(IF(written_off, quantity, 0)) AS written_off,
				SUM(IF(due_at < UTC_TIMESTAMP(3) - INTERVAL ? MICROSECOND, quantity, 0)) AS overdue
			FROM orders FORCE INDEX (PRIMARY) WHERE sale_id = ? GROUP BY sku
		) o ON o.sku = i.sku
		WHERE i.sale_id = ? ORDER BY i.position`, overdueAfter.Microseconds(), id, id)
}
