package api

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// payAtStripe starts the checkout and pays it. No callback is sent.
func payAtStripe(s *harness.Shop, f *harness.FakeStripe, order openapi.Order) *harness.FakeSession {
	s.T.Helper()
	session, wasOpen := f.Pay(s.CheckoutURL(order))
	require.True(s.T, wasOpen)
	return session
}

func awaitNoSessions(s *harness.Shop) {
	s.T.Helper()
	harness.Eventually(s.T, "every session is closed", func() bool {
		return s.Count("SELECT COUNT(*) FROM sessions") == 0
	})
}

func TestStripeCheckoutFromStartToShipping(t *testing.T) {
	s, f := openStripeShop(t, func(c *app.Config) {
		c.StripeCancelURL = "https://shop.example/back?o={ORDER_ID}"
		c.StripeMethods = []string{"card", " WeChat_Pay"}
		c.StripeShipTo = []string{"cn", "US"}
	})
	id := s.NewSale(2, fields{"max_quantity": 2})
	order := s.Buy("ann", id, fields{"quantity": 2})
	var urls [8]string
	harness.Concurrently(len(urls), func(i int) harness.Response {
		r := s.OrderAction(order, "pay")
		urls[i] = string(r.Body)
		return r
	})
	assert.Len(t, slices.Compact(urls[:]), 1, "a double tap gives one Session")
	created := len(f.Sessions)
	session := payAtStripe(s, f, order)
	assert.Len(t, f.Sessions, created, "and it is used again")

	installation := []string{s.Installation()}
	assert.Equal(t, url.Values{
		"mode": {"payment"}, "client_reference_id": {order.ID}, "adaptive_pricing[enabled]": {"false"},
		"managed_payments[enabled]":      {"false"},
		"success_url":                    {"https://shop.example/orders/" + order.ID},
		"cancel_url":                     {"https://shop.example/back?o=" + order.ID},
		"metadata[seckill_installation]": installation,
		"payment_intent_data[metadata][seckill_installation]": installation,
		"metadata[seckill_order]":                             {order.ID},
		"payment_intent_data[metadata][seckill_order]":        {order.ID},
		"payment_method_types[0]":                             {"card"}, "payment_method_types[1]": {"wechat_pay"},
		"payment_method_options[wechat_pay][client]":        {"web"},
		"shipping_address_collection[allowed_countries][0]": {"CN"},
		"shipping_address_collection[allowed_countries][1]": {"US"},
		"phone_number_collection[enabled]":                  {"true"}, "line_items[0][quantity]": {"2"},
		"line_items[0][price_data][currency]": {"cny"}, "line_items[0][price_data][unit_amount]": {"79900"},
		"line_items[0][price_data][product_data][name]":        {"春季 drop"},
		"line_items[0][price_data][product_data][description]": {"42"},
	}, session.Form)

	statuses := harness.Concurrently(5, func(int) harness.Response {
		return f.SendEvent(s, harness.SessionCompleted, session.Object())
	})
	assert.Equal(t, map[int]int{200: 5}, statuses)
	paid := s.ReadOrder(order)
	assert.Equal(t, sale.Paid, paid.Status)
	assert.EqualValues(t, 2, paid.Version)
	want := []openapi.Payment{
		{ID: "pi_" + session.ID, Provider: "stripe", Amount: 159800, Currency: "CNY", Status: "applied"},
	}
	assert.Equal(t, want, paid.Payments)
	assert.Equal(t, &sale.Shipping{
		Name: "李安", Email: "ann@example.com",
		Address: sale.Address{Line1: "1 长安街", City: "北京", PostalCode: "100000", Country: "CN"},
	}, paid.Shipping)
	assert.Equal(t, paid, s.Events("order_id=" + order.ID)[0].Event.Data, "the warehouse gets the address")
	awaitNoSessions(s)
	assert.Zero(t, s.API.BackstopCount(t, "ask_provider"))
}

func TestStripeMockAloneTakesEveryRequest(t *testing.T) {
	s, f := openStripeShop(t, func(c *app.Config) { c.StripeAPIURL, _ = harness.StripeMock() })
	order := s.Buy("ann", s.NewSale(1))
	assert.Contains(t, s.CheckoutURL(order), "https://checkout.stripe.com/")
	s.OrderAction(order, "cancel").OK()
	awaitNoSessions(s)

	f.SendEvent(s, harness.SessionCompleted, fields{
		"payment_status": "paid", "payment_intent": "pi_1", "amount_total": 79900, "currency": "cny",
		"metadata": fields{"seckill_installation": s.Installation(), "seckill_order": order.ID},
	}).OK()
	s.AwaitPayments(order, sale.PaymentRefunded)
}

func TestStripeAmountsUseStripesCurrencyUnits(t *testing.T) {
	s, f := openStripeShop(t)
	for currency, inStripe := range map[string]int64{
		"JPY": 79900, "USD": 79900, "KWD": 79900, "ISK": 7990000, "UGX": 7990000, "MGA": 799,
	} {
		order := s.Buy("ann", s.NewSale(1, fields{"currency": currency}))
		session := payAtStripe(s, f, order)
		assert.Equal(t, inStripe, session.Amount(), currency)
		f.SendEvent(s, harness.SessionCompleted, session.Object()).OK()
		assert.Equal(t, sale.Paid, s.ReadOrder(order).Status, currency)
	}
	for message, body := range map[string]fields{
		"multiples of 100": {"currency": "MGA", "items": []fields{{"sku": "42", "price": 150, "stock": 1}}},
		"amount_too_small": {"items": []fields{{"sku": "42", "price": 1, "stock": 1}}},
	} {
		problem := s.OrderAction(s.Buy("ann", s.NewSale(1, body)), "pay").Conflict(sale.CodeProviderRefused)
		assert.Contains(t, problem.Detail, message)
	}
}

func TestStripeEventsOfOtherAPIVersionsAreRead(t *testing.T) {
	s, f := openStripeShop(t)
	id := s.NewSale(3)
	for version, addressIn := range map[string]string{
		"2020-08-27": "shipping", "2024-06-20": "shipping_details", "2031-01-01.future": "collected_information",
	} {
		order := s.Buy(version, id)
		object := payAtStripe(s, f, order).Object()
		collected := object["collected_information"].(fields)
		object["novelty"] = []int{1}
		if addressIn != "collected_information" {
			object["collected_information"], object[addressIn] = nil, collected["shipping_details"]
		}
		f.SendEvent(s, harness.SessionCompleted, object, fields{"api_version": version}).OK()
		assert.Equal(t, "北京", s.ReadOrder(order).Shipping.Address.City, version)
	}
}

func TestStripePaymentsThatAreNotOursAreLeftAlone(t *testing.T) {
	s, f := openStripeShop(t)
	id := s.NewSale(2)
	order := s.Buy("ann", id)
	ours := payAtStripe(s, f, order)
	with := func(object, replaced fields) fields {
		maps.Copy(object, replaced)
		return object
	}

	// A payment link lets anyone choose the client_reference_id.
	f.SendEvent(s, harness.SessionCompleted,
		with(ours.Object(), fields{"payment_intent": "pi_ordinary", "metadata": fields{}})).OK()
	staging := fields{"seckill_installation": "staging", "seckill_order": order.ID}
	f.SendEvent(s, harness.SessionCompleted, with(ours.Object(), fields{"metadata": staging})).OK()
	f.SendEvent(s, harness.SessionCompleted, with(ours.Object(), fields{"payment_status": "unpaid"})).OK()
	f.SendEvent(s, "charge.refunded",
		with(ours.Charge(79900), fields{"payment_intent": "pi_ordinary", "metadata": fields{}})).OK()
	f.SendEvent(s, "invoice.paid", fields{"amount_total": "anything"}).OK()
	assert.Empty(t, listPayments(s, "").Data)

	header, body := f.SignedEvent(harness.SessionCompleted, ours.Object())
	s.Send(http.MethodPost, "/v1/webhooks/stripe", header, body+" ").Refused(401, sale.CodeUnauthorized)
	s.Send(http.MethodPost, "/v1/webhooks/stripe", nil, body).Refused(401, sale.CodeUnauthorized)
	assert.Equal(t, sale.Unpaid, s.ReadOrder(order).Status)

	metadata := fields{"seckill_installation": s.Installation(), "seckill_order": harness.NewOrderID(1)}
	f.SendEvent(s, harness.SessionCompleted,
		with(ours.Object(), fields{"payment_intent": "pi_stray", "metadata": metadata})).OK()
	assert.Equal(t, "pi_stray", s.Audit(id).Unmatched[0].ID)

	// The one refund shows that the refund job has run, and has skipped the other payments.
	s.OrderAction(order, "cancel").OK()
	s.AwaitPayments(order, sale.PaymentRefunded)
	assert.Len(t, f.RefundKeys, 1)
}

func TestStripeSessionIsClosedWithItsOrder(t *testing.T) {
	s, f := openStripeShop(t)
	id := s.NewSale(4)
	var urls []string
	for shopper, closeOrder := range map[string]func(openapi.Order){
		"ann": func(o openapi.Order) { s.OrderAction(o, "cancel").OK() },
		"bob": func(o openapi.Order) { s.AsAdmin(http.MethodPost, "/orders/"+o.ID+"/cancel", nil).OK() },
		"cyd": func(o openapi.Order) { s.MarkPaid(o, "cash").OK() },
		"dee": func(o openapi.Order) { makeOverdue(s, o, sale.CheckoutGrace) },
	} {
		order := s.Buy(shopper, id)
		urls = append(urls, s.CheckoutURL(order))
		closeOrder(order)
	}
	awaitNoSessions(s)
	for _, checkoutURL := range urls {
		assert.Equal(t, "expired", f.Session(checkoutURL).Status)
	}
	s.AwaitUnits(id, units{Available: 3, Paid: 1})
}

func TestStripeIsAskedBeforeAnOrderExpires(t *testing.T) {
	s, f := openStripeShop(t, func(c *app.Config) { c.SweepDelay = 0 })
	id := s.NewSale(3)
	asked, outlasted := s.Buy("ann", id), s.Buy("bob", id)
	payAtStripe(s, f, asked)
	payAtStripe(s, f, outlasted)

	f.Down.Store(true)
	s.OrderAction(s.Buy("cyd", id), "pay").Refused(503, sale.CodeUnavailable)
	makeOverdue(s, asked, sale.CheckoutGrace)
	makeOverdue(s, outlasted, sale.SessionGrace)
	s.AwaitStatus(outlasted, sale.Expired) // an outage of Stripe must not hold units for ever
	assert.Equal(t, sale.Unpaid, s.ReadOrder(asked).Status)

	f.Down.Store(false)
	assert.NotNil(t, s.AwaitStatus(asked, sale.Paid).Shipping)
	assert.Equal(t, []sale.EventType{"order.created", "order.paid"}, historyTypes(s, asked))
	s.AwaitStatus(outlasted, sale.Paid)
	assert.Equal(t, 2, s.API.BackstopCount(t, "ask_provider"))
	s.AwaitUnits(id, units{Paid: 2, Unpaid: 1})
}

func TestExtendedOrderKeepsItsSessionUntilThatLapses(t *testing.T) {
	s, f := openStripeShop(t)
	id := s.NewSale(1)
	order := s.Buy("ann", id)
	first := s.CheckoutURL(order)
	s.Extend(id, 48*time.Hour).OK()
	s.Exec("UPDATE sessions SET close_at = UTC_TIMESTAMP(3)")
	harness.Eventually(t, "it is spared", func() bool {
		return s.Count("SELECT COUNT(*) FROM sessions WHERE close_at = lapses_at") == 1
	})
	assert.Equal(t, "open", f.Session(first).Status)

	s.Exec("UPDATE sessions SET close_at = UTC_TIMESTAMP(3), lapses_at = UTC_TIMESTAMP(3) - INTERVAL 1 SECOND")
	awaitNoSessions(s)
	assert.NotEqual(t, first, s.CheckoutURL(order))
}

func TestStripePaysBackOnceThroughFailures(t *testing.T) {
	s, f := openStripeShop(t)
	id := s.NewSale(1)
	order := s.Buy("ann", id)
	session := payAtStripe(s, f, order)
	f.SendEvent(s, harness.SessionCompleted, session.Object()).OK()

	f.LosesRefunds.Store(true)
	s.Refund(order, true).OK()
	harness.Eventually(t, "the operator sees why", func() bool {
		return listPayments(s, "status=refund_due").Data[0].Problem != ""
	})
	assert.Contains(t, listPayments(s, "status=refund_due").Data[0].Problem, "out of order")
	assert.Equal(t, openapi.Money{Currency: "CNY", Received: 79900, Owed: 79900}, s.Audit(id).Money)

	f.ForgetKeys()
	f.LosesResponses.Store(false)
	refunded := s.AwaitPayments(order, sale.PaymentRefunded)
	f.SendEvent(s, "charge.refunded", session.Charge(79900)).OK()
	assert.Equal(t, refunded, s.ReadOrder(order))
	assert.Equal(t, 1, f.Session(session.ID).Refunds)
	assert.Equal(t, []string{"seckill-refund-pi_" + session.ID + "-0-0"}, f.RefundKeys)
	assert.Equal(t, openapi.Money{Currency: "CNY", Received: 79900, Refunded: 79900}, s.Audit(id).Money)
	s.AwaitUnits(id, units{Available: 1})
}

func TestRefundMadeAtStripeReachesTheOrder(t *testing.T) {
	s, f := openStripeShop(t)
	id := s.NewSale(1)
	order := s.Buy("ann", id)
	session := payAtStripe(s, f, order)
	f.SendEvent(s, harness.SessionCompleted, session.Object()).OK()
	at := func(second int) fields { return fields{"created": 1_800_000_000 + second} }

	partial := f.RefundAtDashboard(session, 100, "succeeded")
	delete(partial, "metadata")
	f.SendEvent(s, "charge.refunded", partial, at(1)).OK()
	assert.Equal(t, sale.Paid, s.ReadOrder(order).Status)
	assert.Equal(t, openapi.Money{Currency: "CNY", Received: 79900, Applied: 79800, Refunded: 100}, s.Audit(id).Money)
	f.SendEvent(s, "charge.refunded", f.RefundAtDashboard(session, 79800, "succeeded"), at(2)).OK()
	f.SendEvent(s, "charge.refunded", partial, at(1)).OK()
	s.AwaitUnits(id, units{WrittenOff: 1})

	bounced := f.SetRefundStatus(session, "re_2", "failed")
	f.SendEvent(s, "refund.failed", bounced, at(3)).OK()
	f.SendEvent(s, "charge.refund.updated", bounced, at(4)).OK()
	f.SendEvent(s, "charge.refunded", session.Charge(79900), at(2)).OK()
	assert.Equal(t, openapi.Money{Currency: "CNY", Received: 79900, Owed: 79800, Refunded: 100}, s.Audit(id).Money)
	assert.Contains(t, listPayments(s, "status=refund_due").Data[0].Problem, "re_2 failed")
	assert.Zero(t, s.Count("SELECT COUNT(refund_at) FROM payments"), "it is left to a person")

	s.RunCommand("order", "refunded", order.ID, "pi_"+session.ID)
	assert.Equal(t, []sale.PaymentStatus{"refunded"}, harness.PaymentStatuses(s.ReadOrder(order)))
	assert.Empty(t, f.RefundKeys)
}

func TestShopperChoosesBetweenTheGatewayAndStripe(t *testing.T) {
	var response atomic.Value
	response.Store(`{"checkout_url": "https://gateway.example"}`)
	s, f := openStripeShop(t, func(c *app.Config) { startGateway(t, c, &response, make(chan openapi.Order, 10)) })
	order := s.Buy("ann", s.NewSale(1))
	payWith := func(provider string) harness.Response {
		return s.AsShopper("ann", http.MethodPost, "/v1/orders/"+order.ID+"/pay", fields{"provider": provider})
	}
	session, _ := f.Pay(harness.DecodeOK[openapi.Checkout](payWith("stripe")).CheckoutURL)
	assert.Equal(t, "https://gateway.example", s.CheckoutURL(order))
	assert.Equal(t, "provider", payWith("paypal").Refused(400, sale.CodeInvalid).Field)

	s.ReportPayment("succeeded", order, "pay-1").OK()
	assert.Nil(t, s.AwaitPayments(order, sale.PaymentApplied, sale.PaymentRefunded).Shipping)
	assert.Equal(t, 1, f.Session(session.ID).Refunds, "who pays twice gets one back, even with the callback lost")
}
