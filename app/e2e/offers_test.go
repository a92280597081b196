package e2e

import (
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

func TestDelayedOfferDoesNotServeAShopperWhoJoinedAgain(t *testing.T) {
	t.Parallel()
	// A gate that has just been rebuilt does not know the line's version, and then the ledger must refuse the offer.
	for name, gateKnows := range map[string]bool{"the gate refuses it": true, "the ledger cancels it": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			s.start(app.RoleAPI)
			id, w, release := s.newSale(0), s.wire(), make(chan struct{})
			w.redisWire.apply(&rule{on: s.script("admit.lua"), times: 1, hold: release})
			worker := s.start(app.RoleWorker)
			s.join("ann", id)
			s.setStock(id, 1).ok()
			offer := s.awaitOffer("ann", id) // by the second call, once the first has timed out
			s.act(offer, "cancel").ok()
			s.buy("holder", id)
			s.join("bob", id)
			assert.EqualValues(t, 2, s.join("ann", id).Position)
			eventually(t, "the gate has the line's version", func() bool {
				version, _ := s.redis.HGet(t.Context(), s.key(id, "state"), "line_version").Int()
				return version == s.count("SELECT line_version FROM sales")
			})

			worker.stop()
			s.setStock(id, 2).ok()
			if !gateKnows {
				require.NoError(t, s.redis.HDel(t.Context(), s.key(id, "state"), "line_version").Err())
			}
			// The delayed call lands when the proxy lets it go, and its answer makes the proxy drop the dead connection.
			eventually(t, "only the delayed call is connected", func() bool { return w.redisWire.connections() == 1 })
			close(release)
			eventually(t, "the delayed call has landed", func() bool { return w.redisWire.connections() == 0 })
			holds := s.redis.HExists(t.Context(), s.key(id, "holds"), "jwt:ann").Val()
			assert.Equal(t, !gateKnows, holds)

			s.start(app.RoleWorker)
			s.awaitOffer("bob", id)
			assert.EqualValues(t, 1, s.awaitPlace("ann", id, sale.EntryWaiting).Position)
			s.settles(id, units{unpaid: 2})
		})
	}
}

func TestShopperWhoLeftWhileAnOfferWasOnItsWayCanJoinAgain(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.start(app.RoleAPI)
	id := s.newSale(0)
	s.join("ann", id)
	s.join("bob", id)
	s.setStock(id, 1).ok()
	g, err := gate.New(stack.RedisURL(), s.installation())
	require.NoError(t, err)
	defer g.Close()
	head := sale.Entry{Number: 1, Attempt: sale.Attempt{Shopper: sale.Shopper{Source: sale.SourceJWT, ID: "ann"}, SKU: "42", Quantity: 1}}
	verdicts, err := g.AdmitOffers(t.Context(), 1, 2, []gate.Offer{{Entry: head, OrderID: sale.NewOrderID(1, time.Now(), random.Secure)}})
	require.NoError(t, err)
	require.True(t, verdicts[0].Granted())

	s.line(http.MethodDelete, "ann", id).ok()
	assert.Equal(t, waitingAt(2), s.join("ann", id))
	s.start(app.RoleWorker)
	s.awaitOffer("bob", id)
}

func TestOfferWindowMayBeLongerThanThePaymentWindow(t *testing.T) {
	s := openShop(t)
	id := s.newSale(1, fields{"payment_window_seconds": 600, "offer_window_seconds": 12 * 3600})
	order := s.buy("ann", id)
	s.join("bob", id)
	s.act(order, "cancel").ok()
	offer := s.awaitOffer("bob", id)
	assert.Equal(t, 10*time.Minute, order.ExpiresAt.Sub(order.CreatedAt))
	assert.Equal(t, 12*time.Hour, offer.ExpiresAt.Sub(offer.CreatedAt))
}

func TestTimeHeldByCancelledOrdersAddsUpToALapse(t *testing.T) {
	s := openShop(t)
	id := s.newSale(1, fields{"max_lapses": 1, "payment_window_seconds": 3000})
	holdFor := func(shopper string, held time.Duration) {
		order := s.await(s.buyWhenOpen(shopper, id), sale.Unpaid)
		s.exec("UPDATE orders SET created_at = created_at - INTERVAL ? SECOND, expires_at = expires_at - INTERVAL ? SECOND WHERE id = ?",
			held.Seconds(), held.Seconds(), order.ID)
		s.act(order, "cancel").ok()
	}
	for range 2 {
		holdFor("script", 2000*time.Second)
		holdFor("undecided", 1000*time.Second)
	}
	for range 2 {
		s.try("script", id).notEligible()
		holdFor("undecided", time.Second)
		s.loseRedis(id)
		s.audit(id)
	}

	// The ledger counts in the same way when it makes an offer.
	s.patch(id, fields{"max_lapses": 0}).ok()
	holder := s.buy("holder", id)
	s.join("script", id)
	s.join("undecided", id)
	s.patch(id, fields{"max_lapses": 1}).ok()
	s.act(holder, "cancel").ok()
	s.awaitOffer("undecided", id)
	assert.Equal(t, sale.EntryBarred, s.place("script", id).Status)
}

func TestQueuedOrdersAreListedAndFound(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.start(app.RoleAPI) // so that nothing is recorded unasked
	id, other := s.newSale(5), s.newSale(5)
	var orders []openapi.Order
	for _, bid := range [][2]string{{"ann", id}, {"bob", id}, {"cyd", id}, {"ann", other}} {
		orders = append(orders, s.buy(bid[0], bid[1]))
		last := time.Now().UnixMilli()
		eventually(t, "the next id will sort later", func() bool { return time.Now().UnixMilli() > last })
	}
	orders[1] = s.markPaid(orders[1], "pay-1").order(200)
	listed := func(r reply) []openapi.Order { return as[openapi.OrderList](r, http.StatusOK).Data }

	anns := []openapi.Order{orders[3], orders[0]}
	assert.Equal(t, anns, listed(s.shopper("ann", http.MethodGet, "/v1/orders", nil)))
	assert.Equal(t, anns, listed(s.admin(http.MethodGet, "/orders?q=ann", nil)))
	assert.Equal(t, anns[1:], listed(s.shopper("ann", http.MethodGet, "/v1/orders?starting_after="+anns[0].ID, nil)))
	page := as[openapi.OrderList](s.admin(http.MethodGet, "/sales/"+id+"/orders?limit=2", nil), http.StatusOK)
	assert.Equal(t, openapi.OrderList{Data: []openapi.Order{orders[2], orders[1]}, HasMore: true}, page)
	assert.Equal(t, orders[:1], listed(s.admin(http.MethodGet, "/sales/"+id+"/orders?starting_after="+orders[1].ID, nil)))
}
