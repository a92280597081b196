//go:build chaos

package chaos

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/e2e/checker"
	"seckill/app/e2e/harness"
)

var seeds = flag.String("seeds", "1-100", "the seed, or the range of seeds, that TestChaosSeeds plays")

// liveOrders is how many extra orders a sale has in the faults that make Redis lose writes.
const liveOrders = 100_000

func assertPromisesKept(t *testing.T, o outcome, schedule ...scheduledFault) {
	t.Helper()
	assert.Empty(t, o.Broken)
	assert.Less(t, o.recovery, maxRecovery)
	assert.Positive(t, o.Payments)
	assert.Positive(t, o.Refunds)
	assert.Positive(t, o.Events)
	assert.Positive(t, o.Offers)
	if !mayReject(schedule) {
		assert.Zero(t, o.Rejected, "orders were accepted and then rejected")
		assert.Zero(t, o.Remade, "keys made a second order after a rebuild")
	}
	t.Logf("%d joins, %d leaves, %d rejoins after leaving and %d after cancelling; %d keyed orders, %d replayed; "+
		"%d restocks",
		o.Joins, o.Leaves, o.RejoinsAfterLeaving, o.RejoinsAfterCancelling, o.Keyed, o.Replays, o.Restocks)
}

// TestChaosFaults injects each fault once at full length, and prints the table of docs/reference/promises.md.
func TestChaosFaults(t *testing.T) {
	table := "| Fault | Purchases until recovery | Slowest response | Recovery | Orders checked | Lost | Rejected " +
		"| Oversold | Stranded |\n" +
		"|---|---|--:|--:|--:|--:|--:|--:|--:|\n"
	for _, f := range allFaults() {
		t.Run(f.name, func(t *testing.T) {
			r := newRun(t, harness.Program(t))
			scheduled := scheduledFault{fault: f, outage: f.fullOutage}
			if f.traits&losesRedisWrites != 0 {
				r.preload(liveOrders)
			}
			o := r.execute(1, harness.Timeout, scheduled)
			assertPromisesKept(t, o, scheduled)
			assert.Zero(t, o.Rejected)
			assert.Positive(t, o.Leaves, "nobody left a line")
			assert.Positive(t, o.RejoinsAfterLeaving+o.RejoinsAfterCancelling, "nobody joined a line again")
			assert.Positive(t, o.Replays, "no keyed purchase was repeated after its order had closed")
			table += fmt.Sprintf("| %s | %s | %.1f s | %.1f s | %d | %d | %d | %d | %d |\n",
				f.name, o.purchases, o.slowest.Seconds(), o.recovery.Seconds(), o.Orders, o.Lost, o.Rejected,
				o.Oversold, o.Stranded)
		})
	}
	fmt.Print(table)
}

// scheduleOf picks two or three faults with short outages, which overlap when their targets differ.
func scheduleOf(seed uint64) (schedule []scheduledFault) {
	dice := rand.New(rand.NewPCG(seed, 0))
	// No order can outlive the loss of both its copies.
	excluded := []trait{losesMessages, losesRedisWrites}[dice.IntN(2)]
	pool := slices.DeleteFunc(allFaults(), func(f fault) bool { return f.traits&excluded != 0 })
	between := func(least, most int) time.Duration {
		return time.Duration(least+dice.IntN(most-least)) * time.Millisecond
	}
	var after time.Duration
	for range 2 + dice.IntN(2) {
		picked := pool[dice.IntN(len(pool))]
		schedule = append(schedule, scheduledFault{fault: picked, after: after, outage: between(200, 1500)})
		after += between(0, 1000)
	}
	return schedule
}

func TestChaosSeeds(t *testing.T) {
	from, to, isRange := strings.Cut(*seeds, "-")
	if !isRange {
		to = from
	}
	first, err := strconv.ParseUint(from, 10, 64)
	require.NoError(t, err)
	last, err := strconv.ParseUint(to, 10, 64)
	require.NoError(t, err)

	var runs, faultCount, rejoins int
	var total outcome
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			schedule := scheduleOf(seed)
			for _, scheduled := range schedule {
				t.Logf("after %s, for %s: %s", scheduled.after, scheduled.outage, scheduled.name)
			}
			o := newRun(t, harness.Program(t)).execute(seed, harness.Timeout, schedule...)
			t.Logf("%s; recovery %s; %d orders, %d rejected", o.purchases, o.recovery.Round(time.Millisecond),
				o.Orders, o.Rejected)
			assertPromisesKept(t, o, schedule...)

			runs++
			faultCount += len(schedule)
			total.Orders += o.Orders
			total.Payments += o.Payments
			total.Lost += o.Lost
			total.Rejected += o.Rejected
			total.Oversold += o.Oversold
			total.Stranded += o.Stranded
			total.Refunds += o.Refunds
			total.Revivals += o.Revivals
			total.Events += o.Events
			total.Joins += o.Joins
			total.Offers += o.Offers
			total.Leaves += o.Leaves
			rejoins += o.RejoinsAfterLeaving + o.RejoinsAfterCancelling
			total.slowest = max(total.slowest, o.slowest)
			total.recovery = max(total.recovery, o.recovery)
		})
	}
	fmt.Printf("%d runs, %d faults, %d orders, %d payments, %d refunds, %d revivals, %d events, %d joins, %d "+
		"leaves, %d rejoins, %d offers: "+
		"%d lost, %d rejected, %d oversold, %d stranded; slowest response %.1f s, longest recovery %.1f s\n",
		runs, faultCount, total.Orders, total.Payments, total.Refunds, total.Revivals, total.Events, total.Joins,
		total.Leaves, rejoins, total.Offers,
		total.Lost, total.Rejected, total.Oversold, total.Stranded, total.slowest.Seconds(), total.recovery.Seconds())
}

// mutant builds seckill with a safeguard edited out of its source, so that the product needs no switch for it.
func mutant(t *testing.T, safeguard string) string {
	path := filepath.Join(t.TempDir(), "mutant")
	require.NoError(t, harness.Build(path, "seckill/cmd/seckill", "-overlay", overlayWithout(t, safeguard)))
	return path
}

// TestChaosMutants shows that the checker can fail: the same fault passes with a safeguard, and breaks a promise
// without.
func TestChaosMutants(t *testing.T) {
	faults := allFaults()
	named := func(name string) fault {
		return faults[slices.IndexFunc(faults, func(f fault) bool { return f.name == name })]
	}
	inflated := fault{
		name: "Redis believes in more stock", target: onRedis, traits: losesRedisWrites | stalls,
		fullOutage: time.Second, inject: injector.inflateStock,
	}
	releasesLost := fault{
		name: "Releases never reach Redis", target: onRedis, fullOutage: time.Second, inject: injector.blockReleases,
	}

	callbacksLost := fault{name: "Stripe's callbacks lost", target: onStripe, inject: injector.awaitLostCallbacks}

	for _, c := range []struct {
		safeguard string
		fault     fault
		breaks    checker.Promise
	}{
		{"the MySQL stock guard", inflated, checker.NeverOversold},
		{"the queued-order replay", named("Queues purged"), checker.NeverLost},
		{"the restock retry", releasesLost, checker.NeverUndersold},
		{"asking Stripe", callbacksLost, checker.MoneyAccounted},
		{"the delivery retry", named("Event receiver failing"), checker.ShopIsTold},
		{"keeping units for the line", named("Worker killed"), checker.LineIsFair},
	} {
		scheduled := scheduledFault{fault: c.fault, outage: c.fault.fullOutage}
		t.Run("with "+c.safeguard, func(t *testing.T) {
			assertPromisesKept(t, newRun(t, harness.Program(t)).execute(1, harness.Timeout, scheduled), scheduled)
		})
		t.Run("without "+c.safeguard, func(t *testing.T) {
			o := newRun(t, mutant(t, c.safeguard)).execute(1, 8*time.Second, scheduled)
			require.Contains(t, o.Broken, c.breaks)
			violations := map[checker.Promise]int64{
				checker.NeverOversold: o.Oversold, checker.NeverLost: int64(o.Lost), checker.NeverUndersold: o.Stranded,
				checker.MoneyAccounted: int64(o.Unstored), checker.ShopIsTold: int64(o.Undelivered),
				checker.LineIsFair: int64(o.PassedOver),
			}[c.breaks]
			require.Positive(t, violations)
			fmt.Printf("without %s: %q is broken %d times\n", c.safeguard, c.breaks, violations)
		})
	}
}

// inflateStock makes Redis sell more units than MySQL has.
func (s injector) inflateStock(outage time.Duration) {
	buyer := s.newActor(0, nil)
	defer buyer.conn.Close()
	for until, tries := time.Now().Add(outage), 0; time.Now().Before(until) || tries < 150; tries++ {
		require.NoError(s.t, s.Redis.HSet(s.t.Context(), s.GateKey(s.hot, "state"), "stock:0", 9999, "stock:1", 9999).
			Err())
		buyer.buy("buy", s.hot, fmt.Sprint("greedy", tries), `{"sku": "0", "quantity": 2}`)
	}
	s.flushRedis(0)
}

// blockReleases keeps the restocks of cancelled orders from reaching Redis.
func (s injector) blockReleases(outage time.Duration) {
	// A late payment also applies its sale's pending releases. So cancel an order in the sale where nobody pays late.
	buyer := s.newActor(0, nil)
	defer buyer.conn.Close()
	order, won := buyer.buy("buy", s.ample, "undecided", "{}")
	require.True(s.t, won)
	harness.Eventually(s.t, "it is no longer queued", func() bool {
		return !s.Redis.HExists(s.t.Context(), s.GateKey(s.ample, "queued"), order.ID+":1").Val()
	})

	s.proxies.Redis.Apply(&harness.Rule{On: s.ScriptHash("recover_stock.lua"), Refuse: true})
	defer s.proxies.Redis.Restore()
	require.True(s.t, buyer.postOrderAction("cancel", buyer.Token(order.Shopper), "/v1/orders/"+order.ID+"/cancel", ""))
	s.proxies.Redis.AwaitMatch(s.t)
	time.Sleep(outage)
}

// awaitLostCallbacks waits until the crowd has lost some of Stripe's callbacks, as it does by chance.
func (s injector) awaitLostCallbacks(_ time.Duration) {
	before := s.lostCallbacks.Load()
	harness.Eventually(s.t, "callbacks have been lost", func() bool { return s.lostCallbacks.Load() >= before+3 })
}
