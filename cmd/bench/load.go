package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"seckill/app/auth"
	"seckill/app/dev/crowd"
)

// sell returns once each request has made a recorded order.
func (b *bench) sell(ctx context.Context, t *trial, requests [][]byte) error {
	if _, err := b.send(ctx, t, requests, "202"); err != nil {
		return err
	}
	return awaitRows(ctx, t.db, "SELECT SUM(recorded) FROM items", len(requests))
}

// send sends requests that must all get one status.
func (b *bench) send(ctx context.Context, t *trial, requests [][]byte, status string) (*crowd.Tally, error) {
	tally, err := crowd.Send(ctx, t.target, b.Connections, requests)
	if err == nil && tally.Counts()[status] != len(requests) {
		err = fmt.Errorf("every answer should be %s  [%s]", status, tally)
	}
	return tally, err
}

// trickle sends requests at an interval, until they run out or ctx ends.
func trickle(ctx context.Context, t *trial, requests [][]byte, connections int, interval time.Duration) *crowd.Tally {
	start := time.Now()
	tally, _ := crowd.Rush(ctx, t.target, connections, len(requests), func(c *crowd.Conn, tally *crowd.Tally, i int) error {
		time.Sleep(time.Until(start.Add(time.Duration(i) * interval)))
		tally.Add(c.Do(requests[i]))
		return nil
	})
	return cmp.Or(tally, &crowd.Tally{}) // whose counts show any failure
}

// each makes the same request for each shopper.
func (t *trial) each(shoppers int, method, path string, token func(shopper int) string, body string) [][]byte {
	requests := make([][]byte, shoppers)
	for i := range requests {
		requests[i] = t.target.Request(method, path, token(i), body)
	}
	return requests
}

// rate sends requests that must all get 200, and returns how many were answered a second.
func (b *bench) rate(ctx context.Context, t *trial, requests [][]byte) (float64, error) {
	tally, err := b.send(ctx, t, requests, "200")
	if err != nil {
		return 0, err
	}
	return float64(len(requests)) / tally.Elapsed.Seconds(), nil
}

// token gives the shoppers random ids, as a shop's would be, so that no index is filled in order.
func (b *bench) token(shopper int) string {
	for len(b.tokens) <= shopper {
		b.tokens = append(b.tokens, auth.ShopperSigner(b.jwtSecret).Token(rand.Text()[:16], time.Now().Add(24*time.Hour)))
	}
	return b.tokens[shopper]
}
