package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/gate"
	"seckill/app/openapi"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

func TestEmptyRedisIsRebuiltWithOrdersStillInTheBroker(t *testing.T) {
	s, _ := wiredShop(t)
	id := s.newSale(3)
	paid := s.buy("ann", id)
	s.markPaid(paid, "pay-1").ok()
	inBroker := s.buy("bob", id)
	s.loseRedis(id)

	s.try("cyd", id).unavailable()
	s.admin(http.MethodGet, "/orders/"+inBroker.ID, nil).unavailable()
	assert.Equal(t, sale.Paid, s.read(paid).Status)

	s.start(app.RoleWorker)
	s.buyWhenOpen("cyd", id)
	s.try("dee", id).conflict(sale.CodeSoldOut)
	assert.Equal(t, inBroker.ID, s.try("bob", id).order(200).ID)
	s.settles(id, units{unpaid: 2, paid: 1})
}

func TestGateClosesOnAnyDoubt(t *testing.T) {
	for name, spoil := range map[string]func(s *shop, id string) error{
		"another run of Redis": func(s *shop, id string) error {
			return s.redis.HSet(s.t.Context(), s.key(id, "state"), "open_on", "an earlier run").Err()
		},
		"no holds": func(s *shop, id string) error { return s.redis.Del(s.t.Context(), s.key(id, "holds")).Err() },
		"no state": func(s *shop, id string) error { return s.redis.Del(s.t.Context(), s.key(id, "state")).Err() },
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := wiredShop(t)
			id := s.newSale(2)
			onlyInGate := s.buy("ann", id)
			s.purge("seckill.create")
			require.NoError(t, spoil(s, id))
			s.try("bob", id).unavailable()

			s.start(app.RoleWorker)
			s.buyWhenOpen("bob", id)
			assert.Equal(t, sale.Unpaid, s.read(onlyInGate).Status)
			s.settles(id, units{unpaid: 2})
		})
	}
}

func TestRestockStaysOwedWhileTheGateIsClosed(t *testing.T) {
	s, _ := wiredShop(t)
	id := s.newSale(2)
	cancelled, kept := s.buy("ann", id), s.buy("bob", id)
	s.webhook(reportBody("succeeded", cancelled.ID, "wrong", 1, "CNY")).ok() // records it
	s.loseRedis(id)
	s.act(cancelled, "cancel").ok()
	require.Equal(t, 1, s.count("SELECT COUNT(*) FROM releases"))

	s.start(app.RoleWorker)
	eventually(t, "nothing is owed", func() bool { return s.count("SELECT COUNT(*) FROM releases") == 0 })
	s.await(kept, sale.Unpaid)
	s.settles(id, units{available: 1, unpaid: 1})
}

// lateOrder leaves an order that only a create message knows of, and holds that back until after a rebuild.
func lateOrder(t *testing.T, stock int) (s *shop, saleID string, late openapi.Order, deliver func()) {
	s, _ = wiredShop(t)
	saleID = s.newSale(stock)
	late = s.buy("ann", saleID)
	message := s.take("seckill.create")
	s.loseRedis(saleID)
	s.start(app.RoleWorker)
	s.settles(saleID, units{available: int64(stock)})
	return s, saleID, late, func() { s.publish("seckill.create", amqp.Publishing{Body: message.Body}) }
}

func TestOrderFromAnEarlierEpochCallsForAnotherRebuild(t *testing.T) {
	s, id, late, deliver := lateOrder(t, 1)
	deliver()
	s.await(late, sale.Unpaid)
	s.settles(id, units{unpaid: 1})
	s.try("bob", id).conflict(sale.CodeSoldOut)
}

func TestLedgerRejectsWhatTheGateSoldTwice(t *testing.T) {
	for name, buyer := range map[string]struct {
		shopper string
		stock   int
	}{"the last unit": {"bob", 1}, "to one shopper": {"ann", 2}} {
		t.Run(name, func(t *testing.T) {
			s, id, late, deliver := lateOrder(t, buyer.stock)
			second := s.await(s.buy(buyer.shopper, id), sale.Unpaid)
			deliver()
			s.await(late, sale.Rejected)
			s.act(late, "cancel").ok()
			s.report("succeeded", late, "pay-1").ok()
			assert.Equal(t, []sale.PaymentStatus{"refund_due"}, paymentStatuses(s.read(late)))
			s.settles(id, units{available: int64(buyer.stock - 1), unpaid: 1})
			assert.Equal(t, second.ID, s.try(buyer.shopper, id).order(200).ID)
		})
	}
}

func TestMySQLItselfRefusesToOversellOrDouble(t *testing.T) {
	s := openShop(t)
	id := s.newSale(1)
	s.await(s.buy("ann", id), sale.Unpaid)
	_, err := s.db.Exec("UPDATE items SET used = used + 1")
	require.ErrorContains(t, err, "never_oversold")
	_, err = s.db.Exec(`INSERT INTO orders (sale_id, id, shopper_id, shopper_source, sku, quantity, amount, currency, metadata, created_at, expires_at, epoch, status)
		SELECT sale_id, 'other', shopper_id, shopper_source, sku, quantity, amount, currency, metadata, created_at, expires_at, epoch, 'paid' FROM orders`)
	require.ErrorContains(t, err, "one_live_order")
}

func TestSupersededLoadingCannotTouchTheGate(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	g, err := gate.New(stack.RedisURL(), "superseded")
	require.NoError(t, err)
	defer g.Close()
	terms := &sale.Sale{ID: 1, TermsVersion: 1, Items: []sale.Item{{SKU: "42", Stock: 1}}}

	frozen, err := g.BeginLoading(ctx, 1, 1)
	require.NoError(t, err)
	current, err := g.BeginLoading(ctx, 1, 2)
	require.NoError(t, err)
	require.ErrorIs(t, frozen.Add(ctx, []sale.Order{{ID: sale.NewOrderID(1, time.Now(), random.Secure), Status: sale.Unpaid}}), gate.ErrClosed)
	require.ErrorIs(t, frozen.Open(ctx, terms), gate.ErrClosed)
	require.NoError(t, current.Open(ctx, terms))
	_, err = g.BeginLoading(ctx, 1, 1)
	require.ErrorIs(t, err, gate.ErrClosed)

	status, err := g.Status(ctx, 1)
	require.NoError(t, err)
	assert.True(t, status.Open)
	assert.Zero(t, status.Holds)
}

func TestAuditFindsEachKindOfDamageAndRepairMendsIt(t *testing.T) {
	for problem, damage := range map[string]func(s *shop, id string) error{
		"the gate counts 5": func(s *shop, id string) error {
			return s.redis.HSet(s.t.Context(), s.key(id, "state"), "used:42", 5).Err()
		},
		"the gate has 9": func(s *shop, id string) error {
			return s.redis.HSet(s.t.Context(), s.key(id, "state"), "stock:42", 9).Err()
		},
		"no hold": func(s *shop, id string) error {
			return s.redis.HDel(s.t.Context(), s.key(id, "holds"), "jwt:ann").Err()
		},
		"which is not live": func(s *shop, id string) error {
			return s.redis.HSet(s.t.Context(), s.key(id, "holds"), "jwt:bob", string(sale.NewOrderID(1, time.Now(), random.Secure))+":1").Err()
		},
	} {
		t.Run(problem, func(t *testing.T) {
			s, _ := wiredShop(t)
			id := s.newSale(5)
			s.markPaid(s.buy("ann", id), "pay-1").ok()
			require.NoError(t, damage(s, id))

			audit := s.audit(id)
			assert.False(t, audit.OK)
			require.Len(t, audit.Problems, 1)
			assert.Contains(t, audit.Problems[0], problem)
			assert.True(t, as[openapi.Audit](s.admin(http.MethodPost, "/sales/"+id+"/repair", nil), 200).OK)
			s.settles(id, units{available: 4, paid: 1})
		})
	}
}

func TestAuditCountsOrdersAndNotCounters(t *testing.T) {
	s, _ := wiredShop(t)
	id := s.newSale(5)
	order := s.buy("ann", id)
	s.webhook(reportBody("succeeded", order.ID, "wrong", 1, "CNY")).ok() // records it
	s.exec("UPDATE orders SET quantity = 6, expires_at = expires_at - INTERVAL 1 DAY")
	audit := s.audit(id)
	assert.EqualValues(t, 6, audit.Unpaid)
	assert.Equal(t, []string{
		`item "42" is oversold: its orders use 6 units of 5`,
		`item "42": its orders use 6 units, but MySQL's counter says 1`,
		`item "42": 6 unpaid units are long past their deadline; is a worker running?`,
	}, audit.Problems)
}

func TestAuditUnderLoadSeesNoProblems(t *testing.T) {
	s := openShop(t)
	id := s.newSale(5, fields{"payment_window_seconds": 1})
	done := make(chan struct{})
	go func() {
		defer close(done)
		together(8, func(i int) (r reply) {
			for round := range 25 {
				var order openapi.Order
				if r = s.try(fmt.Sprint("shopper", i), id); r.status < 300 && json.Unmarshal(r.body, &order) == nil && round%9 != 0 {
					s.act(order, "cancel")
				}
			}
			return r
		})
	}()
	for running := true; running; {
		assert.Empty(t, s.audit(id).Problems)
		select {
		case <-done:
			running = false
		default:
		}
	}
	s.settles(id, units{available: 5})
	assert.Zero(t, s.api.metric(t, "seckill_gate_rebuilds_total"))
}

func TestDriftIsMendedWithNoOperator(t *testing.T) {
	s := openShop(t)
	id := s.newSale(1)
	require.NoError(t, s.redis.HSet(t.Context(), s.key(id, "state"), "used:42", 1).Err())
	s.buyWhenOpen("ann", id)
	s.settles(id, units{unpaid: 1})
}

func TestEvictingRedisIsRefused(t *testing.T) {
	s := newShop(t)
	require.NoError(t, s.redis.ConfigSet(t.Context(), "maxmemory-policy", "allkeys-lru").Err())
	defer func() { require.NoError(t, s.redis.ConfigSet(t.Context(), "maxmemory-policy", "noeviction").Err()) }()
	config, _ := s.configFor(app.RoleAll)
	require.ErrorContains(t, refusalToStart(t, config), "maxmemory-policy to noeviction")
}

func TestAuditAndRebuildPassOverPagesOfClosedOrders(t *testing.T) {
	s := openShop(t)
	const orders = 1100 // more than a page
	id := s.newSale(orders, fields{"payment_window_seconds": 1, "max_lapses": 1})
	for i := range orders / 100 {
		together(100, func(j int) reply { return s.try(fmt.Sprint(100*i+j), id) })
	}
	s.settles(id, units{available: orders})
	s.admin(http.MethodPost, "/sales/"+id+"/repair", nil).ok()
	assert.EqualValues(t, orders, s.redis.HLen(t.Context(), s.key(id, "lapses")).Val())
}
