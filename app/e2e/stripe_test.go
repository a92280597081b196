package e2e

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
	"seckill/app/openapi"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

const completed = "checkout.session.completed"

func (s *shop) checkoutURL(order openapi.Order) string {
	s.t.Helper()
	return as[openapi.Checkout](s.act(order, "pay"), http.StatusOK).CheckoutURL
}

// payAtStripe starts the checkout and pays it. No callback is sent.
func (s *shop) payAtStripe(f *fakeStripe, order openapi.Order) *fakeSession {
	s.t.Helper()
	session, wasOpen := f.pay(s.checkoutURL(order))
	require.True(s.t, wasOpen)
	return session
}

// age moves an order's deadline, and the closing of its session, into the past.
func (s *shop) age(order openapi.Order, overdue time.Duration) {
	s.t.Helper()
	s.exec("UPDATE orders SET expires_at = UTC_TIMESTAMP(3) - INTERVAL ? SECOND WHERE id = ?", overdue.Seconds(), order.ID)
	s.exec("UPDATE sessions SET close_at = UTC_TIMESTAMP(3) WHERE order_id = ?", order.ID)
}

func (s *shop) awaitPayments(order openapi.Order, want ...sale.PaymentStatus) (current openapi.Order) {
	s.t.Helper()
	eventually(s.t, "the payments have their statuses", func() bool {
		current = s.read(order)
		return slices.Equal(paymentStatuses(current), want)
	})
	return current
}

func (s *shop) awaitNoSessions() {
	s.t.Helper()
	eventually(s.t, "every session is closed", func() bool { return s.count("SELECT COUNT(*) FROM sessions") == 0 })
}

func TestStripeCheckoutFromStartToShipping(t *testing.T) {
	s, f := stripeShop(t, func(c *app.Config) {
		c.StripeCancelURL, c.StripeMethods, c.StripeShipTo = "https://shop.example/back?o={ORDER_ID}", []string{"card", " WeChat_Pay"}, []string{"cn", "US"}
	})
	id := s.newSale(2, fields{"max_quantity": 2})
	order := s.buy("ann", id, fields{"quantity": 2})
	var urls [8]string
	together(len(urls), func(i int) reply {
		r := s.act(order, "pay")
		urls[i] = string(r.body)
		return r
	})
	assert.Len(t, slices.Compact(urls[:]), 1, "a double tap gives one Session")
	created := len(f.sessions)
	session := s.payAtStripe(f, order)
	assert.Len(t, f.sessions, created, "and it is used again")

	installation := []string{s.installation()}
	assert.Equal(t, url.Values{
		"mode": {"payment"}, "client_reference_id": {order.ID}, "adaptive_pricing[enabled]": {"false"},
		"managed_payments[enabled]": {"false"},
		"success_url":               {"https://shop.example/orders/" + order.ID}, "cancel_url": {"https://shop.example/back?o=" + order.ID},
		"metadata[seckill_installation]": installation, "payment_intent_data[metadata][seckill_installation]": installation,
		"metadata[seckill_order]": {order.ID}, "payment_intent_data[metadata][seckill_order]": {order.ID},
		"payment_method_types[0]": {"card"}, "payment_method_types[1]": {"wechat_pay"}, "payment_method_options[wechat_pay][client]": {"web"},
		"shipping_address_collection[allowed_countries][0]": {"CN"}, "shipping_address_collection[allowed_countries][1]": {"US"},
		"phone_number_collection[enabled]": {"true"}, "line_items[0][quantity]": {"2"},
		"line_items[0][price_data][currency]": {"cny"}, "line_items[0][price_data][unit_amount]": {"79900"},
		"line_items[0][price_data][product_data][name]": {"春季 drop"}, "line_items[0][price_data][product_data][description]": {"42"},
	}, session.form)

	assert.Equal(t, map[int]int{200: 5}, together(5, func(int) reply { return f.tell(s, completed, session.object()) }))
	paid := s.read(order)
	assert.Equal(t, sale.Paid, paid.Status)
	assert.EqualValues(t, 2, paid.Version)
	assert.Equal(t, []openapi.Payment{{ID: "pi_" + session.id, Provider: "stripe", Amount: 159800, Currency: "CNY", Status: "applied"}}, paid.Payments)
	assert.Equal(t, &sale.Shipping{
		Name: "李安", Email: "ann@example.com", Address: sale.Address{Line1: "1 长安街", City: "北京", PostalCode: "100000", Country: "CN"},
	}, paid.Shipping)
	assert.Equal(t, paid, s.events("order_id=" + order.ID)[0].Event.Data, "the warehouse gets the address")
	s.awaitNoSessions()
	assert.Zero(t, s.api.backstop(t, "ask_provider"))
}

func TestStripeMockAloneTakesEveryRequest(t *testing.T) {
	s, f := stripeShop(t, func(c *app.Config) { c.StripeAPIURL, _ = stripeMock() })
	order := s.buy("ann", s.newSale(1))
	assert.Contains(t, s.checkoutURL(order), "https://checkout.stripe.com/")
	s.act(order, "cancel").ok()
	s.awaitNoSessions()

	f.tell(s, completed, fields{
		"payment_status": "paid", "payment_intent": "pi_1", "amount_total": 79900, "currency": "cny",
		"metadata": fields{"seckill_installation": s.installation(), "seckill_order": order.ID},
	}).ok()
	s.awaitPayments(order, sale.PaymentRefunded)
}

func TestStripeCountsSomeCurrenciesItsOwnWay(t *testing.T) {
	s, f := stripeShop(t)
	for currency, inStripe := range map[string]int64{"JPY": 79900, "USD": 79900, "KWD": 79900, "ISK": 7990000, "UGX": 7990000, "MGA": 799} {
		order := s.buy("ann", s.newSale(1, fields{"currency": currency}))
		session := s.payAtStripe(f, order)
		assert.Equal(t, inStripe, session.amount(), currency)
		f.tell(s, completed, session.object()).ok()
		assert.Equal(t, sale.Paid, s.read(order).Status, currency)
	}
	for complaint, body := range map[string]fields{
		"multiples of 100": {"currency": "MGA", "items": []fields{{"sku": "42", "price": 150, "stock": 1}}},
		"amount_too_small": {"items": []fields{{"sku": "42", "price": 1, "stock": 1}}},
	} {
		assert.Contains(t, s.act(s.buy("ann", s.newSale(1, body)), "pay").conflict(sale.CodeProviderRefused).Detail, complaint)
	}
}

func TestStripeEventsOfOtherAPIVersionsAreRead(t *testing.T) {
	s, f := stripeShop(t)
	id := s.newSale(3)
	for version, addressIn := range map[string]string{"2020-08-27": "shipping", "2024-06-20": "shipping_details", "2031-01-01.future": "collected_information"} {
		order := s.buy(version, id)
		object := s.payAtStripe(f, order).object()
		collected := object["collected_information"].(fields)
		if object["novelty"] = []int{1}; addressIn != "collected_information" {
			object["collected_information"], object[addressIn] = nil, collected["shipping_details"]
		}
		f.tell(s, completed, object, fields{"api_version": version}).ok()
		assert.Equal(t, "北京", s.read(order).Shipping.Address.City, version)
	}
}

func TestStripePaymentsThatAreNotOursAreLeftAlone(t *testing.T) {
	s, f := stripeShop(t)
	id := s.newSale(2)
	order := s.buy("ann", id)
	ours := s.payAtStripe(f, order)
	with := func(object, replaced fields) fields { maps.Copy(object, replaced); return object }

	// A payment link lets anyone choose the client_reference_id.
	f.tell(s, completed, with(ours.object(), fields{"payment_intent": "pi_ordinary", "metadata": fields{}})).ok()
	f.tell(s, completed, with(ours.object(), fields{"metadata": fields{"seckill_installation": "staging", "seckill_order": order.ID}})).ok()
	f.tell(s, completed, with(ours.object(), fields{"payment_status": "unpaid"})).ok()
	f.tell(s, "charge.refunded", with(ours.charge(79900), fields{"payment_intent": "pi_ordinary", "metadata": fields{}})).ok()
	f.tell(s, "invoice.paid", fields{"amount_total": "anything"}).ok()
	assert.Empty(t, s.payments("").Data)

	header, body := f.event(completed, ours.object())
	send(t, http.MethodPost, s.api.url+"/v1/webhooks/stripe", header, body+" ").refused(401, sale.CodeUnauthorized)
	send(t, http.MethodPost, s.api.url+"/v1/webhooks/stripe", nil, body).refused(401, sale.CodeUnauthorized)
	assert.Equal(t, sale.Unpaid, s.read(order).Status)

	stamp := fields{"seckill_installation": s.installation(), "seckill_order": sale.NewOrderID(1, time.Now(), random.Secure)}
	f.tell(s, completed, with(ours.object(), fields{"payment_intent": "pi_stray", "metadata": stamp})).ok()
	assert.Equal(t, "pi_stray", s.audit(id).Unmatched[0].ID)

	// The one refund shows that the refunder has run, and passed the others by.
	s.act(order, "cancel").ok()
	s.awaitPayments(order, sale.PaymentRefunded)
	assert.Len(t, f.refundKeys, 1)
}

func TestStripeSessionIsClosedWithItsOrder(t *testing.T) {
	s, f := stripeShop(t)
	id := s.newSale(4)
	var urls []string
	for shopper, closeOrder := range map[string]func(openapi.Order){
		"ann": func(o openapi.Order) { s.act(o, "cancel").ok() },
		"bob": func(o openapi.Order) { s.admin(http.MethodPost, "/orders/"+o.ID+"/cancel", nil).ok() },
		"cyd": func(o openapi.Order) { s.markPaid(o, "cash").ok() },
		"dee": func(o openapi.Order) { s.age(o, sale.CheckoutGrace) },
	} {
		order := s.buy(shopper, id)
		urls = append(urls, s.checkoutURL(order))
		closeOrder(order)
	}
	s.awaitNoSessions()
	for _, checkoutURL := range urls {
		assert.Equal(t, "expired", f.session(checkoutURL).status)
	}
	s.settles(id, units{available: 3, paid: 1})
}

func TestStripeIsAskedBeforeAnOrderExpires(t *testing.T) {
	s, f := stripeShop(t, func(c *app.Config) { c.SweepDelay = 0 })
	id := s.newSale(3)
	asked, outlasted := s.buy("ann", id), s.buy("bob", id)
	s.payAtStripe(f, asked)
	s.payAtStripe(f, outlasted)

	f.down.Store(true)
	s.act(s.buy("cyd", id), "pay").refused(503, sale.CodeUnavailable)
	s.age(asked, sale.CheckoutGrace)
	s.age(outlasted, sale.SessionGrace)
	s.await(outlasted, sale.Expired) // Stripe's absence does not keep units for ever
	assert.Equal(t, sale.Unpaid, s.read(asked).Status)

	f.down.Store(false)
	assert.NotNil(t, s.await(asked, sale.Paid).Shipping)
	assert.Equal(t, []sale.EventType{"order.created", "order.paid"}, s.historyTypes(asked))
	s.await(outlasted, sale.Paid)
	assert.Equal(t, 2, s.api.backstop(t, "ask_provider"))
	s.settles(id, units{paid: 2, unpaid: 1})
}

func TestExtendedOrderKeepsItsSessionUntilThatLapses(t *testing.T) {
	s, f := stripeShop(t)
	id := s.newSale(1)
	order := s.buy("ann", id)
	first := s.checkoutURL(order)
	s.extend(id, 48*time.Hour).ok()
	s.exec("UPDATE sessions SET close_at = UTC_TIMESTAMP(3)")
	eventually(t, "it is spared", func() bool { return s.count("SELECT COUNT(*) FROM sessions WHERE close_at = lapses_at") == 1 })
	assert.Equal(t, "open", f.session(first).status)

	s.exec("UPDATE sessions SET close_at = UTC_TIMESTAMP(3), lapses_at = UTC_TIMESTAMP(3) - INTERVAL 1 SECOND")
	s.awaitNoSessions()
	assert.NotEqual(t, first, s.checkoutURL(order))
}

func TestStripePaysBackOnceThroughFailures(t *testing.T) {
	s, f := stripeShop(t)
	id := s.newSale(1)
	order := s.buy("ann", id)
	session := s.payAtStripe(f, order)
	f.tell(s, completed, session.object()).ok()

	f.losesRefunds.Store(true)
	s.refund(order, true).ok()
	eventually(t, "the operator sees why", func() bool { return s.payments("status=refund_due").Data[0].Problem != "" })
	assert.Contains(t, s.payments("status=refund_due").Data[0].Problem, "out of order")
	assert.Equal(t, openapi.Money{Currency: "CNY", Received: 79900, Owed: 79900}, s.audit(id).Money)

	f.forgetKeys()
	f.forgetful.Store(false)
	refunded := s.awaitPayments(order, sale.PaymentRefunded)
	f.tell(s, "charge.refunded", session.charge(79900)).ok()
	assert.Equal(t, refunded, s.read(order))
	assert.Equal(t, 1, f.session(session.id).refunds)
	assert.Equal(t, []string{"seckill-refund-pi_" + session.id + "-0-0"}, f.refundKeys)
	assert.Equal(t, openapi.Money{Currency: "CNY", Received: 79900, Refunded: 79900}, s.audit(id).Money)
	s.settles(id, units{available: 1})
}

func TestRefundMadeAtStripeReachesTheOrder(t *testing.T) {
	s, f := stripeShop(t)
	id := s.newSale(1)
	order := s.buy("ann", id)
	session := s.payAtStripe(f, order)
	f.tell(s, completed, session.object()).ok()
	at := func(second int) fields { return fields{"created": 1_800_000_000 + second} }

	partial := f.refundAtDashboard(session, 100, "succeeded")
	delete(partial, "metadata")
	f.tell(s, "charge.refunded", partial, at(1)).ok()
	assert.Equal(t, sale.Paid, s.read(order).Status)
	assert.Equal(t, openapi.Money{Currency: "CNY", Received: 79900, Applied: 79800, Refunded: 100}, s.audit(id).Money)
	f.tell(s, "charge.refunded", f.refundAtDashboard(session, 79800, "succeeded"), at(2)).ok()
	f.tell(s, "charge.refunded", partial, at(1)).ok()
	s.settles(id, units{writtenOff: 1})

	bounced := f.moveRefund(session, "re_2", "failed")
	f.tell(s, "refund.failed", bounced, at(3)).ok()
	f.tell(s, "charge.refund.updated", bounced, at(4)).ok()
	f.tell(s, "charge.refunded", session.charge(79900), at(2)).ok()
	assert.Equal(t, openapi.Money{Currency: "CNY", Received: 79900, Owed: 79800, Refunded: 100}, s.audit(id).Money)
	assert.Contains(t, s.payments("status=refund_due").Data[0].Problem, "re_2 failed")
	assert.Zero(t, s.count("SELECT COUNT(refund_at) FROM payments"), "it is left to a person")

	s.run("order", "refunded", order.ID, "pi_"+session.id)
	assert.Equal(t, []sale.PaymentStatus{"refunded"}, paymentStatuses(s.read(order)))
	assert.Empty(t, f.refundKeys)
}

func TestShopperChoosesBetweenTheGatewayAndStripe(t *testing.T) {
	var answer atomic.Value
	answer.Store(`{"checkout_url": "https://gateway.example"}`)
	s, f := stripeShop(t, func(c *app.Config) { gateway(t, c, &answer, make(chan openapi.Order, 10)) })
	order := s.buy("ann", s.newSale(1))
	payWith := func(provider string) reply {
		return s.shopper("ann", http.MethodPost, "/v1/orders/"+order.ID+"/pay", fields{"provider": provider})
	}
	session, _ := f.pay(as[openapi.Checkout](payWith("stripe"), 200).CheckoutURL)
	assert.Equal(t, "https://gateway.example", s.checkoutURL(order))
	assert.Equal(t, "provider", payWith("paypal").refused(400, sale.CodeInvalid).Field)

	s.report("succeeded", order, "pay-1").ok()
	assert.Nil(t, s.awaitPayments(order, sale.PaymentApplied, sale.PaymentRefunded).Shipping)
	assert.Equal(t, 1, f.session(session.id).refunds, "who pays twice gets one back, even with the callback lost")
}
