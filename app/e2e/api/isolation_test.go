package api

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// lockSales holds the rows of sales from another connection, as a person's open transaction might.
func lockSales(s *harness.Shop, condition string) (unlock func()) {
	s.T.Helper()
	tx, err := s.DB.Begin()
	require.NoError(s.T, err)
	_, err = tx.Exec("SET SESSION wait_timeout = 600")
	require.NoError(s.T, err)
	_, err = tx.Exec("UPDATE sales SET paused = paused WHERE " + condition)
	require.NoError(s.T, err)
	unlock = sync.OnceFunc(func() { _ = tx.Rollback() })
	s.T.Cleanup(unlock)
	return unlock
}

func TestLockedSaleCostsAnotherNoOrderEvenIfRedisLosesIt(t *testing.T) {
	s := harness.OpenShop(t)
	free, locked := s.NewSale(3), s.NewSale(3)
	overdue := s.AwaitStatus(s.Buy("old", locked), sale.Unpaid)
	unlock := lockSales(s, "id = 2")
	makeOverdue(s, overdue, time.Minute)
	waiting := []openapi.Order{s.Buy("ann", locked), s.Buy("bob", locked)}

	// With the keys gone at once, only the order's message can bring it to MySQL.
	first := s.Buy("ann", free)
	s.DeleteGate(free)
	s.BuyWhenOpen("bob", free)
	s.AwaitStatus(s.BuyWhenOpen("cyd", free), sale.Unpaid)
	s.TryBuy("dan", free).Conflict(sale.CodeSoldOut)
	makeOverdue(s, s.AwaitStatus(first, sale.Unpaid), time.Minute)
	s.AwaitStatus(first, sale.Expired)

	// The locked sale's orders must still be in the broker.
	s.DeleteGate(locked)
	unlock()
	for _, order := range waiting {
		s.AwaitStatus(order, sale.Unpaid)
	}
	s.AwaitStatus(overdue, sale.Expired)
	s.AwaitUnits(locked, units{Available: 1, Unpaid: 2})
	s.AwaitUnits(free, units{Available: 1, Unpaid: 2})
	assert.Zero(t, s.Count("SELECT COUNT(*) FROM orders WHERE status = 'rejected'"))
	assert.Zero(t, s.QueueDepth("seckill.parked"))
}

func TestReadsThatHangDelayNoOrderOrPayment(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"checkout_url": "https://shop.example/pay"}`)
	}))
	defer gateway.Close()
	s.Config.CheckoutURL = gateway.URL
	proxies := s.UseProxies()
	s.Start(app.RoleAll)
	id := s.NewSale(1000)

	for name, c := range map[string]struct{ path, query string }{
		"order lists": {"/v1/orders", "AND id < "},
		"orders":      {"/v1/orders/ORDER", "WHERE sale_id = 9"},
		"sales":       {"/v1/sales/SALE", "WHERE NOT s.deleted AND s.id IN (9"},
		"places":      {"/v1/sales/SALE/line", "SELECT MAX(number) FROM entries"},
	} {
		// Each reader asks again as soon as it is refused, so any connection that comes free is taken.
		release := make(chan struct{})
		before := proxies.MySQL.MatchCount()
		proxies.MySQL.Apply(&harness.Rule{On: c.query, Hold: release})
		var readers sync.WaitGroup
		var done atomic.Bool
		for i := range 100 {
			unknown := sale.ID(9000 + i)
			ids := strings.NewReplacer("SALE", unknown.String(), "ORDER", string(harness.NewOrderID(unknown)))
			path := ids.Replace(c.path)
			readers.Go(func() {
				for !done.Load() {
					s.AsShopper("reader", http.MethodGet, path, nil)
				}
			})
		}
		harness.Eventually(t, "reads of "+name+" hang", func() bool { return proxies.MySQL.MatchCount() >= before+4 })

		paid, cancelled := s.Buy(name+" 1", id), s.Buy(name+" 2", id)
		s.TryBuy(name+" 1", id).Order(http.StatusOK)
		s.OrderAction(paid, "pay").OK()
		s.ReportPayment("succeeded", paid, name).OK()
		s.OrderAction(cancelled, "cancel").OK()

		done.Store(true)
		proxies.MySQL.Restore()
		close(release)
		readers.Wait()
	}
	s.AwaitUnits(id, units{Available: 996, Paid: 4})
}

func TestPanicFailsOnlyItsBatchOrPass(t *testing.T) {
	s := harness.OpenShop(t)
	damaged, sound := s.NewSale(1), s.NewSale(1)
	order := s.AwaitStatus(s.Buy("ann", damaged), sale.Unpaid)
	s.Exec("UPDATE orders SET sku = 'of no item'") // an unknown SKU makes the rules panic

	s.OrderAction(order, "cancel").Unavailable()
	assert.Equal(t, 1, s.API.Metric(t, "seckill_panics_total"))
	makeOverdue(s, order, time.Minute)
	harness.Eventually(t, "the sweeper has panicked too", func() bool {
		return s.API.Metric(t, "seckill_panics_total") > 1
	})
	buyAndExpire(s, "bob", sound)

	s.Exec("UPDATE orders SET sku = '42'")
	s.AwaitStatus(order, sale.Expired)
	s.AwaitUnits(damaged, units{Available: 1})
}

func TestPayIsRateLimitedApartFromOrdering(t *testing.T) {
	var calls atomic.Int64
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		fmt.Fprint(w, `{"checkout_url": "https://shop.example/pay"}`)
	}))
	defer gateway.Close()
	// One token each.
	s := harness.OpenShop(t, func(c *app.Config) { c.CheckoutURL, c.RateShopper = gateway.URL, 0.001 })
	id := s.NewSale(2)
	order := s.Buy("ann", id)
	statuses := harness.Concurrently(20, func(int) harness.Response { return s.OrderAction(order, "pay") })
	assert.Equal(t, map[int]int{200: 1, 429: 19}, statuses)
	assert.EqualValues(t, 1, calls.Load())
	s.OrderAction(s.Buy("bob", id), "pay").OK()
}
