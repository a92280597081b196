package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"text/tabwriter"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/webhook"
)

// chores times, at each size, the commands and the loops whose work grows with it.
func (b *bench) chores(ctx context.Context) error {
	eventsURL, stop, err := startReceiver()
	if err != nil {
		return err
	}
	defer stop()
	var names []string
	times := map[string]string{}
	for _, size := range b.Chores {
		secret := webhook.GenerateSecret()
		s := &product{env: []string{
			"SECKILL_ROLE=api", "SECKILL_WEBHOOK_SECRET=" + secret, "SECKILL_EVENTS_URL=" + eventsURL, "SECKILL_SIGNING_SECRET=" + webhook.GenerateSecret(),
		}}
		if err := b.withTrial(ctx, s, 2*size, 2*size, func(t *trial) error {
			h := &household{bench: b, trial: t, product: s, size: size, secret: secret, note: func(name string, took time.Duration) {
				if times[name] == "" {
					names = append(names, name)
				}
				times[name] += fmt.Sprintf("\t%.2f", took.Seconds())
			}}
			h.work(ctx)
			return cmp.Or(h.err, s.audit(ctx, t))
		}); err != nil {
			return err
		}
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "Seconds, for N = %v\n", b.Chores)
	for _, name := range names {
		fmt.Fprintln(out, name+times[name])
	}
	return out.Flush()
}

func (h *household) work(ctx context.Context) {
	n, id := h.size, h.product.saleID
	const used, closed, sold = "SELECT SUM(used) FROM items", "SELECT SUM(closed) FROM items", "SELECT SUM(sold) FROM items"

	h.loop(ctx, "a worker's start, which each loop's time includes", used, 0)
	h.call(ctx, h.requests[:n], "202")
	h.loop(ctx, "recorder and replayer: N orders that waited", used, n)
	h.call(ctx, h.requests[n:], "202")
	h.try(func() error {
		_, err := h.stack.Manage(ctx, http.MethodDelete, "queues/"+h.Name+"/seckill.create/contents", "")
		time.Sleep(rest) // until the replayer takes them for lost
		return err
	})
	h.loop(ctx, "replayer: N orders whose messages were lost", used, 2*n)
	h.command(ctx, "2N orders", "audit", id)
	h.command(ctx, "2N orders", "audit", id, "--repair")
	h.command(ctx, "2N orders", "orders", "export", id)

	var orderIDs []string
	h.try(func() error {
		return sqlx.NewDb(h.db, "mysql").SelectContext(ctx, &orderIDs, "SELECT id FROM orders ORDER BY id LIMIT ?", n)
	})
	h.try(func() error {
		_, err := h.db.ExecContext(ctx, "UPDATE orders SET expires_at = expires_at - INTERVAL 1 HOUR ORDER BY id LIMIT ?", n)
		return err
	})
	h.loop(ctx, "sweeper: N orders, while their events go out", closed, n)
	h.command(ctx, "N events", "events", "replay", "--sale", id, "--to", "exchange")
	h.loop(ctx, "announcer: N events", none("order_events WHERE announce_at IS NOT NULL"), 1)
	h.command(ctx, "N events", "events", "replay", "--sale", id)
	h.loop(ctx, "deliverer: N events", none("order_events WHERE delivery = 'pending'"), 1)
	h.loop(ctx, "janitor: 2N tries", none("deliveries"), 1, "SECKILL_DELIVERY_RETENTION=1ms")
	h.command(ctx, "N orders", "sale", "extend", id, "--until", "+2h")

	h.loseRedis(ctx)
	h.pay(ctx, orderIDs)
	h.loop(ctx, "a rebuild, and reviver: N late payments", sold, n)
	h.pay(ctx, orderIDs)
	h.loop(ctx, "refunder: N refunds, each left to the shop", none("payments WHERE refund_at IS NOT NULL"), 1)
	h.command(ctx, "2N payments", "payments", "export")

	h.call(ctx, h.each(n, http.MethodPut, "/v1/sales/"+id+"/line", func(i int) string { return h.token(2*n + i) }, orderBody), "200")
	h.command(ctx, "N in line", "sale", "update", id, "--item", fmt.Sprint("sku=42,stock=", 3*n))
	h.stock = 3 * n
	h.loop(ctx, "offerer: N offers", used, 3*n)

	h.loseRedis(ctx)
	h.try(func() error {
		return sqlx.NewDb(h.db, "mysql").SelectContext(ctx, &orderIDs, "SELECT id FROM orders WHERE offered")
	})
	cancels := make([][]byte, len(orderIDs))
	for i, orderID := range orderIDs {
		cancels[i] = h.target.Request(http.MethodPost, "/v1/admin/orders/"+orderID+"/cancel", h.product.adminKey, "")
	}
	h.call(ctx, cancels[:len(cancels)/10], "200")
	h.loop(ctx, "a rebuild, and restocker: N/10 releases", none("releases"), 1)

	file := filepath.Join(h.stack.Dir, "sales.csv")
	h.try(func() error { return os.WriteFile(file, salesFile(n/10), 0o600) })
	h.command(ctx, "N/10 rows", "sale", "import", file)
	h.command(ctx, "N/100 sales", "sale", "list")
}

func none(rows string) string { return "SELECT NOT EXISTS (SELECT 1 FROM " + rows + ")" }

func salesFile(rows int) []byte {
	file := []byte("title,sku,price,currency,stock,starts_at,ends_at\n")
	for i := range rows {
		file = fmt.Appendf(file, "Drop %d,size %d,19.90,CNY,100,2099-03-01T10:00:00Z,2099-03-01T12:00:00Z\n", i/10, i%10)
	}
	return file
}
