package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/dev/servers"
	"seckill/app/dev/testenv"
	"seckill/app/e2e/harness"
	"seckill/app/gate"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func TestEmptyRedisIsRebuiltWithOrdersStillInTheBroker(t *testing.T) {
	s, _ := openProxiedShop(t)
	id := s.NewSale(3)
	paid := s.Buy("ann", id)
	s.MarkPaid(paid, "pay-1").OK()
	inBroker := s.Buy("bob", id)
	s.DeleteGate(id)

	s.TryBuy("cyd", id).Unavailable()
	s.AsAdmin(http.MethodGet, "/orders/"+inBroker.ID, nil).Unavailable()
	assert.Equal(t, sale.Paid, s.ReadOrder(paid).Status)

	s.Start(app.RoleWorker)
	s.BuyWhenOpen("cyd", id)
	s.TryBuy("dee", id).Conflict(sale.CodeSoldOut)
	assert.Equal(t, inBroker.ID, s.TryBuy("bob", id).Order(200).ID)
	s.AwaitUnits(id, units{Unpaid: 2, Paid: 1})
}

func TestGateClosesWhenItsKeysAreMissingOrStale(t *testing.T) {
	for name, damage := range map[string]func(s *harness.Shop, id string) error{
		"another run of Redis": func(s *harness.Shop, id string) error {
			return s.Redis.HSet(s.T.Context(), s.GateKey(id, "state"), "open_on", "an earlier run").Err()
		},
		"no holds": func(s *harness.Shop, id string) error {
			return s.Redis.Del(s.T.Context(), s.GateKey(id, "holds")).Err()
		},
		"no state": func(s *harness.Shop, id string) error {
			return s.Redis.Del(s.T.Context(), s.GateKey(id, "state")).Err()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := openProxiedShop(t)
			id := s.NewSale(2)
			onlyInGate := s.Buy("ann", id)
			purgeQueue(s, "seckill.create")
			require.NoError(t, damage(s, id))
			s.TryBuy("bob", id).Unavailable()

			s.Start(app.RoleWorker)
			s.BuyWhenOpen("bob", id)
			assert.Equal(t, sale.Unpaid, s.ReadOrder(onlyInGate).Status)
			s.AwaitUnits(id, units{Unpaid: 2})
		})
	}
}

func TestRestockStaysPendingWhileTheGateIsClosed(t *testing.T) {
	s, _ := openProxiedShop(t)
	id := s.NewSale(2)
	cancelled, kept := s.Buy("ann", id), s.Buy("bob", id)
	s.PostWebhook(harness.PaymentReport("succeeded", cancelled.ID, "wrong", 1, "CNY")).OK() // records it
	s.DeleteGate(id)
	s.OrderAction(cancelled, "cancel").OK()
	require.Equal(t, 1, s.Count("SELECT COUNT(*) FROM releases"))

	s.Start(app.RoleWorker)
	harness.Eventually(t, "no release is pending", func() bool { return s.Count("SELECT COUNT(*) FROM releases") == 0 })
	s.AwaitStatus(kept, sale.Unpaid)
	s.AwaitUnits(id, units{Available: 1, Unpaid: 1})
}

// lateOrder leaves an order that exists only in a create message, and holds the message back until after a rebuild.
func lateOrder(t *testing.T, stock int) (s *harness.Shop, saleID string, late openapi.Order, deliver func()) {
	s, _ = openProxiedShop(t)
	saleID = s.NewSale(stock)
	late = s.Buy("ann", saleID)
	message := s.TakeMessage("seckill.create")
	s.DeleteGate(saleID)
	s.Start(app.RoleWorker)
	s.AwaitUnits(saleID, units{Available: int64(stock)})
	return s, saleID, late, func() { s.Publish("seckill.create", amqp.Publishing{Body: message.Body}) }
}

func TestOrderFromAnEarlierEpochCallsForAnotherRebuild(t *testing.T) {
	s, id, late, deliver := lateOrder(t, 1)
	deliver()
	s.AwaitStatus(late, sale.Unpaid)
	s.AwaitUnits(id, units{Unpaid: 1})
	s.TryBuy("bob", id).Conflict(sale.CodeSoldOut)
}

func TestLedgerRejectsWhatTheGateSoldTwice(t *testing.T) {
	for name, buyer := range map[string]struct {
		shopper string
		stock   int
	}{"the last unit": {"bob", 1}, "to one shopper": {"ann", 2}} {
		t.Run(name, func(t *testing.T) {
			s, id, late, deliver := lateOrder(t, buyer.stock)
			second := s.AwaitStatus(s.Buy(buyer.shopper, id), sale.Unpaid)
			deliver()
			s.AwaitStatus(late, sale.Rejected)
			s.OrderAction(late, "cancel").OK()
			s.ReportPayment("succeeded", late, "pay-1").OK()
			assert.Equal(t, []sale.PaymentStatus{"refund_due"}, harness.PaymentStatuses(s.ReadOrder(late)))
			s.AwaitUnits(id, units{Available: int64(buyer.stock - 1), Unpaid: 1})
			assert.Equal(t, second.ID, s.TryBuy(buyer.shopper, id).Order(200).ID)
		})
	}
}

func TestMySQLItselfRefusesToOversellOrDouble(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1)
	s.AwaitStatus(s.Buy("ann", id), sale.Unpaid)
	_, err := s.DB.Exec("UPDATE items SET used = used + 1")
	require.ErrorContains(t, err, "never_oversold")
	_, err = s.DB.Exec(`INSERT INTO orders (sale_id, id, shopper_id, shopper_source, sku, quantity,
			amount, currency, metadata, created_at, expires_at, epoch, status)
		SELECT sale_id, 'other', shopper_id, shopper_source, sku, quantity,
			amount, currency, metadata, created_at, expires_at, epoch, 'paid' FROM orders`)
	require.ErrorContains(t, err, "one_live_order")
}

func TestSupersededLoadingCannotTouchTheGate(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	g, err := gate.New(harness.Stack.RedisURL(), testenv.UniqueName())
	require.NoError(t, err)
	defer g.Close()
	terms := &sale.Sale{ID: 1, TermsVersion: 1, Items: []sale.Item{{SKU: "42", Stock: 1}}}

	frozen, err := g.BeginLoading(ctx, 1, 1)
	require.NoError(t, err)
	current, err := g.BeginLoading(ctx, 1, 2)
	require.NoError(t, err)
	require.ErrorIs(t, frozen.Add(ctx, []sale.Order{{ID: harness.NewOrderID(1), Status: sale.Unpaid}}), gate.ErrClosed)
	require.ErrorIs(t, frozen.Open(ctx, terms), gate.ErrClosed)
	require.NoError(t, current.Open(ctx, terms))
	_, err = g.BeginLoading(ctx, 1, 1)
	require.ErrorIs(t, err, gate.ErrClosed)

	status, err := g.Status(ctx, 1)
	require.NoError(t, err)
	assert.True(t, status.Open)
	assert.Zero(t, status.Holds)
}

func TestAuditFindsEachKindOfDamageAndRepairFixesIt(t *testing.T) {
	for problem, damage := range map[string]func(s *harness.Shop, id string) error{
		"the gate counts 5": func(s *harness.Shop, id string) error {
			return s.Redis.HSet(s.T.Context(), s.GateKey(id, "state"), "used:42", 5).Err()
		},
		"the gate has 9": func(s *harness.Shop, id string) error {
			return s.Redis.HSet(s.T.Context(), s.GateKey(id, "state"), "stock:42", 9).Err()
		},
		"no hold": func(s *harness.Shop, id string) error {
			return s.Redis.HDel(s.T.Context(), s.GateKey(id, "holds"), "jwt:ann").Err()
		},
		"which is not live": func(s *harness.Shop, id string) error {
			hold := string(harness.NewOrderID(1)) + ":1"
			return s.Redis.HSet(s.T.Context(), s.GateKey(id, "holds"), "jwt:bob", hold).Err()
		},
	} {
		t.Run(problem, func(t *testing.T) {
			s, _ := openProxiedShop(t)
			id := s.NewSale(5)
			s.MarkPaid(s.Buy("ann", id), "pay-1").OK()
			require.NoError(t, damage(s, id))

			audit := s.Audit(id)
			assert.False(t, audit.OK)
			require.Len(t, audit.Problems, 1)
			assert.Contains(t, audit.Problems[0], problem)
			assert.True(t, harness.DecodeOK[openapi.Audit](s.AsAdmin(http.MethodPost, "/sales/"+id+"/repair", nil)).OK)
			s.AwaitUnits(id, units{Available: 4, Paid: 1})
		})
	}
}

func TestAuditCountsOrdersAndNotCounters(t *testing.T) {
	s, _ := openProxiedShop(t)
	id := s.NewSale(5)
	order := s.Buy("ann", id)
	s.PostWebhook(harness.PaymentReport("succeeded", order.ID, "wrong", 1, "CNY")).OK() // records it
	s.Exec("UPDATE orders SET quantity = 6, expires_at = expires_at - INTERVAL 1 DAY")
	audit := s.Audit(id)
	assert.EqualValues(t, 6, audit.Unpaid)
	assert.Equal(t, []string{
		`item "42" is oversold: its orders use 6 units of 5`,
		`item "42": its orders use 6 units, but MySQL's counter says 1`,
		`item "42": 6 unpaid units are long past their deadline; is a worker running?`,
	}, audit.Problems)
}

func TestAuditUnderLoadSeesNoProblems(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(5, fields{"payment_window_seconds": 1})
	done := make(chan struct{})
	go func() {
		defer close(done)
		harness.Concurrently(8, func(i int) (r harness.Response) {
			for round := range 25 {
				var order openapi.Order
				r = s.TryBuy(fmt.Sprint("shopper", i), id)
				bought := r.Status < 300 && json.Unmarshal(r.Body, &order) == nil
				if bought && round%9 != 0 {
					s.OrderAction(order, "cancel")
				}
			}
			return r
		})
	}()
	for running := true; running; {
		assert.Empty(t, s.Audit(id).Problems)
		select {
		case <-done:
			running = false
		default:
		}
	}
	s.AwaitUnits(id, units{Available: 5})
	assert.Zero(t, s.API.Metric(t, "seckill_gate_rebuilds_total"))
}

func TestDriftIsRepairedWithoutAnOperator(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1)
	require.NoError(t, s.Redis.HSet(t.Context(), s.GateKey(id, "state"), "used:42", 1).Err())
	s.BuyWhenOpen("ann", id)
	s.AwaitUnits(id, units{Unpaid: 1})
}

func TestEvictingRedisIsRefused(t *testing.T) {
	t.Parallel()
	s := harness.NewShopOn(t, harness.StartPrivateServers(t, servers.Redis))
	require.NoError(t, s.Redis.ConfigSet(t.Context(), "maxmemory-policy", "allkeys-lru").Err())

	config, _ := s.ConfigFor(app.RoleAll)
	require.ErrorContains(t, startupError(t, config), "maxmemory-policy to noeviction")
}

func TestAuditAndRebuildPassOverPagesOfClosedOrders(t *testing.T) {
	s := harness.OpenShop(t)
	const orders = 1100 // more than a page
	id := s.NewSale(orders, fields{"payment_window_seconds": 1, "max_lapses": 1})
	for i := range orders / 100 {
		harness.Concurrently(100, func(j int) harness.Response { return s.TryBuy(fmt.Sprint(100*i+j), id) })
	}
	s.AwaitUnits(id, units{Available: orders})
	s.AsAdmin(http.MethodPost, "/sales/"+id+"/repair", nil).OK()
	assert.EqualValues(t, orders, s.Redis.HLen(t.Context(), s.GateKey(id, "lapses")).Val())
}
