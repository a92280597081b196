package ledger

import (
	"context"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// Money adds up the payments of a sale's orders in one currency. Received is the sum of the four fields after it.
type Money struct {
	Currency string `db:"currency"`
	Received int64  `db:"received"`
	Applied  int64  `db:"applied"`
	Owed     int64  `db:"owed"`
	Pending  int64  `db:"pending"`
	Refunded int64  `db:"refunded"`
}

// Money adds up a sale's payments for each currency, at one instant.
func (l *Ledger) Money(ctx context.Context, id sale.ID) ([]Money, error) {
	// A payment raises its order's version, so orders at version 1 need no lookup.
	return database.Select[Money](ctx, l.db, `
		SELECT p.currency, SUM(p.amount) AS received, SUM(p.refunded) AS refunded,
			SUM(IF(p.status = 'applied', p.amount - p.refunded, 0)) AS applied,
			SUM(IF(p.status = 'refund_due', p.amount - p.refunded, 0)) AS owed,
			SUM(IF(p.status = 'pending', p.amount - p.refunded, 0)) AS pending
		FROM orders o FORCE INDEX (PRIMARY)
		STRAIGHT_JOIN payments p FORCE INDEX (by_order) ON p.order_id = o.id AND p.reuse = ''
		WHERE o.sale_id = ? AND o.version > 1 GROUP BY p.currency ORDER BY p.currency`, id)
}

// A PaymentMismatch is an order that disagrees with its payments.
type PaymentMismatch struct {
	OrderID sale.OrderID `db:"id"`
	Status  sale.Status  `db:"status"`
	// Applied counts its applied payments.
	Applied int `db:"applied"`
}

// PaymentMismatches returns orders that are paid without exactly one applied payment of their amount,
// and orders that have an applied payment but are not paid.
func (l *Ledger) PaymentMismatches(ctx context.Context, id sale.ID, limit int) ([]PaymentMismatch, error) {
	return database.Select[PaymentMismatch](ctx, l.db, `
		SELECT o.id, MIN(o.status) AS status, COUNT(p.number) AS applied
		FROM orders o FORCE INDEX (PRIMARY)
		LEFT JOIN payments p FORCE INDEX (by_order) ON p.order_id = o.id AND p.status = 'applied'
		WHERE o.sale_id = ? AND (o.version > 1 OR o.status = 'paid') GROUP BY o.id
		HAVING COUNT(p.number) <> MIN(o.status = 'paid') OR SUM(p.amount <> o.amount OR p.currency <> o.currency) > 0
		LIMIT ?`, id, limit)
}
