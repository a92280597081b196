package ledger

import (
	"context"
	"slices"
	"time"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// DueOrders returns the first of a sale's unpaid orders that have been due for at least the given time.
func (l *Ledger) DueOrders(
	ctx context.Context, id sale.ID, forAtLeast time.Duration, limit int,
) ([]sale.OrderID, error) {
	return database.Select[sale.OrderID](ctx, l.db, `SELECT id FROM orders FORCE INDEX (by_due_at)
		WHERE sale_id = ? AND due_at <= UTC_TIMESTAMP(3) - INTERVAL ? MICROSECOND ORDER BY due_at LIMIT ?`,
		id, forAtLeast.Microseconds(), limit)
}

// SalesWithDueOrders returns the sales in which an unpaid order has been due for at least the given time.
func (l *Ledger) SalesWithDueOrders(ctx context.Context, forAtLeast time.Duration) ([]sale.ID, error) {
	remaining, err := l.GatedIDs(ctx, AnyPhase)
	if err != nil {
		return nil, err
	}
	var sales []sale.ID
	for len(remaining) > 0 {
		// With the ids written out, each is a range of the index. A subquery would scan every closed order.
		list, args := database.In([]any{forAtLeast.Microseconds()}, remaining)
		page, err := database.Select[sale.ID](ctx, l.db, `SELECT sale_id FROM orders FORCE INDEX (by_due_at)
			WHERE due_at <= UTC_TIMESTAMP(3) - INTERVAL ? MICROSECOND AND sale_id IN `+list+`
			ORDER BY sale_id LIMIT ?`, append(args, MaxBatch)...)
		if err != nil {
			return sales, err
		}
		sales = slices.Compact(append(sales, page...))
		if len(page) < MaxBatch {
			break
		}
		// The page has a row for each order. Skip the rest of its last sale, which may have very many more.
		last := page[len(page)-1]
		remaining = slices.DeleteFunc(remaining, func(id sale.ID) bool { return id <= last })
	}
	return sales, nil
}

// Overdue describes the orders that are due and have not expired.
type Overdue struct {
	Orders  int64
	Longest time.Duration
	// HasMovedDeadline says that a checkout or an extension has moved the deadline of one of them. Its timeout message
	// came at the first deadline, so no message will expire it.
	HasMovedDeadline bool
}

// Overdue looks at up to limit orders, in the sales that have a gate.
func (l *Ledger) Overdue(ctx context.Context, limit int) (Overdue, error) {
	gated, err := l.GatedIDs(ctx, AnyPhase)
	if len(gated) == 0 {
		return Overdue{}, err
	}
	list, args := database.In(nil, gated)
	// The factor of 1000 gives nanoseconds, the unit of time.Duration.
	row := l.db.QueryRowContext(ctx, `
		SELECT COUNT(*),
			COALESCE(1000 * TIMESTAMPDIFF(MICROSECOND, MIN(due_at), UTC_TIMESTAMP(3)), 0),
			COALESCE(MAX(grace_seconds > 0 OR expires_at <= s.extended_until), FALSE)
		FROM (
			SELECT sale_id, due_at, expires_at, grace_seconds FROM orders FORCE INDEX (by_due_at)
			WHERE due_at <= UTC_TIMESTAMP(3) AND sale_id IN `+list+` LIMIT ?
		) due STRAIGHT_JOIN sales s ON s.id = due.sale_id`, append(args, limit)...)
	var overdue Overdue
	err = row.Scan(&overdue.Orders, &overdue.Longest, &overdue.HasMovedDeadline)
	return overdue, err
}

// Extend sets the earliest deadline for a sale's orders, unless a later one is set. It changes only the sale's row.
// Each order gets the new deadline when it is next expired or its checkout starts.
func (l *Ledger) Extend(ctx context.Context, id sale.ID, until time.Time) error {
	return l.updateSaleRow(ctx, "extended_until = IF(extended_until > ?, extended_until, ?) WHERE id = ?",
		until, until, id)
}

// OrdersToExtend returns a batch of a sale's unpaid orders whose deadline is before a time.
// It returns none once another extension has replaced this one.
func (l *Ledger) OrdersToExtend(ctx context.Context, id sale.ID, until time.Time) ([]sale.OrderID, error) {
	return database.Select[sale.OrderID](ctx, l.db, `SELECT id FROM orders FORCE INDEX (by_due_at)
		WHERE sale_id = ? AND due_at < ? AND expires_at < ? AND (SELECT extended_until FROM sales WHERE id = ?) = ?
		ORDER BY due_at LIMIT ?`,
		id, until.Add(sale.SessionGrace), until, id, until, MaxBatch)
}
