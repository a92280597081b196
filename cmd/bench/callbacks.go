package main

import (
	"context"
	"fmt"
	"time"

	"seckill/app/dev/crowd"
	"seckill/app/platform/webhook"
)

// callbackRates are rates a second. Events are timed from the first callback to the last delivery.
type callbackRates struct{ callbacks, events float64 }

// callbacks pays for every order of a sale, while each order.paid event goes to the exchange and to a receiver.
func (b *bench) callbacks(ctx context.Context) error {
	eventsURL, stop, err := startEventReceiver()
	if err != nil {
		return err
	}
	defer stop()
	for _, p := range providers {
		var callbacks, events []float64
		for range b.Runs {
			rates, err := b.measureCallbacks(ctx, p, eventsURL)
			if err != nil {
				return fmt.Errorf("%s callbacks: %w", p.name, err)
			}
			callbacks = append(callbacks, rates.callbacks)
			events = append(events, rates.events)
		}
		fmt.Printf("Median of %d through %s: %.0f callbacks a second, "+
			"and %.0f events a second from the first callback to the last delivery\n",
			b.Runs, p.name, median(callbacks), median(events))
	}
	return nil
}

func (b *bench) measureCallbacks(ctx context.Context, p provider, eventsURL string) (callbackRates, error) {
	secret := webhook.GenerateSecret()
	s := &seckill{env: []string{
		"SECKILL_WEBHOOK_SECRET=" + secret,
		"SECKILL_STRIPE_WEBHOOK_SECRET=" + secret,
		"SECKILL_EVENTS_URL=" + eventsURL,
		"SECKILL_SIGNING_SECRET=" + webhook.GenerateSecret(),
	}}
	var rates callbackRates
	err := b.withTrial(ctx, s, b.Payments, b.Payments, func(t *trial) error {
		if err := b.placeOrders(ctx, t, t.requests); err != nil {
			return err
		}
		requests, err := t.buildCallbacks(ctx, p, secret)
		if err != nil {
			return err
		}
		b.startProfile(t)
		tally, err := crowd.Send(ctx, t.target, b.Connections, requests)
		if err != nil {
			return err
		}
		lastResponseAt := time.Now()

		var paid int
		err = t.db.QueryRowContext(ctx, "SELECT COUNT(*) FROM orders WHERE status = 'paid'").Scan(&paid)
		if err != nil {
			return err
		}
		if paid != b.Payments {
			return fmt.Errorf("%d orders of %d were paid at the last response  [%s]", paid, b.Payments, tally)
		}
		if err := t.awaitEventsSent(ctx); err != nil {
			return err
		}
		untilLastEvent := tally.Elapsed + time.Since(lastResponseAt)
		rates.callbacks = float64(paid) / tally.Elapsed.Seconds()
		rates.events = float64(paid) / untilLastEvent.Seconds()
		fmt.Printf("%-12s %-9s %6.0f responses/s %6.0f events/s  p99 %5.1f ms  checked  [%s]\n",
			"callbacks", p.name, rates.callbacks, rates.events, millis(tally.Percentile(99)), tally)
		return s.audit(ctx, t)
	})
	return rates, err
}

// buildCallbacks builds a callback for each order, in random order.
func (t *trial) buildCallbacks(ctx context.Context, p provider, secret string) ([][]byte, error) {
	installation, err := t.installationID(ctx)
	if err != nil {
		return nil, err
	}
	orderIDs, err := t.selectIDs(ctx, "SELECT id FROM orders ORDER BY RAND()")
	if err != nil {
		return nil, err
	}
	requests := make([][]byte, len(orderIDs))
	for i, orderID := range orderIDs {
		requests[i] = p.callback(t.target, secret, installation, orderID)
	}
	return requests, nil
}
