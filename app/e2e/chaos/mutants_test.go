//go:build chaos

package chaos

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/app/e2e/checker"
	"seckill/app/e2e/harness"
)

// TestChaosMutants shows that the checker can fail.
// The same fault passes with a safeguard, and breaks a promise without it.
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

// mutant builds seckill with a safeguard edited out of its source, so that the product needs no switch for it.
func mutant(t *testing.T, safeguard string) string {
	path := filepath.Join(t.TempDir(), "mutant")
	require.NoError(t, harness.Build(path, "seckill/cmd/seckill", "-overlay", overlayWithout(t, safeguard)))
	return path
}

// inflateStock makes Redis sell more units than MySQL has.
func (s injector) inflateStock(outage time.Duration) {
	buyer := s.newActor(0, nil)
	defer buyer.conn.Close()
	for until, tries := time.Now().Add(outage), 0; time.Now().Before(until) || tries < 150; tries++ {
		require.NoError(s.t,
			s.Redis.HSet(s.t.Context(), s.GateKey(s.hot, "state"), "stock:0", 9999, "stock:1", 9999).Err())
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
