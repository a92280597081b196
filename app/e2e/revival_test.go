package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// lapse buys an order and lets it expire.
func (s *shop) lapse(shopper, saleID string) openapi.Order {
	s.t.Helper()
	order := s.await(s.buyWhenOpen(shopper, saleID), sale.Unpaid)
	s.age(order, time.Minute)
	return s.await(order, sale.Expired)
}

func TestLatePaymentRevivesAnOrderOnlyIfItCan(t *testing.T) {
	s := openShop(t)
	id := s.newSale(3)
	revived, reordered, tooLate := s.lapse("ann", id), s.lapse("bob", id), s.lapse("cyd", id)
	s.buyWhenOpen("bob", id)

	assert.Equal(t, map[int]int{200: 10}, together(10, func(i int) reply { return s.report("succeeded", revived, fmt.Sprint("pay-", i%2)) }))
	paid := s.read(revived)
	assert.Equal(t, sale.Paid, paid.Status)
	assert.ElementsMatch(t, []sale.PaymentStatus{"applied", "refund_due"}, paymentStatuses(paid))
	assert.Equal(t, paid, s.try("ann", id).order(200))

	assert.Equal(t, []sale.PaymentStatus{"refund_due"}, paymentStatuses(s.markPaid(reordered, "pay-bob").order(200)), "a unit is left, but bob holds another order")
	last := s.buy("dee", id)
	s.report("succeeded", tooLate, "pay-cyd").ok()
	assert.Equal(t, []sale.EventType{"order.created", "order.expired", "payment.pending", "payment.refund_due"}, s.historyTypes(tooLate))
	s.settles(id, units{paid: 1, unpaid: 2})

	s.act(last, "cancel").ok()
	s.report("succeeded", tooLate, "pay-cyd").ok()
	assert.Equal(t, sale.Expired, s.read(tooLate).Status, "what is owed back stays so")
	s.refund(revived, true).ok()
	assert.Equal(t, sale.Refunded, s.markPaid(revived, "again").order(200).Status)
	assert.Equal(t, sale.Cancelled, s.markPaid(last, "pay-dee").order(200).Status)
	s.settles(id, units{available: 2, unpaid: 1})
}

func TestLatePaymentsAndNewShoppersShareTheLastUnits(t *testing.T) {
	s := openShop(t)
	id := s.newSale(10, fields{"payment_window_seconds": 1})
	var late []openapi.Order
	for i := range 10 {
		late = append(late, s.buy(fmt.Sprint("late", i), id))
	}
	s.settles(id, units{available: 10})
	s.extend(id, time.Hour).ok()

	won := together(16, func(i int) reply {
		if i < len(late) {
			return s.report("succeeded", late[i], "pay-"+late[i].ID)
		}
		return s.try(fmt.Sprint("new", i), id)
	})[202]
	s.settles(id, units{paid: int64(10 - won), unpaid: int64(won)})
	assert.Equal(t, openapi.Money{Currency: "CNY", Received: 799000, Applied: 79900 * int64(10-won), Owed: 79900 * int64(won)}, s.audit(id).Money)
	assert.Zero(t, s.count("SELECT COUNT(*) FROM orders WHERE status = 'rejected'"))
}

func TestLatePaymentRevivesAnOrderAfterItsSale(t *testing.T) {
	s := openShop(t)
	id := s.newSale(4)
	ended, settled, doubled := s.lapse("ann", id), s.lapse("bob", id), s.lapse("cyd", id)
	s.markPaid(s.buyWhenOpen("cyd", id), "pay-cyd").ok()
	s.patch(id, fields{"paused": true, "ends_at": inFuture(-time.Second)}).ok()
	assert.Equal(t, sale.Paid, s.markPaid(ended, "pay-ann").order(200).Status)

	s.patch(id, fields{"ends_at": inFuture(-10 * time.Minute)}).ok()
	eventually(t, "the sale is settled", func() bool { return s.count("SELECT settled AND NOT gate_kept FROM sales") == 1 })
	assert.Equal(t, sale.Expired, s.markPaid(doubled, "late-cyd").order(200).Status)
	assert.Equal(t, sale.Paid, s.markPaid(settled, "pay-bob").order(200).Status)
	s.settles(id, units{available: 1, paid: 3})

	s.patch(id, fields{"ends_at": inFuture(time.Hour)}).ok()
	s.refund(settled, true).ok()
	s.settles(id, units{available: 2, paid: 2})
}

func TestLatePaymentWaitsForRedis(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	w := s.wire()
	s.start(app.RoleAll)
	id := s.newSale(1)
	order := s.await(s.buy("ann", id), sale.Unpaid)

	// The gate misses the expiry too, and still holds the unit for this very order.
	w.redisWire.takeAway()
	s.age(order, time.Minute)
	s.await(order, sale.Expired)
	s.report("succeeded", order, "pay-1").ok()
	assert.Equal(t, []sale.PaymentStatus{"pending"}, paymentStatuses(s.read(order)))

	w.redisWire.heal()
	s.await(order, sale.Paid)
	s.settles(id, units{paid: 1})
	assert.Zero(t, s.count("SELECT COUNT(*) FROM order_events WHERE type = 'payment.refund_due'"))
}

func TestLatePaymentIsAnsweredWithARevivalThatAWorkerMade(t *testing.T) {
	s, w := wiredShop(t)
	s.start(app.RoleWorker)
	id := s.newSale(100)
	eventually(t, "the answer outlasts its delay", func() bool { // the API gives Redis only a second
		order, before := s.lapse(time.Now().String(), id), w.redisWire.struck.Load()
		release, answered := make(chan struct{}), make(chan reply)
		w.redisWire.apply(&rule{on: order.ID + ":2", hold: release})
		go func() { answered <- s.markPaid(order, order.ID) }()
		eventually(t, "the worker has revived it", func() bool {
			return s.count("SELECT status = 'paid' FROM orders WHERE id = ?", order.ID) == 1 && s.redis.HLen(t.Context(), s.key(id, "queued")).Val() == 0
		})
		close(release)
		return (<-answered).order(200).Status == sale.Paid && w.redisWire.struck.Load() > before
	})
}

// grantUnheard leaves the gate with a revival that the ledger has not heard of, and no worker running.
func grantUnheard(t *testing.T) (s *shop, saleID string, order openapi.Order) {
	s, w := wiredShop(t)
	worker := s.start(app.RoleWorker)
	saleID = s.newSale(1)
	order = s.lapse("ann", saleID)
	s.settles(saleID, units{available: 1})
	worker.stop()

	w.redisWire.apply(&rule{on: order.ID + ":2", dropReply: true})
	defer w.redisWire.heal()
	eventually(t, "the gate has granted it", func() bool { // the first call may only teach Redis the script
		s.report("succeeded", order, "pay-1").ok()
		return s.redis.HExists(t.Context(), s.key(saleID, "queued"), order.ID+":2").Val()
	})
	return s, saleID, order
}

func TestRevivalWhoseGrantWasUnheardIsFinished(t *testing.T) {
	s, id, order := grantUnheard(t)
	s.settles(id, units{queued: 1})
	assert.EqualValues(t, 79900, s.audit(id).Money.Pending)
	s.try("bob", id).conflict(sale.CodeSoldOut)
	assert.Equal(t, sale.Paid, s.try("ann", id).order(200).Status)
	assert.Equal(t, sale.Paid, s.read(order).Status)
	s.settles(id, units{paid: 1})
}

func TestRevivalThatCameToNothingGivesItsUnitBack(t *testing.T) {
	s, id, order := grantUnheard(t)
	s.report("refunded", order, "pay-1").ok()
	worker := s.start(app.RoleWorker)
	s.settles(id, units{available: 1})
	assert.Zero(t, worker.metric(t, "seckill_gate_rebuilds_total"))
	assert.Equal(t, sale.Paid, s.markPaid(order, "pay-2").order(200).Status)
	s.settles(id, units{paid: 1})
}

func TestRevivalOutlivesTheLossOfRedis(t *testing.T) {
	s, id, order := grantUnheard(t)
	s.loseRedis(id)
	s.start(app.RoleWorker)
	s.await(order, sale.Paid)
	s.settles(id, units{paid: 1})
}
