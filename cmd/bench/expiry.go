package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"seckill/app/dev/crowd"
	"seckill/app/openapi"
)

// buyersMeanwhile is the rate at which shoppers come to the sale whose orders are expiring.
const buyersMeanwhile = 1000

func (b *bench) expiry(ctx context.Context) error {
	for range b.Runs {
		if err := b.expireTogether(ctx); err != nil {
			return err
		}
	}
	return nil
}

// expireTogether has a sale's orders fall due at one instant while buying goes on, and then lets the sale settle.
func (b *bench) expireTogether(ctx context.Context) error {
	s := &product{}
	return b.withTrial(ctx, s, 0, 1, func(t *trial) error {
		empty := b.redisBytes(ctx)
		id, err := s.openSale(ctx, 2*b.Due, func(sale *openapi.NewSale) { sale.PaymentWindowSeconds = new(int64(1)) })
		path := "/v1/sales/" + id + "/orders"
		requests := t.each(b.Due+30*buyersMeanwhile, http.MethodPost, path, b.token, orderBody)
		due := time.Now().Add(3*time.Second + time.Duration(b.Due)*time.Second/10_000)
		_, extendErr := openapi.Answer[openapi.Extended](s.client.ExtendDeadlines(ctx, id, openapi.Extension{Until: due}))
		if err := cmp.Or(err, extendErr, b.sell(ctx, t, requests[:b.Due])); err != nil {
			return err
		}
		if time.Now().After(due) {
			return errors.New("the orders fell due before the last was made")
		}
		full := b.redisBytes(ctx)
		time.Sleep(time.Until(due))

		b.profile(t)
		buying, stop := context.WithCancel(ctx)
		bought := make(chan *crowd.Tally)
		go func() { bought <- trickle(buying, t, requests[b.Due:], 100, time.Second/buyersMeanwhile) }()
		// A unit is back in Redis straight after the commit that closes its order.
		err = awaitRows(ctx, t.db, "SELECT SUM(closed) FROM items", b.Due)
		took := time.Since(due)
		stop()
		tally := <-bought
		if err != nil {
			return err
		}
		fmt.Printf("%d orders that fell due together were back on sale after %.1f s. Purchases meanwhile: %s  [%s]\n", b.Due, took.Seconds(), percentiles(tally), tally)

		_, err = openapi.Answer[openapi.Sale](s.client.UpdateSale(ctx, id, openapi.SaleChange{EndsAt: new(time.Now().Add(-5 * time.Minute))}))
		if err := cmp.Or(err, awaitRows(ctx, t.db, "SELECT NOT gate_kept FROM sales WHERE id = 2", 1)); err != nil {
			return err
		}
		time.Sleep(time.Second) // Redis frees large keys in the background
		fmt.Printf("Redis used %.1f MB before that sale, %.1f MB with its orders live, and %.1f MB once it had settled\n", empty/1e6, full/1e6, b.redisBytes(ctx)/1e6)
		return nil
	})
}

func (b *bench) redisBytes(ctx context.Context) float64 {
	client := b.redis()
	defer client.Close()
	used, _ := strconv.ParseFloat(client.InfoMap(ctx, "memory").Item("Memory", "used_memory"), 64)
	return used
}
