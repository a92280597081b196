package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"text/tabwriter"
	"time"

	"seckill/app/platform/webhook"
)

// jobs times the commands and background jobs whose work grows with the number of orders, at each size.
func (b *bench) jobs(ctx context.Context) error {
	eventsURL, stop, err := startEventReceiver()
	if err != nil {
		return err
	}
	defer stop()
	timings := &jobTimings{cells: map[string]string{}}
	for _, size := range b.JobSizes {
		if err := b.timeJobs(ctx, size, eventsURL, timings); err != nil {
			return err
		}
	}

	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "Seconds, for N = %v\n", b.JobSizes)
	for _, name := range timings.names {
		fmt.Fprintln(out, name+timings.cells[name])
	}
	return out.Flush()
}

// jobTimings is a table with a row for each job, and a column for each size.
type jobTimings struct {
	names []string
	cells map[string]string // by name
}

func (j *jobTimings) add(name string, took time.Duration) {
	if j.cells[name] == "" {
		j.names = append(j.names, name)
	}
	j.cells[name] += fmt.Sprintf("\t%.2f", took.Seconds())
}

func (b *bench) timeJobs(ctx context.Context, size int, eventsURL string, timings *jobTimings) error {
	secret := webhook.GenerateSecret()
	s := &seckill{env: []string{
		"SECKILL_ROLE=api",
		"SECKILL_WEBHOOK_SECRET=" + secret,
		"SECKILL_EVENTS_URL=" + eventsURL,
		"SECKILL_SIGNING_SECRET=" + webhook.GenerateSecret(),
	}}
	return b.withTrial(ctx, s, 2*size, 2*size, func(t *trial) error {
		r := &jobRunner{bench: b, trial: t, service: s, n: size, webhookSecret: secret, timings: timings}
		// Each stage works on the orders that the one before has left.
		r.timeRecording(ctx)
		expiredIDs := r.timeExpiry(ctx)
		r.timeEvents(ctx)
		r.timeCommand(ctx, "N orders", "sale", "extend", s.saleID, "--until", "+2h")
		r.timeLatePayments(ctx, expiredIDs)
		r.timeOffers(ctx)
		r.timeRestocking(ctx)
		r.timeImport(ctx)
		if r.err != nil {
			return r.err
		}
		return s.audit(ctx, t)
	})
}

const usedUnits = "SELECT SUM(used) FROM items"

// timeRecording leaves 2N unpaid orders.
func (r *jobRunner) timeRecording(ctx context.Context) {
	r.timeWorker(ctx, "a worker's start, which each job's time includes", usedUnits, 0)
	r.send(ctx, r.trial.requests[:r.n], "202")
	r.timeWorker(ctx, "recorder and replayer: N orders that waited", usedUnits, r.n)

	r.send(ctx, r.trial.requests[r.n:], "202")
	r.step(func() error {
		_, err := r.bench.stack.Manage(ctx, http.MethodDelete, "queues/"+r.trial.Name+"/seckill.create/contents", "")
		time.Sleep(3 * time.Second) // The replayer treats an order as lost only after a delay.
		return err
	})
	r.timeWorker(ctx, "replayer: N orders whose messages were lost", usedUnits, 2*r.n)

	r.timeCommand(ctx, "2N orders", "audit", r.service.saleID)
	r.timeCommand(ctx, "2N orders", "audit", r.service.saleID, "--repair")
	r.timeCommand(ctx, "2N orders", "orders", "export", r.service.saleID)
}

// timeExpiry expires N orders, and returns their ids.
func (r *jobRunner) timeExpiry(ctx context.Context) []string {
	firstN := fmt.Sprint(" ORDER BY id LIMIT ", r.n)
	orderIDs := r.selectIDs(ctx, "SELECT id FROM orders"+firstN)
	r.step(func() error {
		_, err := r.trial.db.ExecContext(ctx, "UPDATE orders SET expires_at = expires_at - INTERVAL 1 HOUR"+firstN)
		return err
	})
	r.timeWorker(ctx, "sweeper: N orders, while their events go out", "SELECT SUM(closed) FROM items", r.n)
	return orderIDs
}

func (r *jobRunner) timeEvents(ctx context.Context) {
	r.timeCommand(ctx, "N events", "events", "replay", "--sale", r.service.saleID, "--to", "exchange")
	r.timeWorker(ctx, "publisher: N events", noRows("order_events WHERE announce_at IS NOT NULL"), 1)
	r.timeCommand(ctx, "N events", "events", "replay", "--sale", r.service.saleID)
	r.timeWorker(ctx, "deliverer: N events", noRows("order_events WHERE delivery = 'pending'"), 1)
	r.timeWorker(ctx, "pruner: 2N tries", noRows("deliveries"), 1, "SECKILL_DELIVERY_RETENTION=1ms")
}

// timeLatePayments pays twice for each expired order. The first payment revives it, and the second is refunded.
func (r *jobRunner) timeLatePayments(ctx context.Context, expiredIDs []string) {
	r.flushRedis(ctx) // With the gate gone, the payments are left to the reviver.
	r.pay(ctx, expiredIDs)
	r.timeWorker(ctx, "a rebuild, and reviver: N late payments", "SELECT SUM(sold) FROM items", r.n)
	r.pay(ctx, expiredIDs)
	r.timeWorker(ctx, "refunder: N refunds, each left to the shop", noRows("payments WHERE refund_at IS NOT NULL"), 1)
	r.timeCommand(ctx, "2N payments", "payments", "export")
}

// timeOffers puts N new shoppers in line, and then adds N units.
func (r *jobRunner) timeOffers(ctx context.Context) {
	saleID := r.service.saleID
	newShopper := func(i int) string { return r.bench.token(2*r.n + i) }
	r.send(ctx, r.trial.buildRequests(r.n, http.MethodPut, "/v1/sales/"+saleID+"/line", newShopper, orderBody), "200")
	r.trial.stock = 3 * r.n
	r.timeCommand(ctx, "N in line", "sale", "update", saleID, "--item", fmt.Sprint("sku=42,stock=", r.trial.stock))
	r.timeWorker(ctx, "offerer: N offers", usedUnits, r.trial.stock)
}

func (r *jobRunner) timeRestocking(ctx context.Context) {
	r.flushRedis(ctx) // With the gate gone, the cancelled orders' units are left to the restocker.
	offerIDs := r.selectIDs(ctx, "SELECT id FROM orders WHERE offered")
	var cancellations [][]byte
	for _, orderID := range offerIDs[:len(offerIDs)/10] {
		path := "/v1/admin/orders/" + orderID + "/cancel"
		cancellations = append(cancellations, r.trial.target.Request(http.MethodPost, path, r.service.adminKey, ""))
	}
	r.send(ctx, cancellations, "200")
	r.timeWorker(ctx, "a rebuild, and restocker: N/10 releases", noRows("releases"), 1)
}

func (r *jobRunner) timeImport(ctx context.Context) {
	const row = "Drop %d,size %d,19.90,CNY,100,2099-03-01T10:00:00Z,2099-03-01T12:00:00Z\n"
	content := []byte("title,sku,price,currency,stock,starts_at,ends_at\n")
	for i := range r.n / 10 {
		content = fmt.Appendf(content, row, i/10, i%10)
	}
	file := filepath.Join(r.bench.stack.Dir, "sales.csv")
	r.step(func() error { return os.WriteFile(file, content, 0o600) })
	r.timeCommand(ctx, "N/10 rows", "sale", "import", file)
	r.timeCommand(ctx, "N/100 sales", "sale", "list")
}
