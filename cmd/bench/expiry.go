package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"seckill/app/dev/crowd"
	"seckill/app/openapi"
)

// purchaseRate is how many shoppers a second buy in the sale while its orders expire.
const purchaseRate = 1000

// expiry has a sale's orders expire at the same moment while buying goes on, and then lets the sale settle.
func (b *bench) expiry(ctx context.Context) error {
	for range b.Runs {
		s := &seckill{}
		if err := b.withTrial(ctx, s, 0, 1, func(t *trial) error { return b.measureExpiry(ctx, s, t) }); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) measureExpiry(ctx context.Context, s *seckill, t *trial) error {
	bytesBefore := b.redisBytes(ctx)
	terms := newStartedSale(2 * b.Expiring)
	terms.PaymentWindowSeconds = new(int64(1))
	saleID, err := s.createSale(ctx, terms)
	if err != nil {
		return err
	}
	requests := t.buildRequests(b.Expiring+30*purchaseRate, http.MethodPost, ordersPath(saleID), b.token, orderBody)

	// An extension gives every order the same deadline. It allows for 10,000 orders a second.
	deadline := time.Now().Add(3*time.Second + time.Duration(b.Expiring)*time.Second/10_000)
	extension := openapi.Extension{Until: deadline}
	if _, err := openapi.Decode[openapi.Extended](s.client.ExtendDeadlines(ctx, saleID, extension)); err != nil {
		return err
	}
	if err := b.placeOrders(ctx, t, requests[:b.Expiring]); err != nil {
		return err
	}
	if time.Now().After(deadline) {
		return errors.New("the orders' deadline passed before the last one was placed")
	}
	bytesLive := b.redisBytes(ctx)

	if err := b.buyDuringExpiry(ctx, t, deadline, requests[b.Expiring:]); err != nil {
		return err
	}

	if err := s.updateSale(ctx, saleID, openapi.SaleChange{EndsAt: new(time.Now().Add(-5 * time.Minute))}); err != nil {
		return err
	}
	// This is the second sale, since every trial opens one of its own.
	if err := t.awaitCount(ctx, "SELECT NOT gate_kept FROM sales WHERE id = 2", 1); err != nil {
		return err
	}
	time.Sleep(time.Second) // Redis frees large keys in the background.
	fmt.Printf("Redis used %.1f MB before that sale, %.1f MB with its orders live, and %.1f MB once it had settled\n",
		bytesBefore/1e6, bytesLive/1e6, b.redisBytes(ctx)/1e6)
	return nil
}

// buyDuringExpiry sends purchases from the deadline until all the orders have expired.
func (b *bench) buyDuringExpiry(ctx context.Context, t *trial, deadline time.Time, purchases [][]byte) error {
	time.Sleep(time.Until(deadline))
	b.startProfile(t)
	whileExpiring, stop := context.WithCancel(ctx)
	purchasesDone := make(chan *crowd.Tally)
	go func() { purchasesDone <- t.sendPaced(whileExpiring, purchases, 100, time.Second/purchaseRate) }()

	// A unit is back in Redis straight after the commit that closes its order.
	err := t.awaitCount(ctx, "SELECT SUM(closed) FROM items", b.Expiring)
	took := time.Since(deadline)
	stop()
	tally := <-purchasesDone
	if err != nil {
		return err
	}
	fmt.Printf("%d orders that expired together were back on sale after %.1f s. Purchases meanwhile: %s  [%s]\n",
		b.Expiring, took.Seconds(), formatPercentiles(tally), tally)
	return nil
}
