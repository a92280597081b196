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

const orderBody = `{"sku":"42","quantity":1}`

// A tokenSource returns a shopper's bearer token.
type tokenSource func(shopper int) string

// token is the tokenSource for HS256. Shoppers' ids are random, as in a real shop, so that MySQL does not
// fill an index in order.
func (b *bench) token(shopper int) string {
	for len(b.tokens) <= shopper {
		token := auth.ShopperSigner(b.jwtSecret).Token(rand.Text()[:16], time.Now().Add(24*time.Hour))
		b.tokens = append(b.tokens, token)
	}
	return b.tokens[shopper]
}

// buildRequests builds the same request for each shopper.
func (t *trial) buildRequests(shoppers int, method, path string, token tokenSource, body string) [][]byte {
	requests := make([][]byte, shoppers)
	for i := range requests {
		requests[i] = t.target.Request(method, path, token(i), body)
	}
	return requests
}

// sendExpecting sends requests that must all get one status.
func (b *bench) sendExpecting(ctx context.Context, t *trial, requests [][]byte, status string) (*crowd.Tally, error) {
	tally, err := crowd.Send(ctx, t.target, b.Connections, requests)
	if err == nil && tally.Counts()[status] != len(requests) {
		err = fmt.Errorf("every response should be %s  [%s]", status, tally)
	}
	return tally, err
}

// placeOrders returns once each request has made a recorded order.
func (b *bench) placeOrders(ctx context.Context, t *trial, requests [][]byte) error {
	if _, err := b.sendExpecting(ctx, t, requests, "202"); err != nil {
		return err
	}
	return t.awaitCount(ctx, "SELECT SUM(recorded) FROM items", len(requests))
}

// measureRate sends requests that must all get 200, and returns the responses a second.
func (b *bench) measureRate(ctx context.Context, t *trial, requests [][]byte) (float64, error) {
	tally, err := b.sendExpecting(ctx, t, requests, "200")
	if err != nil {
		return 0, err
	}
	return float64(len(requests)) / tally.Elapsed.Seconds(), nil
}

// sendPaced sends requests at an interval, until they run out or ctx ends. A failure shows in the tally's counts.
func (t *trial) sendPaced(ctx context.Context, requests [][]byte, connections int, gap time.Duration) *crowd.Tally {
	start := time.Now()
	send := func(conn *crowd.Conn, tally *crowd.Tally, i int) error {
		time.Sleep(time.Until(start.Add(time.Duration(i) * gap)))
		tally.Add(conn.Do(requests[i]))
		return nil
	}
	tally, _ := crowd.RunTasks(ctx, t.target, connections, len(requests), send)
	return cmp.Or(tally, &crowd.Tally{})
}
