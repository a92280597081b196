package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"
	stripewebhook "github.com/stripe/stripe-go/v85/webhook"
	"github.com/valyala/fasthttp"

	"seckill/app/dev/crowd"
	"seckill/app/platform/webhook"
)

// A payer makes one provider's callback for an order of an installation.
type payer struct {
	name     string
	callback func(target crowd.Target, secret, installation, orderID string) []byte
}

var payers = []payer{{"gateway", gatewayCallback}, {"Stripe", stripeCallback}}

func gatewayCallback(target crowd.Target, secret, _, orderID string) []byte {
	signer, _ := webhook.ParseSecret(secret) // it was generated
	body := fmt.Sprintf(`{"type":"payment.succeeded","data":{"order_id":%q,"payment_id":%q,"amount":79900,"currency":"CNY"}}`, orderID, rand.Text())
	return target.RequestWith(http.MethodPost, "/v1/webhooks/payment", signer.Sign("msg", []byte(body)), body)
}

// unreadFields bring an event to the 3 KB or so that Stripe's have.
var unreadFields = func() string {
	var fields strings.Builder
	for i := range 75 {
		fmt.Fprintf(&fields, "\n      \"another_field_%d\": null,", i)
	}
	return fields.String()
}()

func stripeCallback(target crowd.Target, secret, installation, orderID string) []byte {
	body := fmt.Sprintf(`{"object": "event", "type": "checkout.session.completed", "data": {"object": {%s
		"id": "cs_1", "status": "complete", "payment_status": "paid", "payment_intent": "pi_%s", "amount_total": 79900, "currency": "cny",
		"metadata": {"seckill_installation": %q, "seckill_order": %q}, "customer_details": {"email": "ann@example.com", "phone": "+8613800138000"},
		"collected_information": {"shipping_details": {"name": "Ann", "address": {"line1": "1 Main Street", "city": "Beijing", "postal_code": "100000", "country": "CN"}}}}}}`,
		unreadFields, rand.Text(), installation, orderID)
	signed := stripewebhook.GenerateTestSignedPayload(&stripewebhook.UnsignedPayload{Payload: []byte(body), Secret: secret})
	return target.RequestWith(http.MethodPost, "/v1/webhooks/stripe", http.Header{"Stripe-Signature": {signed.Header}}, body)
}

const allEventsOut = "SELECT NOT EXISTS (SELECT 1 FROM order_events WHERE delivery = 'pending') AND NOT EXISTS (SELECT 1 FROM order_events WHERE announce_at IS NOT NULL)"

// startReceiver takes every event.
func startReceiver() (url string, stop func(), err error) {
	receiver, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	go func() { _ = fasthttp.Serve(receiver, func(*fasthttp.RequestCtx) {}) }() // it ends with its listener
	return "http://" + receiver.Addr().String(), func() { _ = receiver.Close() }, nil
}

// callbacks pays every order of a sale, while each order.paid goes to the exchange and to a receiver.
func (b *bench) callbacks(ctx context.Context) error {
	eventsURL, stop, err := startReceiver()
	if err != nil {
		return err
	}
	defer stop()
	for _, p := range payers {
		var results []result
		for range b.Runs {
			r, err := b.pay(ctx, p, eventsURL)
			if err != nil {
				return fmt.Errorf("%s callbacks: %w", p.name, err)
			}
			results = append(results, r)
		}
		fmt.Printf("Median of %d through %s: %.0f callbacks a second, and %.0f events a second from the first callback to the last delivery\n", b.Runs, p.name,
			median(results, func(r result) float64 { return r.answered }), median(results, func(r result) float64 { return r.recorded }))
	}
	return nil
}

func (b *bench) pay(ctx context.Context, p payer, eventsURL string) (r result, err error) {
	secret := webhook.GenerateSecret()
	s := &product{env: []string{
		"SECKILL_WEBHOOK_SECRET=" + secret, "SECKILL_STRIPE_WEBHOOK_SECRET=" + secret,
		"SECKILL_EVENTS_URL=" + eventsURL, "SECKILL_SIGNING_SECRET=" + webhook.GenerateSecret(),
	}}
	err = b.withTrial(ctx, s, b.Payments, b.Payments, func(t *trial) error {
		requests, err := b.callbacksFor(ctx, t, s, p, secret)
		if err != nil {
			return err
		}
		b.profile(t)
		tally, err := crowd.Send(ctx, t.target, b.Connections, requests)
		if err != nil {
			return err
		}
		answeredAt := time.Now()
		var paid int
		if err := t.db.QueryRowContext(ctx, "SELECT COUNT(*) FROM orders WHERE status = 'paid'").Scan(&paid); err != nil || paid != b.Payments {
			return errors.Join(err, fmt.Errorf("%d orders of %d were paid at the last answer  [%s]", paid, b.Payments, tally))
		}
		if err := awaitRows(ctx, t.db, allEventsOut, 1); err != nil {
			return err
		}
		r = result{answered: float64(paid) / tally.Elapsed.Seconds(), recorded: float64(paid) / (tally.Elapsed + time.Since(answeredAt)).Seconds()}
		fmt.Printf("%-12s %-9s %6.0f answers/s %6.0f events/s  p99 %5.1f ms  checked  [%s]\n", "callbacks", p.name, r.answered, r.recorded, millis(tally.Percentile(99)), tally)
		return s.audit(ctx, t)
	})
	return r, err
}

// callbacksFor sells the stock, and makes a callback for each order, in no particular order.
func (b *bench) callbacksFor(ctx context.Context, t *trial, s *product, p payer, secret string) ([][]byte, error) {
	if _, err := crowd.Send(ctx, t.target, b.Connections, t.requests); err != nil {
		return nil, err
	}
	var installation string
	var orderIDs []string
	db := sqlx.NewDb(t.db, "mysql")
	if err := errors.Join(awaitRows(ctx, t.db, s.soldQuery(t), t.stock),
		db.GetContext(ctx, &installation, "SELECT id FROM installation"), db.SelectContext(ctx, &orderIDs, "SELECT id FROM orders ORDER BY RAND()"),
	); err != nil {
		return nil, err
	}
	requests := make([][]byte, len(orderIDs))
	for i, orderID := range orderIDs {
		requests[i] = p.callback(t.target, secret, installation, orderID)
	}
	return requests, nil
}
