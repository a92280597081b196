package api

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func tryBuyWithKey(s *harness.Shop, shopper, saleID, key string, body ...fields) harness.Response {
	s.T.Helper()
	if len(body) == 0 {
		body = []fields{{}}
	}
	header := withKey(harness.Bearer(s.Token(shopper)), key)
	return s.Send(http.MethodPost, "/v1/sales/"+saleID+"/orders", header, body[0])
}

func TestPurchaseWithAKeyNeverMakesASecondOrder(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(5, fields{"max_quantity": 2})
	cancelled := tryBuyWithKey(s, "ann", id, "press 1").Order(202)
	s.OrderAction(cancelled, "cancel").OK()
	expired := s.AwaitStatus(tryBuyWithKey(s, "ann", id, "press 2").Order(202), sale.Unpaid)
	makeOverdue(s, expired, time.Minute)
	s.AwaitStatus(expired, sale.Expired)
	live := tryBuyWithKey(s, "ann", id, "press 3").Order(202)
	tryBuyWithKey(s, "bob", id, "press 1").Order(202) // keys are each shopper's own

	for range 2 {
		s.AwaitUnits(id, units{Available: 3, Unpaid: 2})
		for key, first := range map[string]openapi.Order{"press 1": cancelled, "press 2": expired, "press 3": live} {
			assert.Equal(t, s.ReadOrder(first), tryBuyWithKey(s, "ann", id, key).Order(200))
			tryBuyWithKey(s, "ann", id, key, fields{"quantity": 2}).Conflict(sale.CodeKeyReused)
		}
		s.DeleteGate(id)
	}
	s.Audit(id)
	s.OrderAction(live, "cancel").OK()
	joined := s.Send(http.MethodPut, "/v1/sales/"+id+"/line", withKey(harness.Bearer(s.Token("ann")), "press 3"), nil)
	assert.Equal(t, live.ID, joined.Place().OrderID)
	assert.Equal(t, 4, s.Count("SELECT COUNT(*) FROM orders"))
	tryBuyWithKey(s, "ann", id, strings.Repeat("k", 256)).InvalidField("Idempotency-Key")
}

func TestKeyHoldsWhenRedisMissedTheCancellation(t *testing.T) {
	s, proxies := openProxiedShop(t)
	id := s.NewSale(2)
	orders := []openapi.Order{
		tryBuyWithKey(s, "ann", id, "key").Order(202), tryBuyWithKey(s, "bob", id, "key").Order(202),
	}
	proxies.Redis.Apply(&harness.Rule{On: s.ScriptHash("recover_stock.lua"), Refuse: true})
	for _, order := range orders {
		s.OrderAction(order, "cancel").OK()
	}
	proxies.Redis.Restore()
	assert.Equal(t, sale.Cancelled, tryBuyWithKey(s, "ann", id, "key").Order(200).Status)
	s.Start(app.RoleWorker)
	s.AwaitUnits(id, units{Available: 2})
	assert.Equal(t, orders[1].ID, tryBuyWithKey(s, "bob", id, "key").Order(200).ID)
}

func TestPaymentIDReportedForASecondOrderIsShown(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(3)
	first, second, third := s.Buy("ann", id), s.Buy("bob", id), s.Buy("cyd", id)
	s.ReportPayment("succeeded", first, "pay-1").OK()
	assert.Equal(t, map[int]int{200: 6}, harness.Concurrently(6, func(i int) harness.Response {
		return s.ReportPayment("succeeded", []openapi.Order{second, third}[i%2], "pay-1")
	}))
	var orderIDs []string
	for _, payment := range listPayments(s, "status=unmatched").Data {
		assert.Equal(t, "pay-1", payment.ID)
		assert.Contains(t, payment.Problem, "another order")
		orderIDs = append(orderIDs, *payment.OrderID)
	}
	assert.ElementsMatch(t, []string{second.ID, third.ID}, orderIDs)
	assert.Empty(t, s.AwaitStatus(second, sale.Unpaid).Payments)
	s.MarkPaid(second, "pay-1").Conflict(sale.CodePaymentInUse)
	s.AwaitUnits(id, units{Unpaid: 2, Paid: 1})
	assert.Equal(t, first.Amount, s.Audit(id).Money.Received)

	// Paging visits each of the three once.
	all := listPayments(s, "").Data
	require.Len(t, all, 3)
	for i, last := range all {
		assert.Equal(t, all[i+1:], listPayments(s, "starting_after=pay-1&starting_after_order="+*last.OrderID).Data)
	}
	assert.Empty(t, listPayments(s, "starting_after=pay-1").Data)

	// Its refund is its own, and leaves the first order paid.
	s.ReportPayment("refunded", second, "pay-1").OK()
	assert.Len(t, listPayments(s, "status=unmatched").Data, 1)
	s.ReportPayment("succeeded", second, "pay-2").OK()
	s.AwaitUnits(id, units{Unpaid: 1, Paid: 2})
}

func TestOrderRefundedAtTheProviderCanBeRestocked(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(2)
	orders := []openapi.Order{s.Buy("ann", id), s.Buy("bob", id)}
	for _, order := range orders {
		s.ReportPayment("succeeded", order, order.ID).OK()
		s.ReportPayment("refunded", order, order.ID).OK()
	}
	s.AwaitUnits(id, units{WrittenOff: 2})
	s.Refund(orders[0], false).OK()

	s.RunCommand("order", "refund", orders[0].ID, "--restock")
	s.Refund(orders[0], true).OK()
	s.Refund(orders[0], false).Conflict(sale.CodeNotRefundable)
	s.Buy("cyd", id)
	s.TryBuy("dan", id).Conflict(sale.CodeSoldOut)
	assert.Contains(t, historyTypes(s, orders[0]), sale.EventType("order.restocked"))
	assert.Zero(t, s.API.Metric(t, "seckill_gate_rebuilds_total"))

	s.DeleteGate(id)
	s.AwaitUnits(id, units{Unpaid: 1, WrittenOff: 1})
	s.Refund(orders[1], true).OK()
	s.Buy("dan", id)
	s.AwaitUnits(id, units{Unpaid: 2})
}

func TestRestockThatArrivesBeforeItsWriteOffFreesTheUnitsOnce(t *testing.T) {
	s, proxies := openProxiedShop(t)
	id := s.NewSale(2)
	changed, batched := s.Buy("ann", id), s.Buy("bob", id)
	s.MarkPaid(changed, "pay-1").OK()
	s.MarkPaid(batched, "pay-2").OK()
	proxies.Redis.Apply(&harness.Rule{On: s.ScriptHash("recover_stock.lua"), Refuse: true})
	s.Refund(changed, false).OK()
	s.Refund(batched, false).OK()
	s.Refund(batched, true).OK()
	proxies.Redis.Restore()
	s.Refund(changed, true).OK()
	worker := s.Start(app.RoleWorker)
	harness.Eventually(t, "no release is pending", func() bool { return s.Count("SELECT COUNT(*) FROM releases") == 0 })
	s.AwaitUnits(id, units{Available: 2})
	assert.Zero(t, worker.Metric(t, "seckill_gate_rebuilds_total"))
}
