package api

import (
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

func TestDelayedOfferDoesNotServeAShopperWhoJoinedAgain(t *testing.T) {
	t.Parallel()
	// A gate that has just been rebuilt does not know the line's version, and then the ledger must refuse the offer.
	for name, gateKnows := range map[string]bool{"the gate refuses it": true, "the ledger cancels it": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := harness.NewShop(t)
			s.Start(app.RoleAPI)
			id := s.NewSale(0)
			proxies := s.UseProxies()
			release := make(chan struct{})
			proxies.Redis.Apply(&harness.Rule{On: s.ScriptHash("admit.lua"), Times: 1, Hold: release})
			worker := s.Start(app.RoleWorker)
			s.Join("ann", id)
			s.SetStock(id, 1).OK()
			offer := s.AwaitOffer("ann", id) // by the second call, once the first has timed out
			s.OrderAction(offer, "cancel").OK()
			s.Buy("holder", id)
			s.Join("bob", id)
			assert.EqualValues(t, 2, s.Join("ann", id).Position)
			harness.Eventually(t, "the gate has the line's version", func() bool {
				version, _ := s.Redis.HGet(t.Context(), s.GateKey(id, "state"), "line_version").Int()
				return version == s.Count("SELECT line_version FROM sales")
			})

			worker.Stop()
			s.SetStock(id, 2).OK()
			if !gateKnows {
				require.NoError(t, s.Redis.HDel(t.Context(), s.GateKey(id, "state"), "line_version").Err())
			}
			// The delayed call reaches Redis once it is released. The reply makes the proxy drop the dead connection.
			harness.Eventually(t, "only the delayed call is connected", func() bool {
				return proxies.Redis.Connections() == 1
			})
			close(release)
			harness.Eventually(t, "the delayed call has landed", func() bool {
				return proxies.Redis.Connections() == 0
			})
			holds := s.Redis.HExists(t.Context(), s.GateKey(id, "holds"), "jwt:ann").Val()
			assert.Equal(t, !gateKnows, holds)

			s.Start(app.RoleWorker)
			s.AwaitOffer("bob", id)
			assert.EqualValues(t, 1, s.AwaitPlace("ann", id, sale.EntryWaiting).Position)
			s.AwaitUnits(id, units{Unpaid: 2})
		})
	}
}

func TestShopperWhoLeftWhileAnOfferWasOnItsWayCanJoinAgain(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Start(app.RoleAPI)
	id := s.NewSale(0)
	s.Join("ann", id)
	s.Join("bob", id)
	s.SetStock(id, 1).OK()
	g, err := gate.New(harness.Stack.RedisURL(), s.Installation())
	require.NoError(t, err)
	defer g.Close()
	head := sale.Entry{
		Number:  1,
		Attempt: sale.Attempt{Shopper: sale.Shopper{Source: sale.SourceJWT, ID: "ann"}, SKU: "42", Quantity: 1},
	}
	decisions, err := g.AdmitOffers(t.Context(), 1, 2, []gate.Offer{{Entry: head, OrderID: harness.NewOrderID(1)}})
	require.NoError(t, err)
	require.True(t, decisions[0].Granted())

	s.Line(http.MethodDelete, "ann", id).OK()
	assert.Equal(t, waitingAt(2), s.Join("ann", id))
	s.Start(app.RoleWorker)
	s.AwaitOffer("bob", id)
}

func TestOfferWindowMayBeLongerThanThePaymentWindow(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1, fields{"payment_window_seconds": 600, "offer_window_seconds": 12 * 3600})
	order := s.Buy("ann", id)
	s.Join("bob", id)
	s.OrderAction(order, "cancel").OK()
	offer := s.AwaitOffer("bob", id)
	assert.Equal(t, 10*time.Minute, order.ExpiresAt.Sub(order.CreatedAt))
	assert.Equal(t, 12*time.Hour, offer.ExpiresAt.Sub(offer.CreatedAt))
}

func TestTimeHeldByCancelledOrdersAddsUpToALapse(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1, fields{"max_lapses": 1, "payment_window_seconds": 3000})
	holdFor := func(shopper string, held time.Duration) {
		order := s.AwaitStatus(s.BuyWhenOpen(shopper, id), sale.Unpaid)
		s.Exec("UPDATE orders SET created_at = created_at - INTERVAL ? SECOND, expires_at = expires_at - INTERVAL "+
			"? SECOND WHERE id = ?",
			held.Seconds(), held.Seconds(), order.ID)
		s.OrderAction(order, "cancel").OK()
	}
	for range 2 {
		holdFor("script", 2000*time.Second)
		holdFor("undecided", 1000*time.Second)
	}
	for range 2 {
		s.TryBuy("script", id).NotEligible()
		holdFor("undecided", time.Second)
		s.DeleteGate(id)
		s.Audit(id)
	}

	// The ledger counts in the same way when it makes an offer.
	s.PatchSale(id, fields{"max_lapses": 0}).OK()
	holder := s.Buy("holder", id)
	s.Join("script", id)
	s.Join("undecided", id)
	s.PatchSale(id, fields{"max_lapses": 1}).OK()
	s.OrderAction(holder, "cancel").OK()
	s.AwaitOffer("undecided", id)
	assert.Equal(t, sale.EntryBarred, s.Place("script", id).Status)
}

func TestQueuedOrdersAreListedAndFound(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Start(app.RoleAPI) // with no worker, the orders stay queued
	id, other := s.NewSale(5), s.NewSale(5)
	var orders []openapi.Order
	for _, purchase := range [][2]string{{"ann", id}, {"bob", id}, {"cyd", id}, {"ann", other}} {
		orders = append(orders, s.Buy(purchase[0], purchase[1]))
		last := time.Now().UnixMilli()
		harness.Eventually(t, "the next id will sort later", func() bool { return time.Now().UnixMilli() > last })
	}
	orders[1] = s.MarkPaid(orders[1], "pay-1").Order(200)
	listed := func(r harness.Response) []openapi.Order { return harness.DecodeOK[openapi.OrderList](r).Data }

	anns := []openapi.Order{orders[3], orders[0]}
	assert.Equal(t, anns, listed(s.AsShopper("ann", http.MethodGet, "/v1/orders", nil)))
	assert.Equal(t, anns, listed(s.AsAdmin(http.MethodGet, "/orders?q=ann", nil)))
	assert.Equal(t, anns[1:], listed(s.AsShopper("ann", http.MethodGet, "/v1/orders?starting_after="+anns[0].ID, nil)))
	page := harness.DecodeOK[openapi.OrderList](s.AsAdmin(http.MethodGet, "/sales/"+id+"/orders?limit=2", nil))
	assert.Equal(t, openapi.OrderList{Data: []openapi.Order{orders[2], orders[1]}, HasMore: true}, page)
	response := s.AsAdmin(http.MethodGet, "/sales/"+id+"/orders?starting_after="+orders[1].ID, nil)
	assert.Equal(t, orders[:1], listed(response))
}
