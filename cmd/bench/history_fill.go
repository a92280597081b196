package main

import (
	"context"
	"fmt"
	"time"
)

const (
	ordersPerPastSale     = 500
	pastSalesPerStatement = 200
)

// These statements write past sales. Sale 1 is the current one. The table numbers holds 0, 1, 2 and so on.
const (
	// The argument is how many numbers the table has. The statement doubles that.
	insertNumbers = `INSERT INTO numbers (n) SELECT n + %d FROM numbers`

	// The argument is the number of sales.
	insertPastSales = `
		INSERT INTO sales (id, title, description, image_url, currency, visible_at, starts_at, ends_at,
			max_quantity, payment_window_seconds, offer_window_seconds, mode, required_claim, max_lapses,
			paused, test, metadata, draw_seed, settled, gate_kept)
		SELECT n + 2, 'Past', '', '', 'CNY', '2021-01-01', '2021-01-01', '2021-01-01',
			1, 1800, 0, 'race', '', 0,
			FALSE, FALSE, '', '', TRUE, FALSE
		FROM numbers WHERE n < %d`

	insertPastItems = `
		INSERT INTO items (sale_id, sku, position, name, price, stock)
		SELECT id, '42', 0, '', 79900, 500 FROM sales WHERE id > 1`

	// The arguments are the orders of each sale, the first sale's id, and the id after the last.
	insertPastOrders = `
		INSERT INTO orders (sale_id, id, shopper_id, shopper_source, sku, quantity, amount, currency, metadata,
			created_at, expires_at, epoch, status)
		SELECT s.id, CONCAT('ord_', LPAD(s.id * %[1]d + n, 26, '0')), CONCAT('past', LPAD(s.id * %[1]d + n, 12, '0')),
			'jwt', '42', 1, 79900, 'CNY', '', '2021-01-01', '2021-01-01', 1, IF(MOD(n, 10), 'expired', 'paid')
		FROM sales s STRAIGHT_JOIN numbers WHERE s.id >= %[2]d AND s.id < %[3]d AND n < %[1]d`

	insertPastPayments = `
		INSERT INTO payments (provider, id, order_id, received_at, test, amount, currency, refunded, status,
			shipping, provisional, failed_refund)
		SELECT 'shop', id, id, '2021-01-01', FALSE, amount, currency, 0, 'applied', '', FALSE, ''
		FROM orders WHERE sale_id > 1 AND status = 'paid'`

	insertPastEvents = `
		INSERT INTO order_events (sale_id, order_id, type, actor, payment_id, happened_at, version, generation,
			status, expires_at, payments, delivery)
		SELECT sale_id, id, 'order.paid', 'shop', id, '2021-01-01', 2, 1, 'paid', '2021-01-01', '[]', 'delivered'
		FROM orders WHERE sale_id > 1 AND status = 'paid'`
)

// fillHistory writes settled sales straight into the tables.
// One order in ten was paid, and has its payment and its event.
func fillHistory(ctx context.Context, t *trial, orders int) error {
	sales := orders / ordersPerPastSale
	statements := []string{"CREATE TABLE numbers (n INT PRIMARY KEY)", "INSERT INTO numbers (n) VALUES (0)"}
	for count := 1; count < max(sales, ordersPerPastSale); count *= 2 {
		statements = append(statements, fmt.Sprintf(insertNumbers, count))
	}
	statements = append(statements, fmt.Sprintf(insertPastSales, sales), insertPastItems)
	for first := 2; first < 2+sales; first += pastSalesPerStatement {
		end := first + pastSalesPerStatement
		statements = append(statements, fmt.Sprintf(insertPastOrders, ordersPerPastSale, first, end))
	}
	statements = append(statements, insertPastPayments, insertPastEvents)

	for _, statement := range statements {
		if _, err := t.db.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	time.Sleep(settleTime)
	return nil
}
