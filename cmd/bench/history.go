package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/dev/crowd"
	"seckill/app/openapi"
)

const (
	currentOrders = 1000
	callsPerRoute = 15
	idleSeconds   = 5
)

// routes are a method, a path and sometimes a body. Each call fills in SALE and a different ORDER.
var routes = []string{
	"GET /v1/sales",
	"GET /v1/sales?current=true",
	"GET /v1/sales/SALE",
	"GET /v1/shops",
	"GET /v1/most-wanted",
	"GET /v1/feed",
	"GET /v1/following",
	"GET /v1/sales/SALE/like",
	"PUT /v1/check-in",
	"GET /v1/sales/SALE/line",
	"POST /v1/sales/SALE/orders",
	"GET /v1/orders",
	"GET /v1/orders/ORDER",
	"GET /v1/orders/ORDER/history",
	"POST /v1/orders/ORDER/cancel",
	`POST /v1/admin/orders/ORDER/pay {"payment_id":"ORDER"}`,
	`POST /v1/admin/orders/ORDER/refund {"restock":true}`,
	"GET /v1/admin/orders?q=ORDER",
	"GET /v1/admin/orders?q=nobody",
	"GET /v1/admin/sales",
	"GET /v1/admin/sales/SALE/orders",
	`PATCH /v1/admin/sales/SALE {"title":"ORDER"}`,
	"GET /v1/admin/sales/SALE/live",
	"GET /v1/admin/sales/SALE/audit",
	"GET /v1/admin/payments",
	"GET /v1/admin/payments?status=refund_due",
	"GET /v1/admin/payments?from=2020-01-01T00:00:00Z&before=2020-01-02T00:00:00Z",
	"GET /v1/admin/events",
	"GET /v1/admin/events?sale_id=SALE",
	"GET /v1/admin/events?order_id=ORDER",
	"GET /v1/admin/events?delivery=failed",
	"GET /v1/admin/events?since=2999-01-01T00:00:00Z",
	`POST /v1/admin/events/replay {"since":"2999-01-01T00:00:00Z"}`,
	"GET /v1/admin/status",
	"GET /v1/admin/actions",
	"GET /v1/admin/blocks",
	"GET /v1/admin/demand",
}

// A cost is a time, and the rows that MySQL read for any reason in that time.
type cost struct {
	took time.Duration
	rows float64
}

// history times each route, and an idle service, before and after the tables are filled with past sales.
func (b *bench) history(ctx context.Context) error {
	s := &seckill{}
	return b.withTrial(ctx, s, currentOrders, currentOrders, func(t *trial) error {
		if err := b.placeOrders(ctx, t, t.requests); err != nil {
			return err
		}
		before, err := b.measureRoutes(ctx, t, s, 0)
		if err != nil {
			return err
		}
		if err := fillHistory(ctx, t, b.History); err != nil {
			return err
		}
		after, err := b.measureRoutes(ctx, t, s, currentOrders/2)
		if err != nil {
			return err
		}

		out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintf(out, "Second slowest of %d, with %d orders and with %d more\tms\tms\trows read\trows read\n",
			callsPerRoute, currentOrders, b.History)
		for i, name := range slices.Concat(routes, []string{"Idle for a second: processor time of the service"}) {
			fmt.Fprintf(out, "%.60s\t%.1f\t%.1f\t%.0f\t%.0f\n",
				name, millis(before[i].took), millis(after[i].took), before[i].rows, after[i].rows)
		}
		return out.Flush()
	})
}

// measureRoutes returns the cost of each route, followed by the cost of an idle second.
func (b *bench) measureRoutes(ctx context.Context, t *trial, s *seckill, firstShopper int) ([]cost, error) {
	conn := crowd.Conn{Target: t.target}
	defer conn.Close()
	// A shopper who repeats a purchase gets the existing order.
	orderIDs := make([]string, 2*callsPerRoute)
	for i := range orderIDs {
		var order openapi.Order
		if err := json.Unmarshal(conn.Do(t.requests[firstShopper+i]).Body, &order); err != nil {
			return nil, err
		}
		orderIDs[i] = order.ID
	}

	var costs []cost
	for _, route := range routes {
		tally := &crowd.Tally{}
		rowsBefore := rowsRead(ctx, t)
		for i := range callsPerRoute {
			token, orderID := b.token(firstShopper+i), orderIDs[i]
			if strings.Contains(route, "/admin/") {
				// The shoppers' routes cancel the first orders, so the operator works on the others.
				token, orderID = s.adminKey, orderIDs[callsPerRoute+i]
			}
			method, rest, _ := strings.Cut(strings.NewReplacer("SALE", s.saleID, "ORDER", orderID).Replace(route), " ")
			path, body, _ := strings.Cut(rest, " ")
			tally.Add(conn.Do(t.target.Request(method, path, token, body)))
		}
		if tally.Counts()["200"] != callsPerRoute {
			return nil, fmt.Errorf("%s  [%s]", route, tally)
		}
		costs = append(costs, cost{took: secondSlowest(tally), rows: (rowsRead(ctx, t) - rowsBefore) / callsPerRoute})
	}
	return append(costs, measureIdleSecond(ctx, t)), nil
}

func secondSlowest(tally *crowd.Tally) time.Duration {
	calls := float64(tally.Total())
	return tally.Percentile(100 * (calls - 1.5) / calls) // The half keeps rounding from picking a neighbour.
}

func measureIdleSecond(ctx context.Context, t *trial) cost {
	cpuBefore := t.process.CPUTime()
	rowsBefore := rowsRead(ctx, t)
	time.Sleep(idleSeconds * time.Second)
	return cost{
		took: (t.process.CPUTime() - cpuBefore) / idleSeconds,
		rows: (rowsRead(ctx, t) - rowsBefore) / idleSeconds,
	}
}

// rowsRead returns how many rows MySQL has read since it started. If it cannot tell, the table shows NaN.
func rowsRead(ctx context.Context, t *trial) float64 {
	var counters []struct {
		Name  string  `db:"Variable_name"`
		Value float64 `db:"Value"`
	}
	if sqlx.NewDb(t.db, "mysql").SelectContext(ctx, &counters, "SHOW GLOBAL STATUS LIKE 'Handler_read%'") != nil {
		return math.NaN()
	}
	var total float64
	for _, counter := range counters {
		total += counter.Value
	}
	return total
}
