//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/dev/crowd"
	"seckill/app/e2e/checker"
	"seckill/app/e2e/harness"
	"seckill/app/platform/webhook"
)

const (
	hotWindow  = time.Second
	drawnStock = 30
	ampleStock = 1_000_000

	maxLatency  = 3 * time.Second
	maxRecovery = 5 * time.Second
	// maxRecording is less than the 3 s after which the replay would hide a consumer that is stuck.
	maxRecording = 2 * time.Second
	maxDrain     = 10 * time.Second
	maxMemory    = 150e6
)

// A run is two API and two worker processes under a simulated crowd, with a proxy in front of each server.
type run struct {
	*harness.Shop
	proxies       harness.Proxies
	apis, workers []*harness.Node
	// hot is a scarce sale of two items with a short payment window. ample never runs out.
	// drawn is a draw with the same window, which starts at about the time of the first fault.
	hot, ample, drawn string
	stock             [2]int64
	webhookSecret     *webhook.Secret
	// keyPrefix is read once, because a fault may need it while MySQL is down.
	keyPrefix string
	stripe    *harness.FakeStripe
	receiver  *harness.Receiver

	journal     *checker.Journal
	checker     checker.Checker
	actors      sync.WaitGroup
	racing      atomic.Bool
	stockChecks atomic.Int64
	// lostCallbacks counts the payments that the service can find only by asking Stripe.
	lostCallbacks atomic.Int64
	// singleFault is true when the schedule has one fault.
	singleFault bool

	mu        sync.Mutex
	exchanges []exchange
	// checkoutURLs are those that shoppers were given.
	checkoutURLs []string
	// downtimes are the times in which an API process was dead or frozen.
	downtimes []downtime
}

type span struct{ from, to time.Time }

func (s span) overlaps(e *exchange) bool {
	return e.sentAt.Before(s.to) && e.sentAt.Add(e.latency).After(s.from)
}

type downtime struct {
	node *harness.Node
	span
}

// A scheduledFault is a fault with its start and its length.
type scheduledFault struct {
	fault
	after, outage time.Duration
}

// An outcome is the result of a run.
type outcome struct {
	checker.Verdict
	// purchases describes the purchases from the first fault to the recovery.
	purchases         string
	recovery, slowest time.Duration
}

// newRun starts the processes and creates the sales. The options can move the shop to other servers first.
func newRun(t *testing.T, program string, options ...func(*harness.Shop)) *run {
	t.Helper()
	r := &run{Shop: harness.NewShop(t), journal: checker.NewJournal(), stock: [2]int64{60, 60}}
	r.proxies = r.UseProxies()
	r.webhookSecret = harness.MustSecret(r.Config.WebhookSecret)
	shared := r.Redis
	t.Cleanup(func() { assert.NoError(t, shared.FlushAll(context.Background()).Err()) })
	for _, option := range options {
		option(r.Shop)
	}
	r.Config.SweepDelay = time.Second
	r.stripe = harness.NewFakeStripe(t, &r.Config)
	r.receiver = harness.NewReceiver(t, &r.Config)
	r.receiver.Handle = r.receiveEvent
	nodes := r.Spawn(program, app.RoleAPI, app.RoleAPI, app.RoleWorker, app.RoleWorker)
	r.apis, r.workers = nodes[:2], nodes[2:]
	r.checker = checker.Checker{
		Journal: r.journal, MySQL: sqlx.NewDb(r.DB, "mysql"), Redis: r.Redis,
		Routes: []checker.Route{checker.ByURL, checker.ByExchange},
	}
	r.keyPrefix = "seckill:" + r.Installation()
	r.Subscribe(subscriberQueue, "#", amqp.Table{amqp.QueueTypeArg: amqp.QueueTypeQuorum})

	r.hot = r.NewSale(0, fields{
		"max_quantity": 2, "payment_window_seconds": hotWindow.Seconds(),
		"items": []fields{harness.Item("0", 60), harness.Item("1", 60)},
	})
	r.ample = r.NewSale(ampleStock)
	r.drawn = r.NewDraw(drawnStock, fields{"max_quantity": 2, "payment_window_seconds": hotWindow.Seconds()})
	r.journal.RecordStock(checker.Item{SaleID: r.drawn, SKU: "42"}, drawnStock)
	r.journal.RecordStock(checker.Item{SaleID: r.hot, SKU: "0"}, 60)
	r.journal.RecordStock(checker.Item{SaleID: r.hot, SKU: "1"}, 60)
	r.journal.RecordStock(checker.Item{SaleID: r.ample, SKU: "42"}, ampleStock)
	return r
}

// preload gives the ample sale live orders, so that rebuilding it takes its real time.
func (r *run) preload(orders int) {
	target := mustTarget(r.T, r.apis[0].URL)
	requests := make([][]byte, orders)
	for i := range requests {
		requests[i] = target.Request(http.MethodPost, "/v1/sales/"+r.ample+"/orders",
			r.Token(fmt.Sprint("early", i)), "{}")
	}
	tally, err := crowd.Send(r.T.Context(), target, 256, requests)
	require.NoError(r.T, err)
	require.Equal(r.T, map[string]int{"202": orders}, tally.Counts())
	harness.Eventually(r.T, "they are recorded", func() bool {
		return r.Count("SELECT used FROM items WHERE sale_id = 2") == orders
	})
}

// execute injects the faults under load, waits for selling to resume, stops the crowd and checks the promises.
func (r *run) execute(seed uint64, timeout time.Duration, schedule ...scheduledFault) outcome {
	r.singleFault = len(schedule) == 1
	stopCrowd := sync.OnceFunc(r.startCrowd(seed))
	defer stopCrowd()
	harness.Eventually(r.T, "the crowd is shopping", func() bool {
		r.mu.Lock()
		checkouts := len(r.checkoutURLs)
		r.mu.Unlock()
		return checkouts > 3 && len(r.exchangesDuring(span{to: time.Now()}, "buy")) > 300 &&
			len(r.exchangesDuring(span{to: time.Now()}, "join")) > 60
	})
	r.PatchSale(r.drawn, fields{"starts_at": harness.InFuture(time.Duration(seed%5) * 200 * time.Millisecond)}).OK()

	faultSpan := span{from: time.Now()}
	var targets [targetCount]sync.Mutex
	var injections sync.WaitGroup
	for _, scheduled := range schedule {
		injections.Go(func() {
			time.Sleep(scheduled.after)
			for part := range targets {
				if scheduled.target&(1<<part) != 0 {
					targets[part].Lock()
					defer targets[part].Unlock()
				}
			}
			// It is a subtest, because a fault may fail the test from this goroutine.
			r.T.Run(scheduled.name, func(t *testing.T) { scheduled.inject(injector{r, t}, scheduled.outage) })
		})
	}
	injections.Wait()
	faultSpan.to = time.Now()

	var o outcome
	harness.Eventually(r.T, "both API processes sell again", func() (resumed bool) {
		o.recovery, resumed = r.resumedAfter(faultSpan.to)
		return resumed
	})
	faultSpan.to = faultSpan.to.Add(o.recovery)
	// The crowd goes on for a while, so that a unit that the recovery counts twice does get sold twice.
	harness.Eventually(r.T, "the crowd is shopping again", func() bool {
		return len(r.exchangesDuring(span{faultSpan.to, time.Now()}, "buy")) > 300
	})
	harness.Eventually(r.T, "the draw has begun", func() bool {
		return r.Count("SELECT COUNT(*) FROM orders WHERE sale_id = 3") > 0
	})
	stopCrowd()

	require.NotEmpty(r.T, r.exchangesDuring(faultSpan, "buy", "probe"), "the fault did not happen under load")
	require.Positive(r.T, r.stockChecks.Load())
	o.purchases = describePurchases(r.exchangesDuring(faultSpan, "buy", "probe"))
	o.Verdict = r.verdictWhenQuiet(timeout)
	if len(o.Broken) == 0 {
		r.requireSessionsClosed()
	}
	o.slowest = r.checkResponses(mayReject(schedule))
	return o
}

// verdictWhenQuiet gives work in flight time to finish. A violation that outlasts the wait is real.
func (r *run) verdictWhenQuiet(timeout time.Duration) checker.Verdict {
	for deadline := time.Now().Add(timeout); ; time.Sleep(200 * time.Millisecond) {
		late := time.Now().After(deadline)
		r.skipGrace(r.T.Context())
		if !late && r.Count("SELECT COUNT(*) FROM orders WHERE sale_id <> 2 AND status = 'unpaid'") > 0 {
			continue
		}
		r.updateJournal()
		verdict, err := r.checker.Check(r.T.Context())
		if err == nil && len(verdict.Broken) == 0 || late {
			require.NoError(r.T, err)
			return verdict
		}
	}
}

// exchangesDuring returns the exchanges of these purposes that overlap a span.
func (r *run) exchangesDuring(during span, purposes ...string) (found []exchange) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.exchanges {
		if e := &r.exchanges[i]; during.overlaps(e) && slices.Contains(purposes, e.purpose) {
			found = append(found, *e)
		}
	}
	return found
}

// resumedAfter says how long after a time the slower API process accepted an order that was sent after it.
func (r *run) resumedAfter(recoveredAt time.Time) (time.Duration, bool) {
	first := map[int]time.Duration{}
	for _, e := range r.exchangesDuring(span{recoveredAt, time.Now()}, "probe") {
		if _, done := first[e.api]; !done && e.status == http.StatusAccepted && e.sentAt.After(recoveredAt) {
			first[e.api] = e.sentAt.Add(e.latency).Sub(recoveredAt)
		}
	}
	return max(first[0], first[1]), len(first) == len(r.apis)
}

// checkResponses checks that running processes responded in time with expected statuses.
// It returns the longest latency.
func (r *run) checkResponses(mayBe404 bool) (slowest time.Duration) {
	problems := map[string]int{}
	for i := range r.exchanges {
		e := &r.exchanges[i]
		if slices.ContainsFunc(r.downtimes, func(a downtime) bool { return a.node == r.apis[e.api] && a.overlaps(e) }) {
			continue
		}
		slowest = max(slowest, e.latency)
		// A connection that was idle while its process was down fails at its next use.
		stale := e.status == 0 && slices.ContainsFunc(r.downtimes, func(a downtime) bool {
			return a.node == r.apis[e.api] && span{a.to, a.to.Add(maxLatency)}.overlaps(e)
		})
		expected := e.status/100 == 2 || e.status == 409 || e.status == 503 || e.status == 404 && mayBe404 || stale
		if !expected || e.latency > maxLatency {
			problems[fmt.Sprintf("%s: %d %s after %s", e.purpose, e.status, e.code, e.latency.Truncate(time.Second))]++
		}
	}
	assert.Empty(r.T, problems, "responses that were late or wrong")
	for _, n := range slices.Concat(r.apis, r.workers) {
		checkAliveAndSmall(r.T, n)
	}
	return slowest
}

func checkAliveAndSmall(t *testing.T, n *harness.Node) {
	select {
	case <-n.Process.Exited():
		t.Errorf("the %s at %s has died by itself", n.Process.Name, n.URL)
	default:
		assert.Less(t, n.Process.PeakMemory(), int64(maxMemory))
	}
}

func describePurchases(purchases []exchange) string {
	kinds := map[string]int{}
	for _, e := range purchases {
		switch e.status {
		case 0:
			kinds["no response"]++
		case http.StatusServiceUnavailable:
			kinds["503"]++
		}
	}
	if len(kinds) == 0 {
		return fmt.Sprintf("all %d served as usual", len(purchases))
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		parts = append(parts, fmt.Sprintf("%s to %d", kind, kinds[kind]))
	}
	return fmt.Sprintf("%s of %d", strings.Join(parts, ", "), len(purchases))
}
