package broker

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// redialPause keeps a connection that fails at once from causing a busy loop.
const redialPause = 50 * time.Millisecond

// keepConnected runs use on one connection after another until ctx ends. It begins with conn, unless conn is nil.
func (b *Broker) keepConnected(
	ctx context.Context, purpose string, conn *connection, use func(context.Context, *connection) error,
) {
	log := b.config.Log.With("connection", purpose)
	dial := func() (*connection, error) { return b.dial(ctx, purpose) }
	for {
		if conn != nil {
			conn.useAndClose(ctx, use)
			if ctx.Err() == nil {
				log.Warn("lost RabbitMQ", "error", context.Cause(conn.alive))
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(redialPause):
		}
		var err error
		conn, err = retryUntilDone(ctx, log, "cannot reach RabbitMQ", dial)
		if err != nil {
			return // ctx has ended
		}
		log.Debug("connected to RabbitMQ")
	}
}

// useAndClose gives use a context that also ends when the connection does.
func (conn *connection) useAndClose(ctx context.Context, use func(context.Context, *connection) error) {
	ctx, cancel := context.WithCancel(ctx)
	stopWatching := context.AfterFunc(conn.alive, cancel)
	err := use(ctx, conn)
	conn.end(err)
	stopWatching()
	cancel()
	conn.close()
}

// retryUntilDone calls try until it succeeds, its error is permanent, or ctx ends. It logs only the first failure.
func retryUntilDone[T any](ctx context.Context, log *slog.Logger, warning string, try func() (T, error)) (T, error) {
	waits := &backoff.ExponentialBackOff{
		InitialInterval:     50 * time.Millisecond,
		MaxInterval:         500 * time.Millisecond,
		Multiplier:          2,
		RandomizationFactor: 0.3,
	}
	var once sync.Once
	warnOnce := func(err error, _ time.Duration) {
		once.Do(func() { log.Warn(warning+"; will keep trying", "error", err) })
	}
	return backoff.Retry(ctx, try,
		backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(0), backoff.WithNotify(warnOnce))
}
