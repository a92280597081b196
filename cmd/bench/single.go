package main

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

// single times orders and expiries that come one at a time, and so cannot share a batch.
func (b *bench) single(ctx context.Context) error {
	const orders, expiries = 500, 20
	s := &seckill{}
	return b.withTrial(ctx, s, orders, orders, func(t *trial) error {
		tally := t.sendPaced(ctx, t.requests, 1, 20*time.Millisecond)
		fmt.Printf("A single order: %s  [%s]\n", formatPercentiles(tally), tally)

		terms := newStartedSale(expiries)
		terms.PaymentWindowSeconds = new(int64(2))
		saleID, err := s.createSale(ctx, terms)
		if err != nil {
			return err
		}
		requests := t.buildRequests(expiries, http.MethodPost, ordersPath(saleID), b.token, orderBody)
		t.sendPaced(ctx, requests, 1, 370*time.Millisecond)
		if err := t.awaitCount(ctx, "SELECT COUNT(*) FROM order_events", expiries); err != nil {
			return err
		}
		const longestDelay = "SELECT MAX(TIMESTAMPDIFF(MICROSECOND, expires_at, happened_at)) / 1e6 FROM order_events"
		var seconds float64
		if err := t.db.QueryRowContext(ctx, longestDelay).Scan(&seconds); err != nil {
			return err
		}
		fmt.Printf("The latest of %d single expiries was %.2f s late\n", expiries, seconds)
		return nil
	})
}
