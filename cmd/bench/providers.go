package main

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"

	stripewebhook "github.com/stripe/stripe-go/v85/webhook"

	"seckill/app/dev/crowd"
	"seckill/app/platform/webhook"
)

// A provider builds the signed callback that reports an order's payment.
type provider struct {
	name     string
	callback func(target crowd.Target, secret, installation, orderID string) []byte
}

var providers = []provider{{"gateway", gatewayCallback}, {"Stripe", stripeCallback}}

func gatewayCallback(target crowd.Target, secret, _, orderID string) []byte {
	signer, _ := webhook.ParseSecret(secret) // A generated secret is always valid.
	body := fmt.Sprintf(`{"type":"payment.succeeded",`+
		`"data":{"order_id":%q,"payment_id":%q,"amount":79900,"currency":"CNY"}}`, orderID, rand.Text())
	return target.RequestWith(http.MethodPost, "/v1/webhooks/payment", signer.Sign("msg", []byte(body)), body)
}

// stripePadding makes an event about 3 KB long, as Stripe's are.
var stripePadding = func() string {
	var fields strings.Builder
	for i := range 75 {
		fmt.Fprintf(&fields, "\n      \"another_field_%d\": null,", i)
	}
	return fields.String()
}()

const stripeEvent = `{"object": "event", "type": "checkout.session.completed", "data": {"object": {%s
	"id": "cs_1", "status": "complete", "payment_status": "paid", "payment_intent": "pi_%s",
	"amount_total": 79900, "currency": "cny",
	"metadata": {"seckill_installation": %q, "seckill_order": %q},
	"customer_details": {"email": "ann@example.com", "phone": "+8613800138000"},
	"collected_information": {"shipping_details": {"name": "Ann",
		"address": {"line1": "1 Main Street", "city": "Beijing", "postal_code": "100000", "country": "CN"}}}}}}`

func stripeCallback(target crowd.Target, secret, installation, orderID string) []byte {
	body := fmt.Sprintf(stripeEvent, stripePadding, rand.Text(), installation, orderID)
	unsigned := &stripewebhook.UnsignedPayload{Payload: []byte(body), Secret: secret}
	header := http.Header{"Stripe-Signature": {stripewebhook.GenerateTestSignedPayload(unsigned).Header}}
	return target.RequestWith(http.MethodPost, "/v1/webhooks/stripe", header, body)
}
