//go:build chaos

package e2e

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

// A run is two API and two worker processes under a crowd, with a proxy before each server.
type run struct {
	*shop
	wires
	apis, workers []*node
	// hot is a scarce sale of two items with a short payment window. ample never runs out.
	// drawn is a draw with that window, which starts about when the first fault strikes.
	hot, ample, drawn string
	stock             [2]int64
	webhookSecret     *webhook.Secret
	// keyPrefix is read once, since a fault may need it while MySQL is away.
	keyPrefix string
	stripe    *fakeStripe
	receiver  *receiver

	journal *checker.Journal
	checker checker.Checker
	busy    sync.WaitGroup
	racing  atomic.Bool
	watched atomic.Int64
	// lostCallbacks counts the payments that only asking Stripe can bring to light.
	lostCallbacks atomic.Int64
	// single is true when the schedule has one fault.
	single bool

	mu        sync.Mutex
	exchanges []exchange
	// checkoutURLs are those that shoppers were given.
	checkoutURLs []string
	// absences are the times in which an API process was dead or frozen.
	absences []absence
}

type span struct{ from, to time.Time }

func (s span) overlaps(e *exchange) bool {
	return e.sentAt.Before(s.to) && e.sentAt.Add(e.latency).After(s.from)
}

type absence struct {
	node *node
	span
}

// A blow is a fault at its place in a schedule.
type blow struct {
	fault
	after, outage time.Duration
}

// An outcome is what came of a schedule.
type outcome struct {
	checker.Verdict
	// saw describes the purchases from the first fault to the recovery.
	saw               string
	recovery, slowest time.Duration
}

// newRun lets each move put the shop on other servers before anything starts.
func newRun(t *testing.T, program string, moves ...func(*shop)) *run {
	t.Helper()
	r := &run{shop: newShop(t), journal: checker.NewJournal(), stock: [2]int64{60, 60}}
	r.wires, r.webhookSecret = r.wire(), mustSecret(r.config.WebhookSecret)
	shared := r.redis
	t.Cleanup(func() { assert.NoError(t, shared.FlushAll(context.Background()).Err()) })
	for _, move := range moves {
		move(r.shop)
	}
	r.config.SweepDelay = time.Second
	r.stripe, r.receiver = newFakeStripe(t, &r.config), newReceiver(t, &r.config)
	r.receiver.handle = r.receiveEvent
	nodes := r.spawn(program, app.RoleAPI, app.RoleAPI, app.RoleWorker, app.RoleWorker)
	r.apis, r.workers = nodes[:2], nodes[2:]
	r.checker = checker.Checker{Journal: r.journal, MySQL: sqlx.NewDb(r.db, "mysql"), Redis: r.redis, Routes: []checker.Route{checker.ByURL, checker.ByExchange}}
	r.keyPrefix = "seckill:" + r.installation()
	r.subscribe(subscriberQueue, "#", amqp.Table{amqp.QueueTypeArg: amqp.QueueTypeQuorum})

	r.hot = r.newSale(0, fields{"max_quantity": 2, "payment_window_seconds": hotWindow.Seconds(), "items": []fields{item("0", 60), item("1", 60)}})
	r.ample = r.newSale(ampleStock)
	r.drawn = r.newDraw(drawnStock, fields{"max_quantity": 2, "payment_window_seconds": hotWindow.Seconds()})
	r.journal.Stocked(checker.Item{SaleID: r.drawn, SKU: "42"}, drawnStock)
	r.journal.Stocked(checker.Item{SaleID: r.hot, SKU: "0"}, 60)
	r.journal.Stocked(checker.Item{SaleID: r.hot, SKU: "1"}, 60)
	r.journal.Stocked(checker.Item{SaleID: r.ample, SKU: "42"}, ampleStock)
	return r
}

// preload gives the ample sale live orders, so that rebuilding it takes its real time.
func (r *run) preload(orders int) {
	target := mustTarget(r.t, r.apis[0].url)
	requests := make([][]byte, orders)
	for i := range requests {
		requests[i] = target.Request(http.MethodPost, "/v1/sales/"+r.ample+"/orders", r.token(fmt.Sprint("early", i)), "{}")
	}
	tally, err := crowd.Send(r.t.Context(), target, 256, requests)
	require.NoError(r.t, err)
	require.Equal(r.t, map[string]int{"202": orders}, tally.Counts())
	eventually(r.t, "they are recorded", func() bool { return r.count("SELECT used FROM items WHERE sale_id = 2") == orders })
}

// play strikes the blows under load, waits for selling to resume, sends the crowd home and checks the promises.
func (r *run) play(seed uint64, patience time.Duration, schedule ...blow) outcome {
	r.single = len(schedule) == 1
	stopCrowd := sync.OnceFunc(r.startCrowd(seed))
	defer stopCrowd()
	eventually(r.t, "the crowd is at it", func() bool {
		r.mu.Lock()
		checkouts := len(r.checkoutURLs)
		r.mu.Unlock()
		return checkouts > 3 && len(r.seen(span{to: time.Now()}, "buy")) > 300 && len(r.seen(span{to: time.Now()}, "join")) > 60
	})
	r.patch(r.drawn, fields{"starts_at": inFuture(time.Duration(seed%5) * 200 * time.Millisecond)}).ok()

	trouble := span{from: time.Now()}
	var targets [targetCount]sync.Mutex
	var strikes sync.WaitGroup
	for _, b := range schedule {
		strikes.Go(func() {
			time.Sleep(b.after)
			for part := range targets {
				if b.target&(1<<part) != 0 {
					targets[part].Lock()
					defer targets[part].Unlock()
				}
			}
			// As a subtest, since a fault may fail the test from this goroutine.
			r.t.Run(b.name, func(t *testing.T) { b.strike(striker{r, t}, b.outage) })
		})
	}
	strikes.Wait()
	trouble.to = time.Now()

	var o outcome
	eventually(r.t, "both API processes sell again", func() (resumed bool) {
		o.recovery, resumed = r.resumedAfter(trouble.to)
		return resumed
	})
	trouble.to = trouble.to.Add(o.recovery)
	// The crowd goes on for a little, so that anything sold twice after a recovery is sold.
	eventually(r.t, "the crowd is at it again", func() bool { return len(r.seen(span{trouble.to, time.Now()}, "buy")) > 300 })
	eventually(r.t, "the draw has begun", func() bool { return r.count("SELECT COUNT(*) FROM orders WHERE sale_id = 3") > 0 })
	stopCrowd()

	require.NotEmpty(r.t, r.seen(trouble, "buy", "probe"), "the fault did not strike under load")
	require.Positive(r.t, r.watched.Load())
	o.saw, o.Verdict = describe(r.seen(trouble, "buy", "probe")), r.verdictWhenQuiet(patience)
	if len(o.Broken) == 0 {
		r.requireSessionsClosed()
	}
	o.slowest = r.checkAnswers(mayReject(schedule))
	return o
}

// verdictWhenQuiet gives work in flight time to finish. A breach that stays is real.
func (r *run) verdictWhenQuiet(patience time.Duration) checker.Verdict {
	for deadline := time.Now().Add(patience); ; time.Sleep(200 * time.Millisecond) {
		late := time.Now().After(deadline)
		r.skipGrace(r.t.Context())
		if !late && r.count("SELECT COUNT(*) FROM orders WHERE sale_id <> 2 AND status = 'unpaid'") > 0 {
			continue
		}
		r.gather()
		verdict, err := r.checker.Check(r.t.Context())
		if err == nil && len(verdict.Broken) == 0 || late {
			require.NoError(r.t, err)
			return verdict
		}
	}
}

// seen returns the exchanges of these purposes that overlap a span.
func (r *run) seen(during span, purposes ...string) (found []exchange) {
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
func (r *run) resumedAfter(healed time.Time) (time.Duration, bool) {
	first := map[int]time.Duration{}
	for _, e := range r.seen(span{healed, time.Now()}, "probe") {
		if _, done := first[e.api]; !done && e.status == http.StatusAccepted && e.sentAt.After(healed) {
			first[e.api] = e.sentAt.Add(e.latency).Sub(healed)
		}
	}
	return max(first[0], first[1]), len(first) == len(r.apis)
}

// checkAnswers holds every request to a running process to a quick and sensible answer, and returns the slowest.
func (r *run) checkAnswers(mayMiss bool) (slowest time.Duration) {
	complaints := map[string]int{}
	for i := range r.exchanges {
		e := &r.exchanges[i]
		if slices.ContainsFunc(r.absences, func(a absence) bool { return a.node == r.apis[e.api] && a.overlaps(e) }) {
			continue
		}
		slowest = max(slowest, e.latency)
		// A connection that was idle while its process was away fails at its next use.
		stale := e.status == 0 && slices.ContainsFunc(r.absences, func(a absence) bool {
			return a.node == r.apis[e.api] && span{a.to, a.to.Add(maxLatency)}.overlaps(e)
		})
		expected := e.status/100 == 2 || e.status == 409 || e.status == 503 || e.status == 404 && mayMiss || stale
		if !expected || e.latency > maxLatency {
			complaints[fmt.Sprintf("%s: %d %s after %s", e.purpose, e.status, e.code, e.latency.Truncate(time.Second))]++
		}
	}
	assert.Empty(r.t, complaints, "answers that were late or wrong")
	for _, n := range slices.Concat(r.apis, r.workers) {
		checkAliveAndSmall(r.t, n)
	}
	return slowest
}

func checkAliveAndSmall(t *testing.T, n *node) {
	select {
	case <-n.process.Exited():
		t.Errorf("the %s at %s has died by itself", n.process.Name, n.url)
	default:
		assert.Less(t, n.process.PeakMemory(), int64(maxMemory))
	}
}

func describe(purchases []exchange) string {
	kinds := map[string]int{}
	for _, e := range purchases {
		switch e.status {
		case 0:
			kinds["no answer"]++
		case http.StatusServiceUnavailable:
			kinds["503"]++
		}
	}
	if len(kinds) == 0 {
		return fmt.Sprintf("all %d answered as usual", len(purchases))
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		parts = append(parts, fmt.Sprintf("%s to %d", kind, kinds[kind]))
	}
	return fmt.Sprintf("%s of %d", strings.Join(parts, ", "), len(purchases))
}
