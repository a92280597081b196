package e2e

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
	"seckill/app/openapi"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

// lockSales holds the rows of sales from another connection, as a person's open transaction might.
func (s *shop) lockSales(condition string) (unlock func()) {
	s.t.Helper()
	tx, err := s.db.Begin()
	require.NoError(s.t, err)
	_, err = tx.Exec("SET SESSION wait_timeout = 600")
	require.NoError(s.t, err)
	_, err = tx.Exec("UPDATE sales SET paused = paused WHERE " + condition)
	require.NoError(s.t, err)
	unlock = sync.OnceFunc(func() { _ = tx.Rollback() })
	s.t.Cleanup(unlock)
	return unlock
}

func TestLockedSaleCostsAnotherNoOrderEvenIfRedisLosesIt(t *testing.T) {
	s := openShop(t)
	free, locked := s.newSale(3), s.newSale(3)
	overdue := s.await(s.buy("old", locked), sale.Unpaid)
	unlock := s.lockSales("id = 2")
	s.age(overdue, time.Minute)
	waiting := []openapi.Order{s.buy("ann", locked), s.buy("bob", locked)}

	// With the keys gone at once, only the order's message can bring it to MySQL.
	first := s.buy("ann", free)
	s.loseRedis(free)
	s.buyWhenOpen("bob", free)
	s.await(s.buyWhenOpen("cyd", free), sale.Unpaid)
	s.try("dan", free).conflict(sale.CodeSoldOut)
	s.age(s.await(first, sale.Unpaid), time.Minute)
	s.await(first, sale.Expired)

	// The locked sale's orders must still be in the broker.
	s.loseRedis(locked)
	unlock()
	for _, order := range waiting {
		s.await(order, sale.Unpaid)
	}
	s.await(overdue, sale.Expired)
	s.settles(locked, units{available: 1, unpaid: 2})
	s.settles(free, units{available: 1, unpaid: 2})
	assert.Zero(t, s.count("SELECT COUNT(*) FROM orders WHERE status = 'rejected'"))
	assert.Zero(t, s.depth("seckill.parked"))
}

func TestReadsThatHangDelayNoOrderOrPayment(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"checkout_url": "https://shop.example/pay"}`)
	}))
	defer gateway.Close()
	s.config.CheckoutURL = gateway.URL
	w := s.wire()
	s.start(app.RoleAll)
	id := s.newSale(1000)

	for name, c := range map[string]struct{ path, query string }{
		"order lists": {"/v1/orders", "AND id < "},
		"orders":      {"/v1/orders/ORDER", "WHERE sale_id = 9"},
		"sales":       {"/v1/sales/SALE", "WHERE NOT s.deleted AND s.id IN (9"},
		"places":      {"/v1/sales/SALE/line", "SELECT MAX(number) FROM entries"},
	} {
		// Each reader asks again as soon as it is refused, so any connection that comes free is taken.
		release, before := make(chan struct{}), w.mysql.struck.Load()
		w.mysql.apply(&rule{on: c.query, hold: release})
		var readers sync.WaitGroup
		var done atomic.Bool
		for i := range 100 {
			unknown := sale.ID(9000 + i)
			path := strings.NewReplacer("SALE", unknown.String(), "ORDER", string(sale.NewOrderID(unknown, time.Now(), random.Secure))).Replace(c.path)
			readers.Go(func() {
				for !done.Load() {
					s.shopper("reader", http.MethodGet, path, nil)
				}
			})
		}
		eventually(t, "reads of "+name+" hang", func() bool { return w.mysql.struck.Load() >= before+4 })

		paid, cancelled := s.buy(name+" 1", id), s.buy(name+" 2", id)
		s.try(name+" 1", id).order(http.StatusOK)
		s.act(paid, "pay").ok()
		s.report("succeeded", paid, name).ok()
		s.act(cancelled, "cancel").ok()

		done.Store(true)
		w.mysql.heal()
		close(release)
		readers.Wait()
	}
	s.settles(id, units{available: 996, paid: 4})
}

func TestPanicFailsOnlyItsBatchOrPass(t *testing.T) {
	s := openShop(t)
	damaged, sound := s.newSale(1), s.newSale(1)
	order := s.await(s.buy("ann", damaged), sale.Unpaid)
	s.exec("UPDATE orders SET sku = 'of no item'") // which the rules do not expect

	s.act(order, "cancel").unavailable()
	assert.Equal(t, 1, s.api.metric(t, "seckill_panics_total"))
	s.age(order, time.Minute)
	eventually(t, "the sweeper has panicked too", func() bool { return s.api.metric(t, "seckill_panics_total") > 1 })
	s.lapse("bob", sound)

	s.exec("UPDATE orders SET sku = '42'")
	s.await(order, sale.Expired)
	s.settles(damaged, units{available: 1})
}

func TestPayIsRateLimitedApartFromOrdering(t *testing.T) {
	var calls atomic.Int64
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		fmt.Fprint(w, `{"checkout_url": "https://shop.example/pay"}`)
	}))
	defer gateway.Close()
	s := openShop(t, func(c *app.Config) { c.CheckoutURL, c.RateShopper = gateway.URL, 0.001 }) // one token each
	id := s.newSale(2)
	order := s.buy("ann", id)
	assert.Equal(t, map[int]int{200: 1, 429: 19}, together(20, func(int) reply { return s.act(order, "pay") }))
	assert.EqualValues(t, 1, calls.Load())
	s.act(s.buy("bob", id), "pay").ok()
}
