package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/gate"
	"seckill/app/openapi"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

func TestEachSaleInOneAdmissionKeepsItsOwnTerms(t *testing.T) {
	s, _ := wiredShop(t)
	cheap := []fields{{"sku": "42", "price": 5, "stock": 9}}
	sales := []string{
		s.newSale(1), s.newSale(9, fields{"required_claim": "member"}), s.newSale(9, fields{"starts_at": inFuture(time.Minute)}),
		s.newSale(9), s.newSale(9), s.newSale(9, fields{"items": cheap, "currency": "USD", "payment_window_seconds": 60}),
	}
	s.loseRedis(sales[3])
	require.NoError(t, s.redis.Set(t.Context(), s.key(sales[4], "queued"), "not a hash", 0).Err())
	g, err := gate.New(stack.RedisURL(), s.installation())
	require.NoError(t, err)
	defer g.Close()

	var bids []gate.Request
	for _, shopper := range []string{"ann", "bob"} {
		for i := range sales {
			bids = append(bids, gate.Request{Sale: sale.ID(i + 1), OrderID: sale.NewOrderID(sale.ID(i+1), time.Now(), random.Secure), Attempt: sale.Attempt{Shopper: sale.Shopper{Source: sale.SourceJWT, ID: shopper}, Quantity: 1}})
		}
	}
	verdicts, err := g.Admit(t.Context(), bids)
	require.NoError(t, err)
	ann, bob := verdicts[:len(sales)], verdicts[len(sales):]
	terms := func(v gate.Decision) string {
		require.True(t, v.Granted(), "%+v", v)
		return fmt.Sprintln(v.Order.ID.Sale(), v.Order.Shopper.ID, v.Order.Amount, v.Order.Currency, v.Order.ExpiresAt.Sub(v.Order.CreatedAt))
	}
	assert.Equal(t, "sale_1 ann 79900 CNY 30m0s\n", terms(ann[0]))
	assert.Equal(t, sale.ErrSoldOut, bob[0].Refusal)
	assert.Equal(t, sale.ErrLacksClaim, bob[1].Refusal)
	assert.Equal(t, sale.ErrNotStarted, bob[2].Refusal)
	assert.Equal(t, gate.Decision{Err: gate.ErrClosed}, bob[3])
	assert.ErrorContains(t, ann[4].Err, "WRONGTYPE")
	assert.Equal(t, "sale_6 bob 5 USD 1m0s\n", terms(bob[5]))
	assert.Equal(t, "2", s.redis.HGet(t.Context(), s.key(sales[5], "state"), "used:42").Val())
}

func TestManyOwedReleasesAreAllMade(t *testing.T) {
	s, w := wiredShop(t)
	const count = 45 // more than two readings
	id, orders := s.newSale(count), make([]openapi.Order, count)
	for i := range orders {
		orders[i] = s.buy(fmt.Sprint("张 \"", i), id)
	}
	w.redisWire.apply(&rule{on: s.script("recover_stock.lua"), refuse: true})
	for _, order := range orders[1:] {
		s.act(order, "cancel").ok()
	}
	s.markPaid(orders[0], "pay-1").ok()
	s.refund(orders[0], false).ok()
	require.Equal(t, count, s.count("SELECT COUNT(*) FROM releases"))
	assert.Empty(t, s.audit(id).Problems, "what is owed is work in flight")

	w.redisWire.heal()
	worker := s.start(app.RoleWorker)
	s.settles(id, units{available: count - 1, writtenOff: 1})
	assert.Zero(t, worker.metric(t, "seckill_gate_rebuilds_total"))
}

func TestMassExpiryTakesTurnsAndTellsOfEachOrderOnce(t *testing.T) {
	s, _ := wiredShop(t)
	const count = 10100 // more than a turn
	id, other := s.newSale(count), s.newSale(1)
	g, err := gate.New(stack.RedisURL(), s.installation())
	require.NoError(t, err)
	defer g.Close()
	for first := 0; first < count; first += 100 {
		bids := make([]gate.Request, 100)
		for i := range bids {
			bids[i] = gate.Request{Sale: 1, OrderID: sale.NewOrderID(1, time.Now(), random.Secure), Attempt: sale.Attempt{Shopper: sale.Shopper{Source: sale.SourceJWT, ID: fmt.Sprint(first + i)}, Quantity: 1}}
		}
		_, err := g.Admit(t.Context(), bids)
		require.NoError(t, err)
	}
	lone := s.buy("ann", other)
	s.admin(http.MethodPost, "/sales/"+id+"/repair", nil).ok() // which records them
	s.start(app.RoleWorker)
	s.await(lone, sale.Unpaid)

	s.exec("UPDATE orders SET expires_at = expires_at - INTERVAL 1 HOUR")
	s.settles(id, units{available: count})
	s.settles(other, units{available: 1})
	assert.Equal(t, count+1, s.count("SELECT COUNT(*) FROM order_events"))
	assert.Equal(t, count+1, s.count(`SELECT COUNT(DISTINCT o.id) FROM orders o JOIN order_events e ON e.order_id = o.id AND e.sale_id = o.sale_id
		AND e.type = 'order.expired' AND e.actor = 'deadline' AND e.status = 'expired' AND e.version = 2 AND e.expires_at = o.expires_at`))
	assert.Positive(t, s.count("SELECT COUNT(*) FROM order_events WHERE id > (SELECT id FROM order_events WHERE order_id = ?)", lone.ID),
		"the lone order did not wait for the whole mass")
}
