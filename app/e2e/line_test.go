package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func (s *shop) line(method, shopper, saleID string, body ...fields) reply {
	s.t.Helper()
	if len(body) == 0 {
		return s.shopper(shopper, method, "/v1/sales/"+saleID+"/line", nil)
	}
	return s.shopper(shopper, method, "/v1/sales/"+saleID+"/line", body[0])
}

func (r reply) place() openapi.Place { r.t.Helper(); return as[openapi.Place](r, http.StatusOK) }

func (s *shop) join(shopper, saleID string, body ...fields) openapi.Place {
	s.t.Helper()
	return s.line(http.MethodPut, shopper, saleID, body...).place()
}

func (s *shop) place(shopper, saleID string) openapi.Place {
	s.t.Helper()
	return s.line(http.MethodGet, shopper, saleID).place()
}

func waitingAt(position int64) openapi.Place {
	return openapi.Place{Status: sale.EntryWaiting, Position: position, SKU: "42", Quantity: 1, Price: new(int64(79900))}
}

func (s *shop) awaitPlace(shopper, saleID string, status sale.EntryStatus) (place openapi.Place) {
	s.t.Helper()
	eventually(s.t, fmt.Sprintf("%s is %s", shopper, status), func() bool {
		place = s.place(shopper, saleID)
		return place.Status == status
	})
	return place
}

func (s *shop) awaitOffer(shopper, saleID string) openapi.Order {
	s.t.Helper()
	order := s.read(openapi.Order{ShopperID: shopper, ID: s.awaitPlace(shopper, saleID, sale.EntryOrdered).OrderID})
	require.True(s.t, order.Offered)
	return order
}

// awaitOfferer returns once the offerer has made a whole pass, which a sale of its own shows.
func (s *shop) awaitOfferer() {
	s.t.Helper()
	other := s.newSale(0)
	for i, shopper := range []string{"first", "second"} {
		s.join(shopper, other)
		s.setStock(other, i+1).ok()
		s.awaitOffer(shopper, other)
	}
}

func TestLineKeepsOnePlaceEachInOrderOfArrival(t *testing.T) {
	s := openShop(t)
	id := s.newSale(0, fields{"max_quantity": 2, "items": []fields{item("42", 1), item("43", 0)}})
	first := fields{"sku": "42"}
	assert.Equal(t, openapi.Place{Status: sale.EntryNone}, s.place("ann", id))
	bought := s.join("ann", id, first)
	assert.Equal(t, sale.EntryOrdered, bought.Status, "until the item sells out, there is nothing to wait for")
	assert.Equal(t, bought, s.place("ann", id))
	assert.Equal(t, bought, s.join("ann", id, first))

	assert.Equal(t, map[int]int{200: 10}, together(10, func(int) reply { return s.line(http.MethodPut, "bob", id, first) }))
	assert.Equal(t, waitingAt(2), s.join("cyd", id, first))
	assert.EqualValues(t, 1, s.join("eve", id, fields{"sku": "43"}).Position, "each item has its own")
	assert.Equal(t, waitingAt(3), s.join("dee", id, first))
	assert.Equal(t, waitingAt(1), s.join("bob", id, first))
	s.line(http.MethodPut, "bob", id, fields{"sku": "43"}).conflict(sale.CodeAlreadyInLine)
	s.line(http.MethodPut, "ann", id, fields{"sku": "43"}).conflict(sale.CodeAlreadyOrdered)
	assert.Equal(t, "quantity", s.line(http.MethodPut, "fay", id, fields{"sku": "42", "quantity": 3}).refused(400, sale.CodeInvalid).Field)
	assert.Equal(t, "sku", s.line(http.MethodPut, "fay", id).refused(400, sale.CodeInvalid).Field)

	for range 2 {
		assert.Equal(t, sale.EntryLeft, s.line(http.MethodDelete, "cyd", id).place().Status)
	}
	assert.Equal(t, waitingAt(2), s.place("dee", id))
	assert.Equal(t, waitingAt(3), s.join("cyd", id, first))
	assert.EqualValues(t, 4, s.audit(id).Waiting)
	assert.EqualValues(t, 3, s.admin(http.MethodGet, "/sales/"+id, nil).sale().Items[0].Waiting)

	hidden := s.newSale(0, fields{"visible_at": inFuture(time.Minute)})
	for _, method := range []string{http.MethodPut, http.MethodGet, http.MethodDelete} {
		s.line(method, "ann", hidden).notFound()
		s.line(method, "ann", "sale_99").notFound()
	}
	s.line(http.MethodPut, "ann", s.newSale(0, fields{"starts_at": inFuture(time.Minute)})).conflict(sale.CodeNotStarted)
}

func TestUnitsThatComeBackGoToTheHeadOfTheLine(t *testing.T) {
	s := openShop(t, func(c *app.Config) { c.SweepDelay = never })
	id := s.newSale(1, fields{"offer_window_seconds": 600})
	order := s.buy("first", id)
	for i := range 5 {
		s.join(fmt.Sprint(i), id, fields{"metadata": fields{"address_id": i}})
	}

	s.act(order, "cancel").ok()
	order = s.awaitOffer("0", id)
	assert.Equal(t, 10*time.Minute, order.ExpiresAt.Sub(order.CreatedAt))
	assert.EqualValues(t, `{"address_id":0}`, order.Metadata)
	assert.Equal(t, order, s.events("order_id=" + order.ID)[0].Event.Data)
	assert.Equal(t, []sale.EventType{"order.created", "order.offered"}, s.historyTypes(order))
	assert.Equal(t, waitingAt(1), s.place("1", id))

	s.patch(id, fields{"offer_window_seconds": outlastsRecording}).ok()
	s.markPaid(order, "pay-1").ok()
	s.refund(order, true).ok()
	lapsing := s.awaitOffer("1", id)
	s.patch(id, fields{"offer_window_seconds": 0}).ok()
	s.await(lapsing, sale.Expired) // by its delay message, as there is no sweeper
	s.awaitOffer("2", id)

	s.setStock(id, 5).ok()
	s.awaitOffer("4", id)
	s.buyWhenOpen("newcomer", id)
	s.settles(id, units{available: 1, unpaid: 4})
}

func TestNobodyTakesAUnitAheadOfTheLine(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.start(app.RoleAPI)
	worker := s.start(app.RoleWorker)
	id := s.newSale(1)
	late := s.lapse("late", id)
	holder := s.buyWhenOpen("holder", id)
	worker.stop() // so that the unit lies there
	s.join("ann", id)
	s.act(holder, "cancel").ok()

	s.try("newcomer", id).conflict(sale.CodeSoldOut)
	assert.Equal(t, waitingAt(2), s.join("newcomer", id))
	assert.Equal(t, []sale.PaymentStatus{"refund_due"}, paymentStatuses(s.markPaid(late, "pay-1").order(200)))
	s.admin(http.MethodPost, "/sales/"+id+"/repair", nil).ok()
	s.try("another", id).conflict(sale.CodeSoldOut)

	s.line(http.MethodDelete, "ann", id).ok()
	s.try("another", id).conflict(sale.CodeSoldOut)
	s.line(http.MethodDelete, "newcomer", id).ok()
	s.buy("another", id)
}

func TestHeadThatWantsTooMuchBlocksNobody(t *testing.T) {
	s := openShop(t)
	id := s.newSale(0, fields{"max_quantity": 3})
	s.join("ann", id, fields{"quantity": 3})
	s.join("bob", id, fields{"quantity": 2})
	s.join("cyd", id)
	s.setStock(id, 1).ok()
	s.awaitOffer("cyd", id)
	s.setStock(id, 2).ok()
	s.buyWhenOpen("newcomer", id) // since nobody in line could use one unit
	assert.EqualValues(t, 1, s.place("ann", id).Position)

	s.setStock(id, 6).ok()
	assert.EqualValues(t, 3, s.awaitOffer("ann", id).Quantity)
	assert.EqualValues(t, 1, s.place("bob", id).Position)
	s.settles(id, units{available: 1, unpaid: 5})

	own := s.buyWhenOpen("bob", id)
	eventually(t, "bob's own order has closed his entry", func() bool { return s.audit(id).Waiting == 0 })
	assert.Equal(t, own.ID, s.place("bob", id).OrderID)
}

func TestOffersStopWhilePausedAndAtTheEnd(t *testing.T) {
	s := openShop(t)
	id := s.newSale(0)
	s.join("ann", id)
	s.join("bob", id)
	s.patch(id, fields{"paused": true, "items": []fields{item("42", 1)}}).ok()
	s.awaitOfferer()
	assert.Equal(t, waitingAt(1), s.join("ann", id), "a repeat is not told that it has lost its place")
	s.line(http.MethodPut, "cyd", id).conflict(sale.CodePaused)

	s.patch(id, fields{"paused": false}).ok()
	offer := s.awaitOffer("ann", id)
	s.patch(id, fields{"ends_at": inFuture(-time.Second)}).ok()
	s.act(offer, "cancel").ok()
	s.awaitOfferer()
	assert.Equal(t, sale.EntryEnded, s.place("bob", id).Status)
	s.line(http.MethodPut, "cyd", id).conflict(sale.CodeEnded)
	s.settles(id, units{available: 1})

	s.patch(id, fields{"ends_at": inFuture(time.Hour)}).ok()
	s.awaitOffer("bob", id)
}

func TestLineOutlivesRedisAndItsProcesses(t *testing.T) {
	s := openShop(t)
	id := s.newSale(1)
	holder := s.await(s.buy("holder", id), sale.Unpaid)
	s.join("ann", id)
	s.join("bob", id)
	s.api.stop()
	s.loseRedis(id)

	s.api = nil
	s.start(app.RoleAll)
	s.start(app.RoleWorker)
	assert.Equal(t, waitingAt(2), s.place("bob", id))
	s.act(holder, "cancel").ok()
	eventually(t, "the gate is open", func() bool { return s.try("newcomer", id).status != 503 })
	s.awaitOffer("ann", id)
	s.settles(id, units{unpaid: 1})
	assert.Equal(t, 2, s.count("SELECT COUNT(*) FROM orders"))
}

func TestOfferTravelsAsACreateAndADelayMessage(t *testing.T) {
	s := openShop(t)
	id := s.newSale(0, fields{"offer_window_seconds": 77})
	s.join("ann", id)
	s.api.stop()
	s.api = nil
	w := s.wire()
	w.rabbitmq.apply(&rule{on: `"offered":true`})
	s.start(app.RoleAll)
	s.setStock(id, 1).ok()
	s.awaitOffer("ann", id)
	w.rabbitmq.awaitStrike(t)
	s.awaitDepth("seckill.delay.77s", 1)
	assert.Equal(t, "orders.timeout", s.take("seckill.delay.77s").Type)
}

func TestOfferToSomeoneWhoHasJustLeftGoesToTheNext(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.start(app.RoleAPI)
	w := s.wire()
	s.start(app.RoleWorker)
	id := s.newSale(0)
	s.join("ann", id)
	s.join("bob", id)
	release := make(chan struct{})
	w.redisWire.apply(&rule{on: "jwt:ann", hold: release})
	s.setStock(id, 1).ok()
	w.redisWire.awaitStrike(t)
	s.line(http.MethodDelete, "ann", id).ok()
	close(release)

	s.awaitOffer("bob", id)
	assert.Equal(t, sale.EntryLeft, s.place("ann", id).Status)
	assert.Equal(t, 1, s.count("SELECT COUNT(*) FROM order_events WHERE type = 'order.offered'"))
	s.settles(id, units{unpaid: 1})
}

func TestJoinThatTheGateMissedStillCounts(t *testing.T) {
	s, w := wiredShop(t)
	id := s.newSale(0)
	w.redisWire.apply(&rule{on: s.script("join_line.lua"), refuse: true})
	s.line(http.MethodPut, "ann", id).refused(503, sale.CodeUnavailable)
	w.redisWire.heal()
	s.setStock(id, 1).ok()
	s.start(app.RoleWorker)
	s.awaitOffer("ann", id)
}

func TestRepeatThatMeetsItsOwnOfferGetsNoSecondPlace(t *testing.T) {
	s, w := wiredShop(t)
	id := s.newSale(0)
	s.join("ann", id)
	s.start(app.RoleWorker)
	var order openapi.Order
	eventually(t, "the repeat outlasts its delay", func() bool { // the API gives Redis only a second
		release, repeated := make(chan struct{}), make(chan reply)
		before := w.redisWire.struck.Load()
		w.redisWire.apply(&rule{on: "jwt:ann", times: 1, holdReply: release})
		go func() { repeated <- s.line(http.MethodPut, "ann", id) }()
		eventually(t, "the gate has been asked", func() bool { return w.redisWire.struck.Load() > before })
		s.setStock(id, 1).ok()
		order = s.awaitOffer("ann", id)
		close(release)
		r := <-repeated
		return r.status == 200 && assert.Equal(t, order.ID, r.place().OrderID)
	})
	assert.Equal(t, 1, s.count("SELECT COUNT(*) FROM entries"))
}

func TestLeavingAndJoiningAgainCannotFillTheLine(t *testing.T) {
	s := openShop(t)
	id := s.newSale(0)
	for range sale.MaxLeaves {
		s.join("script", id)
		s.line(http.MethodDelete, "script", id).ok()
	}
	assert.Equal(t, waitingAt(1), s.join("script", id))
	s.line(http.MethodDelete, "script", id).conflict(sale.CodeLeftTooOften)
}
