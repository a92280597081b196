//go:build chaos

package chaos

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/e2e/harness"
)

var seeds = flag.String("seeds", "1-100", "the seed, or the range of seeds, that TestChaosSeeds runs")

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
	t.Logf("%d joins, %d leaves, %d rejoins after leaving and %d after cancelling; "+
		"%d keyed orders, %d replayed; %d restocks",
		o.Joins, o.Leaves, o.RejoinsAfterLeaving, o.RejoinsAfterCancelling, o.Keyed, o.Replays, o.Restocks)
}

// TestChaosFaults injects each fault once at full length, and prints the table of docs/reference/promises.md.
func TestChaosFaults(t *testing.T) {
	table := "| Fault | Purchases until recovery | Slowest response | Recovery | Orders checked " +
		"| Lost | Rejected | Oversold | Stranded |\n" +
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
	fmt.Printf("%d runs, %d faults, %d orders, %d payments, %d refunds, %d revivals, %d events, "+
		"%d joins, %d leaves, %d rejoins, %d offers: "+
		"%d lost, %d rejected, %d oversold, %d stranded; slowest response %.1f s, longest recovery %.1f s\n",
		runs, faultCount, total.Orders, total.Payments, total.Refunds, total.Revivals, total.Events,
		total.Joins, total.Leaves, rejoins, total.Offers,
		total.Lost, total.Rejected, total.Oversold, total.Stranded, total.slowest.Seconds(), total.recovery.Seconds())
}
