package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/dev/crowd"
)

const (
	widthOrders   = 1000
	ordersPerPast = 500
	callsEach     = 15
	idleTime      = 5 * time.Second
)

// widthCalls name a shopper's routes and an operator's. Each call of one is about another order, of another shopper.
var widthCalls = []string{
	"GET /v1/sales", "GET /v1/sales?current=true", "GET /v1/sales/SALE", "GET /v1/shops", "GET /v1/most-wanted", "GET /v1/feed", "GET /v1/following",
	"GET /v1/sales/SALE/like", "PUT /v1/check-in", "GET /v1/sales/SALE/line",
	"POST /v1/sales/SALE/orders", "GET /v1/orders", "GET /v1/orders/ORDER", "GET /v1/orders/ORDER/history", "POST /v1/orders/ORDER/cancel",
	`POST /v1/admin/orders/ORDER/pay {"payment_id":"ORDER"}`, `POST /v1/admin/orders/ORDER/refund {"restock":true}`,
	"GET /v1/admin/orders?q=ORDER", "GET /v1/admin/orders?q=nobody", "GET /v1/admin/sales", "GET /v1/admin/sales/SALE/orders",
	`PATCH /v1/admin/sales/SALE {"title":"ORDER"}`, "GET /v1/admin/sales/SALE/live", "GET /v1/admin/sales/SALE/audit",
	"GET /v1/admin/payments", "GET /v1/admin/payments?status=refund_due", "GET /v1/admin/payments?from=2020-01-01T00:00:00Z&before=2020-01-02T00:00:00Z",
	"GET /v1/admin/events", "GET /v1/admin/events?sale_id=SALE", "GET /v1/admin/events?order_id=ORDER", "GET /v1/admin/events?delivery=failed",
	"GET /v1/admin/events?since=2999-01-01T00:00:00Z", `POST /v1/admin/events/replay {"since":"2999-01-01T00:00:00Z"}`,
	"GET /v1/admin/status", "GET /v1/admin/actions", "GET /v1/admin/blocks", "GET /v1/admin/demand",
}

// A cost is a time, and the rows that MySQL read in it for any reason.
type cost struct {
	took time.Duration
	rows float64
}

// width times each call, and the idle loops, before and after the tables are filled with the history of other sales.
func (b *bench) width(ctx context.Context) error {
	s := &product{}
	return b.withTrial(ctx, s, widthOrders, widthOrders, func(t *trial) error {
		if err := b.sell(ctx, t, t.requests); err != nil {
			return err
		}
		small, err := b.survey(ctx, t, s, 0)
		if err != nil {
			return err
		}
		if err := fillHistory(ctx, t, b.History); err != nil {
			return err
		}
		large, err := b.survey(ctx, t, s, widthOrders/2)
		if err != nil {
			return err
		}
		out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintf(out, "Slowest but one of %d, with %d orders and beside %d more\tms\tms\trows read\trows read\n", callsEach, widthOrders, b.History)
		for i, name := range append(widthCalls, "Idle for a second: processor time of the service") {
			fmt.Fprintf(out, "%.60s\t%.1f\t%.1f\t%.0f\t%.0f\n", name, millis(small[i].took), millis(large[i].took), small[i].rows, large[i].rows)
		}
		return out.Flush()
	})
}

func (b *bench) survey(ctx context.Context, t *trial, s *product, firstShopper int) (costs []cost, err error) {
	conn := crowd.Conn{Target: t.target}
	defer conn.Close()
	orderIDs := make([]string, 2*callsEach)
	for i := range orderIDs {
		_, rest, _ := strings.Cut(string(conn.Do(t.requests[firstShopper+i]).Body), `"id":"`)
		orderIDs[i], _, _ = strings.Cut(rest, `"`)
	}
	for _, call := range widthCalls {
		tally, rowsBefore := &crowd.Tally{}, rowsRead(ctx, t)
		for i := range callsEach {
			token := b.token(firstShopper + i)
			if strings.Contains(call, "/admin/") { // and so on orders that have not been cancelled
				token, i = s.adminKey, i+callsEach
			}
			parts := strings.Split(strings.NewReplacer("SALE", s.saleID, "ORDER", orderIDs[i]).Replace(call)+" ", " ")
			tally.Add(conn.Do(t.target.Request(parts[0], parts[1], token, parts[2])))
		}
		if tally.Counts()[fmt.Sprint(http.StatusOK)] != callsEach {
			return nil, fmt.Errorf("%s  [%s]", call, tally)
		}
		costs = append(costs, cost{tally.Percentile(100 * (callsEach - 1.5) / callsEach), (rowsRead(ctx, t) - rowsBefore) / callsEach})
	}
	cpuBefore, rowsBefore := t.process.CPUTime(), rowsRead(ctx, t)
	time.Sleep(idleTime)
	return append(costs, cost{(t.process.CPUTime() - cpuBefore) / (idleTime / time.Second), (rowsRead(ctx, t) - rowsBefore) / idleTime.Seconds()}), nil
}

func rowsRead(ctx context.Context, t *trial) (total float64) {
	var counters []struct {
		Name  string  `db:"Variable_name"`
		Value float64 `db:"Value"`
	}
	_ = sqlx.NewDb(t.db, "mysql").SelectContext(ctx, &counters, "SHOW GLOBAL STATUS LIKE 'Handler_read%'") // a failure shows as nonsense
	for _, counter := range counters {
		total += counter.Value
	}
	return total
}

// fillHistory writes settled sales straight into the tables. One order in ten was paid, and has its payment and its event.
func fillHistory(ctx context.Context, t *trial, orders int) (err error) {
	exec := func(statement string, args ...any) {
		if err == nil {
			_, err = t.db.ExecContext(ctx, fmt.Sprintf(statement, args...))
		}
	}
	const past = "'2021-01-01'"
	sales := orders / ordersPerPast
	exec("CREATE TABLE numbers (n INT PRIMARY KEY)")
	for n := 0; n < max(sales, ordersPerPast); n = cmp.Or(2*n, 1) {
		exec("INSERT INTO numbers (n) SELECT n + %d FROM (SELECT n FROM numbers UNION SELECT 0) earlier", n)
	}
	exec(`INSERT INTO sales (id, title, description, image_url, currency, visible_at, starts_at, ends_at, max_quantity, payment_window_seconds,
		offer_window_seconds, mode, required_claim, max_lapses, paused, test, metadata, draw_seed, settled, gate_kept)
		SELECT n + 2, 'Past', '', '', 'CNY', %[1]s, %[1]s, %[1]s, 1, 1800, 0, 'race', '', 0, FALSE, FALSE, '', '', TRUE, FALSE FROM numbers WHERE n < %d`, past, sales)
	exec("INSERT INTO items (sale_id, sku, position, name, price, stock) SELECT id, '42', 0, '', 79900, 500 FROM sales WHERE id > 1")
	for first := 2; first < 2+sales; first += 200 {
		exec(`INSERT INTO orders (sale_id, id, shopper_id, shopper_source, sku, quantity, amount, currency, metadata, created_at, expires_at, epoch, status)
			SELECT s.id, CONCAT('ord_', LPAD(s.id * %[1]d + n, 26, '0')), CONCAT('past', LPAD(s.id * %[1]d + n, 12, '0')), 'jwt', '42', 1, 79900, 'CNY', '', %[2]s, %[2]s, 1,
				IF(MOD(n, 10), 'expired', 'paid')
			FROM sales s STRAIGHT_JOIN numbers WHERE s.id >= %d AND s.id < %[3]d + 200 AND n < %[1]d`, ordersPerPast, past, first)
	}
	exec(`INSERT INTO payments (provider, id, order_id, received_at, test, amount, currency, refunded, status, shipping, provisional, failed_refund)
		SELECT 'shop', id, id, %s, FALSE, amount, currency, 0, 'applied', '', FALSE, '' FROM orders WHERE sale_id > 1 AND status = 'paid'`, past)
	exec(`INSERT INTO order_events (sale_id, order_id, type, actor, payment_id, happened_at, version, generation, status, expires_at, payments, delivery)
		SELECT sale_id, id, 'order.paid', 'shop', id, %[1]s, 2, 1, 'paid', %[1]s, '[]', 'delivered' FROM orders WHERE sale_id > 1 AND status = 'paid'`, past)
	time.Sleep(rest)
	return err
}
