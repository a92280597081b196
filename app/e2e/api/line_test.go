package api

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func waitingAt(position int64) openapi.Place {
	return openapi.Place{
		Status: sale.EntryWaiting, Position: position, SKU: "42", Quantity: 1, Price: new(int64(79900)),
	}
}

// awaitOfferPass returns once the loop that makes offers has gone through every line. A sale of its own shows that.
func awaitOfferPass(s *harness.Shop) {
	s.T.Helper()
	other := s.NewSale(0)
	for i, shopper := range []string{"first", "second"} {
		s.Join(shopper, other)
		s.SetStock(other, i+1).OK()
		s.AwaitOffer(shopper, other)
	}
}

func TestLineKeepsOnePlaceEachInOrderOfArrival(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(0, fields{"max_quantity": 2, "items": []fields{harness.Item("42", 1), harness.Item("43", 0)}})
	first := fields{"sku": "42"}
	assert.Equal(t, openapi.Place{Status: sale.EntryNone}, s.Place("ann", id))
	bought := s.Join("ann", id, first)
	assert.Equal(t, sale.EntryOrdered, bought.Status, "until the item sells out, there is nothing to wait for")
	assert.Equal(t, bought, s.Place("ann", id))
	assert.Equal(t, bought, s.Join("ann", id, first))

	statuses := harness.Concurrently(10, func(int) harness.Response { return s.Line(http.MethodPut, "bob", id, first) })
	assert.Equal(t, map[int]int{200: 10}, statuses)
	assert.Equal(t, waitingAt(2), s.Join("cyd", id, first))
	assert.EqualValues(t, 1, s.Join("eve", id, fields{"sku": "43"}).Position, "each item has its own")
	assert.Equal(t, waitingAt(3), s.Join("dee", id, first))
	assert.Equal(t, waitingAt(1), s.Join("bob", id, first))
	s.Line(http.MethodPut, "bob", id, fields{"sku": "43"}).Conflict(sale.CodeAlreadyInLine)
	s.Line(http.MethodPut, "ann", id, fields{"sku": "43"}).Conflict(sale.CodeAlreadyOrdered)
	s.Line(http.MethodPut, "fay", id, fields{"sku": "42", "quantity": 3}).InvalidField("quantity")
	s.Line(http.MethodPut, "fay", id).InvalidField("sku")

	for range 2 {
		assert.Equal(t, sale.EntryLeft, s.Line(http.MethodDelete, "cyd", id).Place().Status)
	}
	assert.Equal(t, waitingAt(2), s.Place("dee", id))
	assert.Equal(t, waitingAt(3), s.Join("cyd", id, first))
	assert.EqualValues(t, 4, s.Audit(id).Waiting)
	assert.EqualValues(t, 3, s.AsAdmin(http.MethodGet, "/sales/"+id, nil).Sale().Items[0].Waiting)

	hidden := s.NewSale(0, fields{"visible_at": harness.InFuture(time.Minute)})
	for _, method := range []string{http.MethodPut, http.MethodGet, http.MethodDelete} {
		s.Line(method, "ann", hidden).NotFound()
		s.Line(method, "ann", "sale_99").NotFound()
	}
	s.Line(http.MethodPut, "ann", s.NewSale(0, fields{"starts_at": harness.InFuture(time.Minute)})).
		Conflict(sale.CodeNotStarted)
}

func TestUnitsThatComeBackGoToTheHeadOfTheLine(t *testing.T) {
	s := harness.OpenShop(t, func(c *app.Config) { c.SweepDelay = harness.Never })
	id := s.NewSale(1, fields{"offer_window_seconds": 600})
	order := s.Buy("first", id)
	for i := range 5 {
		s.Join(fmt.Sprint(i), id, fields{"metadata": fields{"address_id": i}})
	}

	s.OrderAction(order, "cancel").OK()
	order = s.AwaitOffer("0", id)
	assert.Equal(t, 10*time.Minute, order.ExpiresAt.Sub(order.CreatedAt))
	assert.EqualValues(t, `{"address_id":0}`, order.Metadata)
	assert.Equal(t, order, s.Events("order_id=" + order.ID)[0].Event.Data)
	assert.Equal(t, []sale.EventType{"order.created", "order.offered"}, historyTypes(s, order))
	assert.Equal(t, waitingAt(1), s.Place("1", id))

	s.PatchSale(id, fields{"offer_window_seconds": harness.SafeWindowSeconds}).OK()
	s.MarkPaid(order, "pay-1").OK()
	s.Refund(order, true).OK()
	lapsing := s.AwaitOffer("1", id)
	s.PatchSale(id, fields{"offer_window_seconds": 0}).OK()
	s.AwaitStatus(lapsing, sale.Expired) // by its timeout message, as there is no sweeper
	s.AwaitOffer("2", id)

	s.SetStock(id, 5).OK()
	s.AwaitOffer("4", id)
	s.BuyWhenOpen("newcomer", id)
	s.AwaitUnits(id, units{Available: 1, Unpaid: 4})
}

func TestNobodyTakesAUnitAheadOfTheLine(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Start(app.RoleAPI)
	worker := s.Start(app.RoleWorker)
	id := s.NewSale(1)
	late := buyAndExpire(s, "late", id)
	holder := s.BuyWhenOpen("holder", id)
	worker.Stop() // so that nothing offers the unit
	s.Join("ann", id)
	s.OrderAction(holder, "cancel").OK()

	s.TryBuy("newcomer", id).Conflict(sale.CodeSoldOut)
	assert.Equal(t, waitingAt(2), s.Join("newcomer", id))
	assert.Equal(t, []sale.PaymentStatus{"refund_due"}, harness.PaymentStatuses(s.MarkPaid(late, "pay-1").Order(200)))
	s.AsAdmin(http.MethodPost, "/sales/"+id+"/repair", nil).OK()
	s.TryBuy("another", id).Conflict(sale.CodeSoldOut)

	s.Line(http.MethodDelete, "ann", id).OK()
	s.TryBuy("another", id).Conflict(sale.CodeSoldOut)
	s.Line(http.MethodDelete, "newcomer", id).OK()
	s.Buy("another", id)
}

func TestFirstInLineWhoWantsTooManyUnitsBlocksNobody(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(0, fields{"max_quantity": 3})
	s.Join("ann", id, fields{"quantity": 3})
	s.Join("bob", id, fields{"quantity": 2})
	s.Join("cyd", id)
	s.SetStock(id, 1).OK()
	s.AwaitOffer("cyd", id)
	s.SetStock(id, 2).OK()
	s.BuyWhenOpen("newcomer", id) // since nobody in line could use one unit
	assert.EqualValues(t, 1, s.Place("ann", id).Position)

	s.SetStock(id, 6).OK()
	assert.EqualValues(t, 3, s.AwaitOffer("ann", id).Quantity)
	assert.EqualValues(t, 1, s.Place("bob", id).Position)
	s.AwaitUnits(id, units{Available: 1, Unpaid: 5})

	own := s.BuyWhenOpen("bob", id)
	harness.Eventually(t, "bob's own order has closed his entry", func() bool { return s.Audit(id).Waiting == 0 })
	assert.Equal(t, own.ID, s.Place("bob", id).OrderID)
}

func TestOffersStopWhilePausedAndAtTheEnd(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(0)
	s.Join("ann", id)
	s.Join("bob", id)
	s.PatchSale(id, fields{"paused": true, "items": []fields{harness.Item("42", 1)}}).OK()
	awaitOfferPass(s)
	assert.Equal(t, waitingAt(1), s.Join("ann", id), "a repeat is not told that it has lost its place")
	s.Line(http.MethodPut, "cyd", id).Conflict(sale.CodePaused)

	s.PatchSale(id, fields{"paused": false}).OK()
	offer := s.AwaitOffer("ann", id)
	s.PatchSale(id, fields{"ends_at": harness.InFuture(-time.Second)}).OK()
	s.OrderAction(offer, "cancel").OK()
	awaitOfferPass(s)
	assert.Equal(t, sale.EntryEnded, s.Place("bob", id).Status)
	s.Line(http.MethodPut, "cyd", id).Conflict(sale.CodeEnded)
	s.AwaitUnits(id, units{Available: 1})

	s.PatchSale(id, fields{"ends_at": harness.InFuture(time.Hour)}).OK()
	s.AwaitOffer("bob", id)
}

func TestLineOutlivesRedisAndItsProcesses(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1)
	holder := s.AwaitStatus(s.Buy("holder", id), sale.Unpaid)
	s.Join("ann", id)
	s.Join("bob", id)
	s.API.Stop()
	s.DeleteGate(id)

	s.API = nil
	s.Start(app.RoleAll)
	s.Start(app.RoleWorker)
	assert.Equal(t, waitingAt(2), s.Place("bob", id))
	s.OrderAction(holder, "cancel").OK()
	harness.Eventually(t, "the gate is open", func() bool { return s.TryBuy("newcomer", id).Status != 503 })
	s.AwaitOffer("ann", id)
	s.AwaitUnits(id, units{Unpaid: 1})
	assert.Equal(t, 2, s.Count("SELECT COUNT(*) FROM orders"))
}

func TestOfferPublishesACreateAndATimeoutMessage(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(0, fields{"offer_window_seconds": 77})
	s.Join("ann", id)
	s.API.Stop()
	s.API = nil
	proxies := s.UseProxies()
	proxies.RabbitMQ.Apply(&harness.Rule{On: `"offered":true`})
	s.Start(app.RoleAll)
	s.SetStock(id, 1).OK()
	s.AwaitOffer("ann", id)
	proxies.RabbitMQ.AwaitMatch(t)
	s.AwaitQueueDepth("seckill.delay.77s", 1)
	assert.Equal(t, "orders.timeout", s.TakeMessage("seckill.delay.77s").Type)
}

func TestOfferToSomeoneWhoHasJustLeftGoesToTheNext(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Start(app.RoleAPI)
	proxies := s.UseProxies()
	s.Start(app.RoleWorker)
	id := s.NewSale(0)
	s.Join("ann", id)
	s.Join("bob", id)
	release := make(chan struct{})
	proxies.Redis.Apply(&harness.Rule{On: "jwt:ann", Hold: release})
	s.SetStock(id, 1).OK()
	proxies.Redis.AwaitMatch(t)
	s.Line(http.MethodDelete, "ann", id).OK()
	close(release)

	s.AwaitOffer("bob", id)
	assert.Equal(t, sale.EntryLeft, s.Place("ann", id).Status)
	assert.Equal(t, 1, s.Count("SELECT COUNT(*) FROM order_events WHERE type = 'order.offered'"))
	s.AwaitUnits(id, units{Unpaid: 1})
}

func TestJoinThatTheGateMissedStillCounts(t *testing.T) {
	s, proxies := openProxiedShop(t)
	id := s.NewSale(0)
	proxies.Redis.Apply(&harness.Rule{On: s.ScriptHash("join_line.lua"), Refuse: true})
	s.Line(http.MethodPut, "ann", id).Refused(503, sale.CodeUnavailable)
	proxies.Redis.Restore()
	s.SetStock(id, 1).OK()
	s.Start(app.RoleWorker)
	s.AwaitOffer("ann", id)
}

func TestRepeatThatMeetsItsOwnOfferGetsNoSecondPlace(t *testing.T) {
	s, proxies := openProxiedShop(t)
	id := s.NewSale(0)
	s.Join("ann", id)
	s.Start(app.RoleWorker)
	var order openapi.Order
	harness.Eventually(t, "the repeat outlasts its delay", func() bool { // the API gives Redis only a second
		release, repeated := make(chan struct{}), make(chan harness.Response)
		before := proxies.Redis.MatchCount()
		proxies.Redis.Apply(&harness.Rule{On: "jwt:ann", Times: 1, HoldReply: release})
		go func() { repeated <- s.Line(http.MethodPut, "ann", id) }()
		harness.Eventually(t, "the gate has been asked", func() bool { return proxies.Redis.MatchCount() > before })
		s.SetStock(id, 1).OK()
		order = s.AwaitOffer("ann", id)
		close(release)
		r := <-repeated
		return r.Status == 200 && assert.Equal(t, order.ID, r.Place().OrderID)
	})
	assert.Equal(t, 1, s.Count("SELECT COUNT(*) FROM entries"))
}

func TestLeavingAndJoiningAgainCannotFillTheLine(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(0)
	for range sale.MaxLeaves {
		s.Join("script", id)
		s.Line(http.MethodDelete, "script", id).OK()
	}
	assert.Equal(t, waitingAt(1), s.Join("script", id))
	s.Line(http.MethodDelete, "script", id).Conflict(sale.CodeLeftTooOften)
}
