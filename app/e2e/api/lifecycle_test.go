package api

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func TestCancelFreesTheUnitOnce(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Start(app.RoleAPI) // no worker, so the order is still queued when it is cancelled
	id := s.NewSale(1)
	first := s.Buy("ann", id)
	s.TryBuy("bob", id).Conflict(sale.CodeSoldOut)

	cancelled := s.OrderAction(first, "cancel").Order(200)
	assert.Equal(t, sale.Cancelled, cancelled.Status)
	second := s.Buy("ann", id)
	assert.NotEqual(t, first.ID, second.ID)
	assert.Equal(t, cancelled, s.OrderAction(first, "cancel").Order(200))

	// The worker now gets the first order's create message, and the release that is still pending.
	s.Start(app.RoleWorker)
	s.AwaitStatus(second, sale.Unpaid)
	harness.Eventually(t, "no release is pending", func() bool { return s.Count("SELECT COUNT(*) FROM releases") == 0 })
	s.TryBuy("bob", id).Conflict(sale.CodeSoldOut)
	s.AwaitUnits(id, units{Unpaid: 1})
}

func TestTimeoutMessageExpiresOrdersWithoutTheSweeper(t *testing.T) {
	s := harness.OpenShop(t, func(c *app.Config) { c.SweepDelay = harness.Never })
	id := s.NewSale(3, fields{"payment_window_seconds": harness.SafeWindowSeconds})
	paid := s.Buy("cyd", id)
	s.MarkPaid(paid, "pay-1").OK()
	abandoned := []openapi.Order{s.Buy("ann", id), s.Buy("bob", id)}

	for _, order := range abandoned {
		s.AwaitStatus(order, sale.Expired)
		count := s.Count("SELECT COUNT(*) FROM order_events WHERE order_id = ? AND happened_at < ?", order.ID,
			order.ExpiresAt)
		assert.Zero(t, count)
		assert.Equal(t, sale.Expired, s.OrderAction(order, "cancel").Order(200).Status)
	}
	s.AwaitUnits(id, units{Available: 2, Paid: 1})
	assert.Zero(t, s.API.BackstopCount(t, "sweep"))
	s.Buy("ann", id)
}

func TestWebhookPaysAnOrderOnce(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1)
	order := s.Buy("ann", id)
	statuses := harness.Concurrently(20, func(int) harness.Response {
		return s.ReportPayment("succeeded", order, "pay-1")
	})
	assert.Equal(t, map[int]int{200: 20}, statuses)

	paid := s.ReadOrder(order)
	assert.Equal(t, sale.Paid, paid.Status)
	assert.EqualValues(t, 2, paid.Version)
	want := []openapi.Payment{
		{ID: "pay-1", Provider: "shop", Amount: 79900, Currency: "CNY", Status: sale.PaymentApplied},
	}
	assert.Equal(t, want, paid.Payments)
	assert.Equal(t, paid, s.MarkPaid(order, "pay-1").Order(200), "the shop's own call names the same payment")
	assert.Equal(t, paid, s.TryBuy("ann", id).Order(200))
	s.OrderAction(order, "cancel").Conflict(sale.CodeNotCancellable)
	s.AwaitUnits(id, units{Paid: 1})
}

func TestPaymentsThatCannotPayAreOwedBack(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(5)
	order := s.Buy("ann", id)
	s.PostWebhook(harness.PaymentReport("succeeded", order.ID, "too-little", order.Amount-1, "CNY")).OK()
	s.PostWebhook(harness.PaymentReport("succeeded", order.ID, "in-dollars", order.Amount, "USD")).OK()
	assert.Equal(t, sale.Unpaid, s.ReadOrder(order).Status)
	s.PostWebhook(harness.PaymentReport("succeeded", order.ID, "right", order.Amount, "cny")).OK()
	s.ReportPayment("succeeded", order, "second").OK()
	payments := harness.PaymentStatuses(s.ReadOrder(order))
	assert.Equal(t, []sale.PaymentStatus{"refund_due", "refund_due", "applied", "refund_due"}, payments)

	closed := s.Buy("bob", id)
	s.OrderAction(closed, "cancel").OK()
	s.ReportPayment("succeeded", closed, "late").OK()
	closed = s.MarkPaid(closed, "later").Order(200)
	assert.Equal(t, sale.Cancelled, closed.Status)
	assert.Equal(t, []sale.PaymentStatus{"refund_due", "refund_due"}, harness.PaymentStatuses(closed))
	s.MarkPaid(closed, "right").Conflict(sale.CodePaymentInUse)

	s.ReportPayment("refunded", order, "second").OK()
	assert.Equal(t, sale.Paid, s.ReadOrder(order).Status, "returning a surplus payment leaves the order paid")
	page := listPayments(s, "status=refund_due&limit=3")
	assert.True(t, page.HasMore)
	assert.Equal(t, "too-little", listPayments(s, "status=refund_due&starting_after="+page.Data[2].ID).Data[0].ID)
	s.AwaitUnits(id, units{Available: 4, Paid: 1})
}

func TestPaymentsForUnknownOrdersAreUnmatched(t *testing.T) {
	s := harness.OpenShop(t)
	s.NewSale(1)
	orderIDs := []string{"", "their-order-7", string(harness.NewOrderID(1)), string(harness.NewOrderID(99))}
	for _, orderID := range orderIDs {
		for range 2 {
			s.PostWebhook(harness.PaymentReport("succeeded", orderID, "for "+orderID, 5, "CNY")).OK()
		}
	}
	var listed []string
	for _, p := range listPayments(s, "status=unmatched").Data {
		listed = append(listed, *p.OrderID)
	}
	assert.ElementsMatch(t, orderIDs, listed)
}

func TestRefundRestocksOrWritesOff(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(3)
	restocked, writtenOff, byProvider := s.Buy("ann", id), s.Buy("bob", id), s.Buy("cyd", id)
	s.Refund(restocked, true).Conflict(sale.CodeNotRefundable)
	for _, order := range []openapi.Order{restocked, writtenOff, byProvider} {
		s.MarkPaid(order, "pay-"+order.ShopperID).OK()
	}

	refunded := s.Refund(restocked, true).Order(200)
	assert.Equal(t, sale.Refunded, refunded.Status)
	assert.Equal(t, []sale.PaymentStatus{"refund_due"}, harness.PaymentStatuses(refunded))
	assert.Equal(t, refunded, s.Refund(restocked, true).Order(200), "a repeat changes nothing")
	s.Refund(restocked, false).Conflict(sale.CodeNotRefundable)
	s.ReportPayment("refunded", restocked, "pay-ann").OK()
	assert.Equal(t, []sale.PaymentStatus{"refunded"}, harness.PaymentStatuses(s.ReadOrder(restocked)))

	s.Refund(writtenOff, false).OK()
	s.PostWebhook(harness.PaymentReport("refunded", byProvider.ID, "pay-cyd", 100, "CNY")).OK()
	s.PostWebhook(harness.PaymentReport("refunded", byProvider.ID, "pay-cyd", 79900, "JPY")).OK()
	want := []openapi.Payment{
		{ID: "pay-cyd", Provider: "shop", Amount: 79900, Currency: "CNY", Status: "applied", RefundedAmount: 100},
	}
	assert.Equal(t, want, s.ReadOrder(byProvider).Payments)
	s.ReportPayment("refunded", byProvider, "pay-cyd").OK()
	assert.Equal(t, sale.Refunded, s.ReadOrder(byProvider).Status)
	s.AwaitUnits(id, units{Available: 1, WrittenOff: 2})

	s.SetStock(id, 1).Conflict(sale.CodeStockInUse)
	s.DeleteGate(id)
	s.AwaitUnits(id, units{Available: 1, WrittenOff: 2})
	s.Buy("bob", id)
}

// startGateway stands in for a shop's checkout endpoint. It responds with the text that the test has stored.
func startGateway(t *testing.T, c *app.Config, response *atomic.Value, orders chan<- openapi.Order) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var order openapi.Order
		body, _ := io.ReadAll(r.Body)
		assert.NoError(t, harness.MustSecret(c.SigningSecret).Verify(body, r.Header))
		assert.NoError(t, json.Unmarshal(body, &order))
		orders <- order
		if text := response.Load().(string); text == "fail" {
			w.WriteHeader(http.StatusInternalServerError)
		} else {
			_, _ = io.WriteString(w, text)
		}
	}))
	t.Cleanup(server.Close)
	c.CheckoutURL = server.URL
}

func TestPayRelaysTheShopsResponse(t *testing.T) {
	var response atomic.Value
	asked := make(chan openapi.Order, 10)
	s := harness.OpenShop(t, func(c *app.Config) { startGateway(t, c, &response, asked) })
	order := s.Buy("ann", s.NewSale(1), fields{"metadata": fields{"address_id": "7"}})

	for _, bad := range []string{"fail", "<html>"} {
		response.Store(bad)
		assert.Contains(t, s.OrderAction(order, "pay").Refused(503, sale.CodeUnavailable).Detail, "checkout endpoint")
	}
	response.Store(`{"checkout_url": "https://pay.example/c?a=1&b=2", "params": {"nonce": 12345678901234567890}, ` +
		`"internal": true}`)
	relayed := s.OrderAction(order, "pay")
	relayed.OK()
	assert.Equal(t, `{"checkout_url":"https://pay.example/c?a=1&b=2","params":{"nonce":12345678901234567890}}`+"\n",
		string(relayed.Body))
	assert.Equal(t, s.ReadOrder(order), <-asked)
	assert.Equal(t, sale.Unpaid, s.ReadOrder(order).Status, "a shopper never marks an order paid")

	s.OrderAction(order, "cancel").OK()
	s.OrderAction(order, "pay").Conflict(sale.CodeNotPayable)
	assert.Len(t, asked, 2)
}

func TestStartedCheckoutHoldsTheOrderPastItsDeadline(t *testing.T) {
	var response atomic.Value
	response.Store("{}")
	s := harness.OpenShop(t, func(c *app.Config) {
		startGateway(t, c, &response, make(chan openapi.Order, 10))
		c.SweepDelay = 0
	})
	id := s.NewSale(3)
	paysLate := s.Buy("ann", id)
	s.OrderAction(paysLate, "pay").OK()
	neverPays := s.Buy("bob", id)
	s.OrderAction(neverPays, "pay").OK()
	neverStarts := s.AwaitStatus(s.Buy("cyd", id), sale.Unpaid)
	s.Exec("UPDATE orders SET expires_at = UTC_TIMESTAMP(3) - INTERVAL 1 SECOND")
	s.AwaitStatus(neverStarts, sale.Expired)

	require.Equal(t, sale.Unpaid, s.ReadOrder(paysLate).Status)
	s.OrderAction(paysLate, "pay").Conflict(sale.CodeNotPayable)
	s.ReportPayment("succeeded", paysLate, "pay-1").OK()
	assert.Equal(t, sale.Paid, s.ReadOrder(paysLate).Status)

	count := s.Count("SELECT TIMESTAMPDIFF(SECOND, expires_at, due_at) FROM orders WHERE id = ?", neverPays.ID)
	assert.Equal(t, 60, count)
	s.Exec("UPDATE orders SET expires_at = expires_at - INTERVAL 60 SECOND WHERE id = ?", neverPays.ID)
	s.AwaitStatus(neverPays, sale.Expired)
	s.AwaitUnits(id, units{Available: 2, Paid: 1})
}

func TestWithoutSettingsThereIsNoProviderAndNoWebhook(t *testing.T) {
	s := harness.OpenShop(t, func(c *app.Config) { c.WebhookSecret = "" })
	s.OrderAction(s.Buy("ann", s.NewSale(1)), "pay").Conflict(sale.CodeNoProvider)
	s.Send(http.MethodPost, "/v1/webhooks/payment", nil, "{}").NotFound()
	s.Send(http.MethodPost, "/v1/webhooks/stripe", nil, "{}").NotFound()
}
