package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"seckill/app/dev/crowd"
)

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
