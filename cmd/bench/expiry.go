package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"seckill/app/crowd"
	"seckill/app/openapi"
)

// buyersMeanwhile is the rate at which shoppers come to the sale whose orders are expiring.
const buyersMeanwhile = 1000

// expiry has a sale's orders fall due at one instant while buying goes on, and then lets the sale settle.
func (b *bench) expiry(ctx context.Context) error {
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
		// Orders expire oldest first, and a unit is back in Redis straight after the commit that closes its order.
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

// lone times what happens with nothing to share a batch with.
func (b *bench) lone(ctx context.Context) error {
	const orders, expiries = 500, 20
	s := &product{}
	return b.withTrial(ctx, s, orders, orders, func(t *trial) error {
		tally := trickle(ctx, t, t.requests, 1, 20*time.Millisecond)
		fmt.Printf("A lone order: %s  [%s]\n", percentiles(tally), tally)
		id, err := s.openSale(ctx, expiries, func(sale *openapi.NewSale) { sale.PaymentWindowSeconds = new(int64(2)) })
		if err != nil {
			return err
		}
		trickle(ctx, t, t.each(expiries, http.MethodPost, "/v1/sales/"+id+"/orders", b.token, orderBody), 1, 370*time.Millisecond)
		var latest float64
		if err := cmp.Or(awaitRows(ctx, t.db, "SELECT COUNT(*) FROM order_events", expiries),
			t.db.QueryRowContext(ctx, "SELECT MAX(TIMESTAMPDIFF(MICROSECOND, expires_at, happened_at)) / 1e6 FROM order_events").Scan(&latest)); err != nil {
			return err
		}
		fmt.Printf("The latest of %d lone expiries was %.2f s late\n", expiries, latest)
		return nil
	})
}

// rebuild times a full gate from the loss of Redis's data until the next order is accepted.
func (b *bench) rebuild(ctx context.Context) error {
	s, redis := &product{}, b.redis()
	defer redis.Close()
	return b.withTrial(ctx, s, b.Live+1, b.Live+1, func(t *trial) error {
		empty := b.redisBytes(ctx)
		if err := b.sell(ctx, t, t.requests[1:]); err != nil {
			return err
		}
		perOrder, conn := (b.redisBytes(ctx)-empty)/float64(b.Live), crowd.Conn{Target: t.target}
		defer conn.Close()
		b.profile(t)
		took, err := timed(func() error {
			err := redis.FlushAllAsync(ctx).Err()
			for err == nil && conn.Do(t.requests[0]).Retryable() {
				time.Sleep(100 * time.Millisecond)
			}
			return err
		})
		if err := cmp.Or(err, awaitRows(ctx, t.db, s.soldQuery(t), t.stock)); err != nil {
			return err
		}
		auditing, err := timed(func() error { return s.audit(ctx, t) })
		fmt.Printf("A gate with %d live orders, at %.0f bytes of Redis each, sold again %.1f s after a flush. Its audit took %.1f s.\n",
			b.Live, perOrder, took.Seconds(), auditing.Seconds())
		return err
	})
}

// sell returns once each request has made a recorded order.
func (b *bench) sell(ctx context.Context, t *trial, requests [][]byte) error {
	tally, err := crowd.Send(ctx, t.target, b.Connections, requests)
	if err != nil {
		return err
	}
	if tally.Counts()["202"] != len(requests) {
		return fmt.Errorf("every answer should be 202  [%s]", tally)
	}
	return awaitRows(ctx, t.db, "SELECT SUM(recorded) FROM items", len(requests))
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

func (b *bench) redisBytes(ctx context.Context) float64 {
	client := b.redis()
	defer client.Close()
	used, _ := strconv.ParseFloat(client.InfoMap(ctx, "memory").Item("Memory", "used_memory"), 64)
	return used
}
