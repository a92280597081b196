package main

import (
	"context"
	"fmt"
	"time"

	"seckill/app/dev/crowd"
)

// rebuild times a full gate from the loss of Redis's data until the next order is accepted.
func (b *bench) rebuild(ctx context.Context) error {
	s := &seckill{}
	client := b.newRedisClient()
	defer client.Close()
	return b.withTrial(ctx, s, b.Live+1, b.Live+1, func(t *trial) error {
		lastOrder, liveOrders := t.requests[0], t.requests[1:]
		bytesBefore := b.redisBytes(ctx)
		if err := b.placeOrders(ctx, t, liveOrders); err != nil {
			return err
		}
		bytesPerOrder := (b.redisBytes(ctx) - bytesBefore) / float64(b.Live)

		conn := crowd.Conn{Target: t.target}
		defer conn.Close()
		b.startProfile(t)
		rebuilding, err := timed(func() error {
			if err := client.FlushAllAsync(ctx).Err(); err != nil {
				return err
			}
			for ctx.Err() == nil && conn.Do(lastOrder).Retryable() {
				time.Sleep(100 * time.Millisecond)
			}
			return ctx.Err()
		})
		if err != nil {
			return err
		}
		if err := t.awaitCount(ctx, s.soldQuery(t), t.stock); err != nil {
			return err
		}
		auditing, err := timed(func() error { return s.audit(ctx, t) })
		fmt.Printf("A gate with %d live orders, at %.0f bytes of Redis each, sold again %.1f s after a flush. "+
			"Its audit took %.1f s.\n", b.Live, bytesPerOrder, rebuilding.Seconds(), auditing.Seconds())
		return err
	})
}
