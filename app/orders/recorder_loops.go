package orders

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"seckill/app/ledger"
	"seckill/app/sale"
	"seckill/app/worker"
	"seckill/broker"
)

const (
	// In a transaction, each sale costs as much as several orders. So after a round with many sales, the consumer
	// lets messages gather for longer.
	minBatchDelay     = 40 * time.Millisecond
	batchDelayPerSale = 400 * time.Microsecond
	maxBatchDelay     = 250 * time.Millisecond

	// retryPause keeps the orders of a locked sale from going round in a busy loop. It must be shorter than
	// quietTime in package reconcile, or a rebuild could miss those orders.
	retryPause = 200 * time.Millisecond
)

// ConsumeCreates is the loop that stores the orders of create messages. It merges all the messages that are waiting.
func (r *Recorder) ConsumeCreates(ctx context.Context) {
	var last round
	worker.Consume(ctx, r.env, r.broker, broker.Consumer{
		Queue: broker.Create,
		Name:  "recorder",
		Handle: func(ctx context.Context, bodies [][]byte) (err error) {
			last, err = r.handleMessages(ctx, bodies)
			return err
		},
		BatchDelay: func() time.Duration {
			return min(maxBatchDelay, minBatchDelay+time.Duration(last.sales)*batchDelayPerSale)
		},
	})
}

// ConsumeRetries is the loop that stores the orders that were postponed because their sale's row was locked.
func (r *Recorder) ConsumeRetries(ctx context.Context) {
	worker.Consume(ctx, r.env, r.broker, broker.Consumer{
		Queue: broker.Retry,
		Name:  "retrier",
		Handle: func(ctx context.Context, bodies [][]byte) error {
			handled, err := r.handleMessages(ctx, bodies)
			if handled.postponed {
				_ = r.env.Sleep(ctx, retryPause)
			}
			return err
		},
		BatchDelay: func() time.Duration { return minBatchDelay },
	})
}

// A round is the handling of the messages that were waiting at one time.
type round struct {
	sales     int
	postponed bool
}

// handleMessages sends the orders of a locked sale to the retry queue. The messages can then be acknowledged,
// and no other sale waits.
func (r *Recorder) handleMessages(ctx context.Context, bodies [][]byte) (round, error) {
	var queued []*sale.Order
	for _, body := range bodies {
		decoded, err := decodeCreate(body)
		if err != nil {
			return round{}, err
		}
		queued = append(queued, decoded...)
	}

	// With each sale's orders together, fewer transactions need its row.
	bySale := sale.BySale(queued)
	queued = queued[:0]
	for _, id := range slices.Sorted(maps.Keys(bySale)) {
		queued = append(queued, bySale[id]...)
	}

	handled := round{sales: len(bySale)}
	recorded, err := r.Record(ctx, queued, ledger.SkipBusy)
	if errors.Is(err, errUnknownSale) {
		return handled, fmt.Errorf("%w: %w", broker.ErrUnusable, err)
	}
	if err != nil || len(recorded.Skipped) == 0 {
		return handled, err
	}
	handled.postponed = true
	return handled, r.postpone(ctx, recorded.Skipped)
}

func (r *Recorder) postpone(ctx context.Context, orders []*sale.Order) error {
	var messages []broker.Message
	for chunk := range slices.Chunk(orders, maxOrdersPerMessage) {
		message, err := encodeCreate(chunk)
		if err != nil {
			return err
		}
		message.Retry = true
		messages = append(messages, message)
	}
	ctx, cancel := r.env.StepContext(ctx)
	defer cancel()
	return r.broker.Publish(ctx, messages...)
}
