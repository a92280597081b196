package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/openapi"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

func TestCancelFreesTheUnitOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.start(app.RoleAPI) // no worker, so the order is still queued when it is cancelled
	id := s.newSale(1)
	first := s.buy("ann", id)
	s.try("bob", id).conflict(sale.CodeSoldOut)

	cancelled := s.act(first, "cancel").order(200)
	assert.Equal(t, sale.Cancelled, cancelled.Status)
	second := s.buy("ann", id)
	assert.NotEqual(t, first.ID, second.ID)
	assert.Equal(t, cancelled, s.act(first, "cancel").order(200))

	// The worker now gets the first order's create message, and the release that is still marked as owed.
	s.start(app.RoleWorker)
	s.await(second, sale.Unpaid)
	eventually(t, "nothing is owed", func() bool { return s.count("SELECT COUNT(*) FROM releases") == 0 })
	s.try("bob", id).conflict(sale.CodeSoldOut)
	s.settles(id, units{unpaid: 1})
}

func TestDelayMessageExpiresOrdersWithoutTheSweeper(t *testing.T) {
	s := openShop(t, func(c *app.Config) { c.SweepDelay = never })
	id := s.newSale(3, fields{"payment_window_seconds": outlastsRecording})
	paid := s.buy("cyd", id)
	s.markPaid(paid, "pay-1").ok()
	abandoned := []openapi.Order{s.buy("ann", id), s.buy("bob", id)}

	for _, order := range abandoned {
		s.await(order, sale.Expired)
		assert.Zero(t, s.count("SELECT COUNT(*) FROM order_events WHERE order_id = ? AND happened_at < ?", order.ID, order.ExpiresAt))
		assert.Equal(t, sale.Expired, s.act(order, "cancel").order(200).Status)
	}
	s.settles(id, units{available: 2, paid: 1})
	assert.Zero(t, s.api.backstop(t, "sweep"))
	s.buy("ann", id)
}

func TestWebhookPaysAnOrderOnce(t *testing.T) {
	s := openShop(t)
	id := s.newSale(1)
	order := s.buy("ann", id)
	assert.Equal(t, map[int]int{200: 20}, together(20, func(int) reply { return s.report("succeeded", order, "pay-1") }))

	paid := s.read(order)
	assert.Equal(t, sale.Paid, paid.Status)
	assert.EqualValues(t, 2, paid.Version)
	assert.Equal(t, []openapi.Payment{{ID: "pay-1", Provider: "shop", Amount: 79900, Currency: "CNY", Status: sale.PaymentApplied}}, paid.Payments)
	assert.Equal(t, paid, s.markPaid(order, "pay-1").order(200), "the shop's own call names the same payment")
	assert.Equal(t, paid, s.try("ann", id).order(200))
	s.act(order, "cancel").conflict(sale.CodeNotCancellable)
	s.settles(id, units{paid: 1})
}

func paymentStatuses(order openapi.Order) (statuses []sale.PaymentStatus) {
	for _, p := range order.Payments {
		statuses = append(statuses, p.Status)
	}
	return statuses
}

func (s *shop) payments(query string) openapi.PaymentList {
	s.t.Helper()
	return as[openapi.PaymentList](s.admin(http.MethodGet, "/payments?"+query, nil), 200)
}

func TestPaymentsThatCannotPayAreOwedBack(t *testing.T) {
	s := openShop(t)
	id := s.newSale(5)
	order := s.buy("ann", id)
	s.webhook(reportBody("succeeded", order.ID, "too-little", order.Amount-1, "CNY")).ok()
	s.webhook(reportBody("succeeded", order.ID, "in-dollars", order.Amount, "USD")).ok()
	assert.Equal(t, sale.Unpaid, s.read(order).Status)
	s.webhook(reportBody("succeeded", order.ID, "right", order.Amount, "cny")).ok()
	s.report("succeeded", order, "second").ok()
	assert.Equal(t, []sale.PaymentStatus{"refund_due", "refund_due", "applied", "refund_due"}, paymentStatuses(s.read(order)))

	closed := s.buy("bob", id)
	s.act(closed, "cancel").ok()
	s.report("succeeded", closed, "late").ok()
	closed = s.markPaid(closed, "later").order(200)
	assert.Equal(t, sale.Cancelled, closed.Status)
	assert.Equal(t, []sale.PaymentStatus{"refund_due", "refund_due"}, paymentStatuses(closed))
	s.markPaid(closed, "right").conflict(sale.CodePaymentInUse)

	s.report("refunded", order, "second").ok()
	assert.Equal(t, sale.Paid, s.read(order).Status, "returning a surplus payment leaves the order paid")
	page := s.payments("status=refund_due&limit=3")
	assert.True(t, page.HasMore)
	assert.Equal(t, "too-little", s.payments("status=refund_due&starting_after=" + page.Data[2].ID).Data[0].ID)
	s.settles(id, units{available: 4, paid: 1})
}

func TestPaymentsForUnknownOrdersAreUnmatched(t *testing.T) {
	s := openShop(t)
	s.newSale(1)
	orderIDs := []string{"", "their-order-7", string(sale.NewOrderID(1, time.Now(), random.Secure)), string(sale.NewOrderID(99, time.Now(), random.Secure))}
	for _, orderID := range orderIDs {
		for range 2 {
			s.webhook(reportBody("succeeded", orderID, "for "+orderID, 5, "CNY")).ok()
		}
	}
	var listed []string
	for _, p := range s.payments("status=unmatched").Data {
		listed = append(listed, *p.OrderID)
	}
	assert.ElementsMatch(t, orderIDs, listed)
}

func TestRefundRestocksOrWritesOff(t *testing.T) {
	s := openShop(t)
	id := s.newSale(3)
	restocked, writtenOff, byProvider := s.buy("ann", id), s.buy("bob", id), s.buy("cyd", id)
	s.refund(restocked, true).conflict(sale.CodeNotRefundable)
	for _, order := range []openapi.Order{restocked, writtenOff, byProvider} {
		s.markPaid(order, "pay-"+order.ShopperID).ok()
	}

	refunded := s.refund(restocked, true).order(200)
	assert.Equal(t, sale.Refunded, refunded.Status)
	assert.Equal(t, []sale.PaymentStatus{"refund_due"}, paymentStatuses(refunded))
	assert.Equal(t, refunded, s.refund(restocked, true).order(200), "a repeat changes nothing")
	s.refund(restocked, false).conflict(sale.CodeNotRefundable)
	s.report("refunded", restocked, "pay-ann").ok()
	assert.Equal(t, []sale.PaymentStatus{"refunded"}, paymentStatuses(s.read(restocked)))

	s.refund(writtenOff, false).ok()
	s.webhook(reportBody("refunded", byProvider.ID, "pay-cyd", 100, "CNY")).ok()
	s.webhook(reportBody("refunded", byProvider.ID, "pay-cyd", 79900, "JPY")).ok()
	assert.Equal(t, []openapi.Payment{{ID: "pay-cyd", Provider: "shop", Amount: 79900, Currency: "CNY", Status: "applied", RefundedAmount: 100}}, s.read(byProvider).Payments)
	s.report("refunded", byProvider, "pay-cyd").ok()
	assert.Equal(t, sale.Refunded, s.read(byProvider).Status)
	s.settles(id, units{available: 1, writtenOff: 2})

	s.setStock(id, 1).conflict(sale.CodeStockInUse)
	s.loseRedis(id)
	s.settles(id, units{available: 1, writtenOff: 2})
	s.buy("bob", id)
}

// gateway is a shop's checkout endpoint, which answers with whatever the test has stored.
func gateway(t *testing.T, c *app.Config, answer *atomic.Value, orders chan<- openapi.Order) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var order openapi.Order
		body, _ := io.ReadAll(r.Body)
		assert.NoError(t, mustSecret(c.SigningSecret).Verify(body, r.Header))
		assert.NoError(t, json.Unmarshal(body, &order))
		orders <- order
		if text := answer.Load().(string); text == "fail" {
			w.WriteHeader(http.StatusInternalServerError)
		} else {
			_, _ = io.WriteString(w, text)
		}
	}))
	t.Cleanup(server.Close)
	c.CheckoutURL = server.URL
}

func TestPayRelaysTheShopsAnswer(t *testing.T) {
	var answer atomic.Value
	asked := make(chan openapi.Order, 10)
	s := openShop(t, func(c *app.Config) { gateway(t, c, &answer, asked) })
	order := s.buy("ann", s.newSale(1), fields{"metadata": fields{"address_id": "7"}})

	for _, bad := range []string{"fail", "<html>"} {
		answer.Store(bad)
		assert.Contains(t, s.act(order, "pay").refused(503, sale.CodeUnavailable).Detail, "checkout endpoint")
	}
	answer.Store(`{"checkout_url": "https://pay.example/c?a=1&b=2", "params": {"nonce": 12345678901234567890}, "internal": true}`)
	relayed := s.act(order, "pay")
	relayed.ok()
	assert.Equal(t, `{"checkout_url":"https://pay.example/c?a=1&b=2","params":{"nonce":12345678901234567890}}`+"\n", string(relayed.body))
	assert.Equal(t, s.read(order), <-asked)
	assert.Equal(t, sale.Unpaid, s.read(order).Status, "a shopper never marks an order paid")

	s.act(order, "cancel").ok()
	s.act(order, "pay").conflict(sale.CodeNotPayable)
	assert.Len(t, asked, 2)
}

func TestStartedCheckoutHoldsTheOrderPastItsDeadline(t *testing.T) {
	var answer atomic.Value
	answer.Store("{}")
	s := openShop(t, func(c *app.Config) {
		gateway(t, c, &answer, make(chan openapi.Order, 10))
		c.SweepDelay = 0
	})
	id := s.newSale(3)
	paysLate := s.buy("ann", id)
	s.act(paysLate, "pay").ok()
	neverPays := s.buy("bob", id)
	s.act(neverPays, "pay").ok()
	neverStarts := s.await(s.buy("cyd", id), sale.Unpaid)
	s.exec("UPDATE orders SET expires_at = UTC_TIMESTAMP(3) - INTERVAL 1 SECOND")
	s.await(neverStarts, sale.Expired)

	require.Equal(t, sale.Unpaid, s.read(paysLate).Status)
	s.act(paysLate, "pay").conflict(sale.CodeNotPayable)
	s.report("succeeded", paysLate, "pay-1").ok()
	assert.Equal(t, sale.Paid, s.read(paysLate).Status)

	assert.Equal(t, 60, s.count("SELECT TIMESTAMPDIFF(SECOND, expires_at, due_at) FROM orders WHERE id = ?", neverPays.ID))
	s.exec("UPDATE orders SET expires_at = expires_at - INTERVAL 60 SECOND WHERE id = ?", neverPays.ID)
	s.await(neverPays, sale.Expired)
	s.settles(id, units{available: 2, paid: 1})
}

func TestWithoutSettingsThereIsNoProviderAndNoWebhook(t *testing.T) {
	s := openShop(t, func(c *app.Config) { c.WebhookSecret = "" })
	s.act(s.buy("ann", s.newSale(1)), "pay").conflict(sale.CodeNoProvider)
	send(t, http.MethodPost, s.api.url+"/v1/webhooks/payment", nil, "{}").notFound()
	send(t, http.MethodPost, s.api.url+"/v1/webhooks/stripe", nil, "{}").notFound()
}
