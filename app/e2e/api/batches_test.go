package api

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/gate"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func TestEachSaleInOneAdmissionKeepsItsOwnTerms(t *testing.T) {
	s, _ := openProxiedShop(t)
	cheap := []fields{{"sku": "42", "price": 5, "stock": 9}}
	sales := []string{
		s.NewSale(1), s.NewSale(9, fields{"required_claim": "member"}),
		s.NewSale(9, fields{"starts_at": harness.InFuture(time.Minute)}),
		s.NewSale(9), s.NewSale(9),
		s.NewSale(9, fields{"items": cheap, "currency": "USD", "payment_window_seconds": 60}),
	}
	s.DeleteGate(sales[3])
	require.NoError(t, s.Redis.Set(t.Context(), s.GateKey(sales[4], "queued"), "not a hash", 0).Err())
	g, err := gate.New(harness.Stack.RedisURL(), s.Installation())
	require.NoError(t, err)
	defer g.Close()

	var requests []gate.Request
	for _, shopper := range []string{"ann", "bob"} {
		for i := range sales {
			requests = append(requests, gate.Request{
				Sale: sale.ID(i + 1), OrderID: harness.NewOrderID(sale.ID(i + 1)),
				Attempt: sale.Attempt{Shopper: sale.Shopper{Source: sale.SourceJWT, ID: shopper}, Quantity: 1},
			})
		}
	}
	decisions, err := g.Admit(t.Context(), requests)
	require.NoError(t, err)
	ann, bob := decisions[:len(sales)], decisions[len(sales):]
	terms := func(v gate.Decision) string {
		require.True(t, v.Granted(), "%+v", v)
		return fmt.Sprintln(v.Order.ID.Sale(), v.Order.Shopper.ID, v.Order.Amount, v.Order.Currency,
			v.Order.ExpiresAt.Sub(v.Order.CreatedAt))
	}
	assert.Equal(t, "sale_1 ann 79900 CNY 30m0s\n", terms(ann[0]))
	assert.Equal(t, sale.ErrSoldOut, bob[0].Refusal)
	assert.Equal(t, sale.ErrLacksClaim, bob[1].Refusal)
	assert.Equal(t, sale.ErrNotStarted, bob[2].Refusal)
	assert.Equal(t, gate.Decision{Err: gate.ErrClosed}, bob[3])
	assert.ErrorContains(t, ann[4].Err, "WRONGTYPE")
	assert.Equal(t, "sale_6 bob 5 USD 1m0s\n", terms(bob[5]))
	assert.Equal(t, "2", s.Redis.HGet(t.Context(), s.GateKey(sales[5], "state"), "used:42").Val())
}

func TestManyPendingReleasesAreAllApplied(t *testing.T) {
	s, proxies := openProxiedShop(t)
	const count = 45 // more than two batches
	id := s.NewSale(count)
	orders := make([]openapi.Order, count)
	for i := range orders {
		orders[i] = s.Buy(fmt.Sprint("张 \"", i), id)
	}
	proxies.Redis.Apply(&harness.Rule{On: s.ScriptHash("recover_stock.lua"), Refuse: true})
	for _, order := range orders[1:] {
		s.OrderAction(order, "cancel").OK()
	}
	s.MarkPaid(orders[0], "pay-1").OK()
	s.Refund(orders[0], false).OK()
	require.Equal(t, count, s.Count("SELECT COUNT(*) FROM releases"))
	assert.Empty(t, s.Audit(id).Problems, "a pending release is work in flight")

	proxies.Redis.Restore()
	worker := s.Start(app.RoleWorker)
	s.AwaitUnits(id, units{Available: count - 1, WrittenOff: 1})
	assert.Zero(t, worker.Metric(t, "seckill_gate_rebuilds_total"))
}

func TestMassExpiryDelaysNoOtherSaleAndRaisesOneEventAnOrder(t *testing.T) {
	s, _ := openProxiedShop(t)
	const count = 10100 // more than one sale may expire before the next has its turn
	id, other := s.NewSale(count), s.NewSale(1)
	g, err := gate.New(harness.Stack.RedisURL(), s.Installation())
	require.NoError(t, err)
	defer g.Close()
	for first := 0; first < count; first += 100 {
		requests := make([]gate.Request, 100)
		for i := range requests {
			requests[i] = gate.Request{
				Sale: 1, OrderID: harness.NewOrderID(1),
				Attempt: sale.Attempt{
					Shopper: sale.Shopper{Source: sale.SourceJWT, ID: fmt.Sprint(first + i)}, Quantity: 1,
				},
			}
		}
		_, err := g.Admit(t.Context(), requests)
		require.NoError(t, err)
	}
	lone := s.Buy("ann", other)
	s.AsAdmin(http.MethodPost, "/sales/"+id+"/repair", nil).OK() // which records them
	s.Start(app.RoleWorker)
	s.AwaitStatus(lone, sale.Unpaid)

	s.Exec("UPDATE orders SET expires_at = expires_at - INTERVAL 1 HOUR")
	s.AwaitUnits(id, units{Available: count})
	s.AwaitUnits(other, units{Available: 1})
	assert.Equal(t, count+1, s.Count("SELECT COUNT(*) FROM order_events"))
	assert.Equal(t, count+1, s.Count(`SELECT COUNT(DISTINCT o.id) FROM orders o JOIN order_events e
		ON e.order_id = o.id AND e.sale_id = o.sale_id AND e.type = 'order.expired' AND e.actor = 'deadline'
		AND e.status = 'expired' AND e.version = 2 AND e.expires_at = o.expires_at`))
	assert.Positive(t,
		s.Count("SELECT COUNT(*) FROM order_events WHERE id > (SELECT id FROM order_events WHERE order_id = ?)",
			lone.ID),
		"the lone order did not wait for the whole mass")
}
