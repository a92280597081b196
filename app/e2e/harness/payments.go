package harness

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"seckill/app/openapi"
	"seckill/app/platform/webhook"
	"seckill/app/sale"
)

// CheckoutURL starts an order's checkout, and returns the URL of the payment page.
func (s *Shop) CheckoutURL(order openapi.Order) string {
	s.T.Helper()
	return DecodeOK[openapi.Checkout](s.OrderAction(order, "pay")).CheckoutURL
}

// MarkPaid marks an order as paid, through the admin API.
func (s *Shop) MarkPaid(order openapi.Order, paymentID string) Response {
	s.T.Helper()
	return s.AsAdmin(http.MethodPost, "/orders/"+order.ID+"/pay", Fields{"payment_id": paymentID})
}

// Refund refunds an order, through the admin API.
func (s *Shop) Refund(order openapi.Order, restock bool) Response {
	s.T.Helper()
	return s.AsAdmin(http.MethodPost, "/orders/"+order.ID+"/refund", Fields{"restock": restock})
}

// MustSecret parses a webhook secret, or panics.
func MustSecret(text string) *webhook.Secret {
	secret, err := webhook.ParseSecret(text)
	if err != nil {
		panic(err)
	}
	return secret
}

// PostWebhook signs a body, and posts it to the payment webhook.
func (s *Shop) PostWebhook(body string) Response {
	s.T.Helper()
	header := MustSecret(s.Config.WebhookSecret).Sign("msg_"+rand.Text(), []byte(body))
	return s.Send(http.MethodPost, "/v1/webhooks/payment", header, body)
}

// PaymentReport is a body for the payment webhook. Its kind is "succeeded" or "refunded".
func PaymentReport(kind, orderID, paymentID string, amount int64, currency string) string {
	body, _ := json.Marshal(Fields{"type": "payment." + kind,
		"data": Fields{"order_id": orderID, "payment_id": paymentID, "amount": amount, "currency": currency}})
	return string(body)
}

// ReportPayment posts a PaymentReport for an order's full amount.
func (s *Shop) ReportPayment(kind string, order openapi.Order, paymentID string) Response {
	s.T.Helper()
	return s.PostWebhook(PaymentReport(kind, order.ID, paymentID, order.Amount, order.Currency))
}

// PaymentStatuses lists the status of each of an order's payments.
func PaymentStatuses(order openapi.Order) (statuses []sale.PaymentStatus) {
	for _, p := range order.Payments {
		statuses = append(statuses, p.Status)
	}
	return statuses
}

// AwaitPayments waits until an order's payments have these statuses, and returns the order.
func (s *Shop) AwaitPayments(order openapi.Order, want ...sale.PaymentStatus) (current openapi.Order) {
	s.T.Helper()
	Eventually(s.T, "the payments have their statuses", func() bool {
		current = s.ReadOrder(order)
		return slices.Equal(PaymentStatuses(current), want)
	})
	return current
}

// ReuseAPaymentID reports the same payment id for three new orders, and returns them.
func (s *Shop) ReuseAPaymentID() (orders []openapi.Order) {
	s.T.Helper()
	id := s.NewSale(3)
	for i := range 3 {
		orders = append(orders, s.AwaitStatus(s.Buy(fmt.Sprint("shopper", i), id), sale.Unpaid))
		s.ReportPayment("succeeded", orders[i], "pay-1").OK()
	}
	return orders
}
