package worker

import (
	"context"
	"errors"
	"fmt"

	"seckill/app/platform"
	"seckill/app/platform/metrics"
	"seckill/broker"
)

// A Broker delivers the messages of a queue.
type Broker interface {
	Consume(ctx context.Context, consumer broker.Consumer)
}

// Consume runs a consumer. A message that makes its handler panic is parked, since it would do so again.
func Consume(ctx context.Context, env platform.Env, from Broker, consumer broker.Consumer) {
	handle := consumer.Handle
	consumer.OnPark = env.Metrics.Parked.Inc
	consumer.Handle = func(ctx context.Context, bodies [][]byte) error {
		err := env.Metrics.Recover(consumer.Name, func() error { return handle(ctx, bodies) })
		if errors.Is(err, metrics.ErrPanicked) {
			return fmt.Errorf("%w: %w", broker.ErrUnusable, err)
		}
		return err
	}
	from.Consume(ctx, consumer)
}
