package api

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func TestLatePaymentRevivesAnOrderOnlyIfItCan(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(3)
	revived, reordered, tooLate := buyAndExpire(s, "ann", id), buyAndExpire(s, "bob", id), buyAndExpire(s, "cyd", id)
	s.BuyWhenOpen("bob", id)

	statuses := harness.Concurrently(10, func(i int) harness.Response {
		return s.ReportPayment("succeeded", revived, fmt.Sprint("pay-", i%2))
	})
	assert.Equal(t, map[int]int{200: 10}, statuses)
	paid := s.ReadOrder(revived)
	assert.Equal(t, sale.Paid, paid.Status)
	assert.ElementsMatch(t, []sale.PaymentStatus{"applied", "refund_due"}, harness.PaymentStatuses(paid))
	assert.Equal(t, paid, s.TryBuy("ann", id).Order(200))

	payments := harness.PaymentStatuses(s.MarkPaid(reordered, "pay-bob").Order(200))
	assert.Equal(t, []sale.PaymentStatus{"refund_due"}, payments, "a unit is left, but bob holds another order")
	last := s.Buy("dee", id)
	s.ReportPayment("succeeded", tooLate, "pay-cyd").OK()
	want := []sale.EventType{"order.created", "order.expired", "payment.pending", "payment.refund_due"}
	assert.Equal(t, want, historyTypes(s, tooLate))
	s.AwaitUnits(id, units{Paid: 1, Unpaid: 2})

	s.OrderAction(last, "cancel").OK()
	s.ReportPayment("succeeded", tooLate, "pay-cyd").OK()
	assert.Equal(t, sale.Expired, s.ReadOrder(tooLate).Status, "what is owed back stays so")
	s.Refund(revived, true).OK()
	assert.Equal(t, sale.Refunded, s.MarkPaid(revived, "again").Order(200).Status)
	assert.Equal(t, sale.Cancelled, s.MarkPaid(last, "pay-dee").Order(200).Status)
	s.AwaitUnits(id, units{Available: 2, Unpaid: 1})
}

func TestLatePaymentsAndNewShoppersShareTheLastUnits(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(10, fields{"payment_window_seconds": 1})
	var late []openapi.Order
	for i := range 10 {
		late = append(late, s.Buy(fmt.Sprint("late", i), id))
	}
	s.AwaitUnits(id, units{Available: 10})
	s.Extend(id, time.Hour).OK()

	won := harness.Concurrently(16, func(i int) harness.Response {
		if i < len(late) {
			return s.ReportPayment("succeeded", late[i], "pay-"+late[i].ID)
		}
		return s.TryBuy(fmt.Sprint("new", i), id)
	})[202]
	s.AwaitUnits(id, units{Paid: int64(10 - won), Unpaid: int64(won)})
	want := openapi.Money{Currency: "CNY", Received: 799000, Applied: 79900 * int64(10-won), Owed: 79900 * int64(won)}
	assert.Equal(t, want, s.Audit(id).Money)
	assert.Zero(t, s.Count("SELECT COUNT(*) FROM orders WHERE status = 'rejected'"))
}

func TestLatePaymentRevivesAnOrderAfterItsSale(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(4)
	ended, settled, doubled := buyAndExpire(s, "ann", id), buyAndExpire(s, "bob", id), buyAndExpire(s, "cyd", id)
	s.MarkPaid(s.BuyWhenOpen("cyd", id), "pay-cyd").OK()
	s.PatchSale(id, fields{"paused": true, "ends_at": harness.InFuture(-time.Second)}).OK()
	assert.Equal(t, sale.Paid, s.MarkPaid(ended, "pay-ann").Order(200).Status)

	s.PatchSale(id, fields{"ends_at": harness.InFuture(-10 * time.Minute)}).OK()
	harness.Eventually(t, "the sale is settled", func() bool {
		return s.Count("SELECT settled AND NOT gate_kept FROM sales") == 1
	})
	assert.Equal(t, sale.Expired, s.MarkPaid(doubled, "late-cyd").Order(200).Status)
	assert.Equal(t, sale.Paid, s.MarkPaid(settled, "pay-bob").Order(200).Status)
	s.AwaitUnits(id, units{Available: 1, Paid: 3})

	s.PatchSale(id, fields{"ends_at": harness.InFuture(time.Hour)}).OK()
	s.Refund(settled, true).OK()
	s.AwaitUnits(id, units{Available: 2, Paid: 2})
}

func TestLatePaymentWaitsForRedis(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	proxies := s.UseProxies()
	s.Start(app.RoleAll)
	id := s.NewSale(1)
	order := s.AwaitStatus(s.Buy("ann", id), sale.Unpaid)

	// The gate misses the expiry too, and still holds the unit for this very order.
	proxies.Redis.TakeDown()
	makeOverdue(s, order, time.Minute)
	s.AwaitStatus(order, sale.Expired)
	s.ReportPayment("succeeded", order, "pay-1").OK()
	assert.Equal(t, []sale.PaymentStatus{"pending"}, harness.PaymentStatuses(s.ReadOrder(order)))

	proxies.Redis.Restore()
	s.AwaitStatus(order, sale.Paid)
	s.AwaitUnits(id, units{Paid: 1})
	assert.Zero(t, s.Count("SELECT COUNT(*) FROM order_events WHERE type = 'payment.refund_due'"))
}

func TestLatePaymentResponseShowsARevivalThatAWorkerMade(t *testing.T) {
	s, proxies := openProxiedShop(t)
	s.Start(app.RoleWorker)
	id := s.NewSale(100)
	harness.Eventually(t, "the response outlasts its delay", func() bool { // the API gives Redis only a second
		order := buyAndExpire(s, time.Now().String(), id)
		before := proxies.Redis.MatchCount()
		release, responded := make(chan struct{}), make(chan harness.Response)
		proxies.Redis.Apply(&harness.Rule{On: order.ID + ":2", Hold: release})
		go func() { responded <- s.MarkPaid(order, order.ID) }()
		harness.Eventually(t, "the worker has revived it", func() bool {
			return s.Count("SELECT status = 'paid' FROM orders WHERE id = ?", order.ID) == 1 &&
				s.Redis.HLen(t.Context(), s.GateKey(id, "queued")).Val() == 0
		})
		close(release)
		return (<-responded).Order(200).Status == sale.Paid && proxies.Redis.MatchCount() > before
	})
}

// revivalOnlyInGate leaves a revival that the gate has granted and the ledger has not recorded. No worker is running.
func revivalOnlyInGate(t *testing.T) (s *harness.Shop, saleID string, order openapi.Order) {
	s, proxies := openProxiedShop(t)
	worker := s.Start(app.RoleWorker)
	saleID = s.NewSale(1)
	order = buyAndExpire(s, "ann", saleID)
	s.AwaitUnits(saleID, units{Available: 1})
	worker.Stop()

	proxies.Redis.Apply(&harness.Rule{On: order.ID + ":2", DropReply: true})
	defer proxies.Redis.Restore()
	harness.Eventually(t, "the gate has granted it", func() bool { // the first call may only load the script
		s.ReportPayment("succeeded", order, "pay-1").OK()
		return s.Redis.HExists(t.Context(), s.GateKey(saleID, "queued"), order.ID+":2").Val()
	})
	return s, saleID, order
}

func TestRevivalWhoseRedisReplyWasLostIsFinished(t *testing.T) {
	s, id, order := revivalOnlyInGate(t)
	s.AwaitUnits(id, units{Queued: 1})
	assert.EqualValues(t, 79900, s.Audit(id).Money.Pending)
	s.TryBuy("bob", id).Conflict(sale.CodeSoldOut)
	assert.Equal(t, sale.Paid, s.TryBuy("ann", id).Order(200).Status)
	assert.Equal(t, sale.Paid, s.ReadOrder(order).Status)
	s.AwaitUnits(id, units{Paid: 1})
}

func TestRevivalWhosePaymentIsRefundedGivesItsUnitBack(t *testing.T) {
	s, id, order := revivalOnlyInGate(t)
	s.ReportPayment("refunded", order, "pay-1").OK()
	worker := s.Start(app.RoleWorker)
	s.AwaitUnits(id, units{Available: 1})
	assert.Zero(t, worker.Metric(t, "seckill_gate_rebuilds_total"))
	assert.Equal(t, sale.Paid, s.MarkPaid(order, "pay-2").Order(200).Status)
	s.AwaitUnits(id, units{Paid: 1})
}

func TestRevivalOutlivesTheLossOfRedis(t *testing.T) {
	s, id, order := revivalOnlyInGate(t)
	s.DeleteGate(id)
	s.Start(app.RoleWorker)
	s.AwaitStatus(order, sale.Paid)
	s.AwaitUnits(id, units{Paid: 1})
}
