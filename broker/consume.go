package broker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	// prefetch is the most unacknowledged messages that a consumer holds, and so the largest batch.
	prefetch = 128
	// quietPeriod ends a batch early when no message has come for so long.
	quietPeriod = 25 * time.Millisecond
)

// ErrUnusable is wrapped by a handler to say that trying again will never help.
var ErrUnusable = errors.New("unusable message")

// A Consumer takes the messages of one queue.
type Consumer struct {
	Queue Queue
	// Name shows in the management UI.
	Name string
	// Handle gets the bodies of all the messages that are waiting, and may get any of them again.
	// After ErrUnusable it gets them one by one, and those that fail again are parked. After any other error it
	// gets the same batch a little later, so messages are neither requeued in a loop nor dropped.
	Handle func(ctx context.Context, bodies [][]byte) error
	// BatchDelay says how long to collect messages after a batch, so that under load batches are fewer and larger.
	// It is not called while the consumer is behind.
	BatchDelay func() time.Duration
	// OnPark is called for each message parked.
	OnPark func()
}

// Consume runs a consumer until ctx ends, through any number of lost connections.
func (b *Broker) Consume(ctx context.Context, c Consumer) {
	b.keepConnected(ctx, c.Name, nil, func(ctx context.Context, conn *connection) error {
		stopWatching := conn.abortSoonAfter(ctx)
		defer stopWatching()
		return b.consumeOn(ctx, conn, c)
	})
}

// consumeOn handles batches until the connection fails or ctx ends.
func (b *Broker) consumeOn(ctx context.Context, conn *connection, c Consumer) error {
	waiting, err := conn.subscribe(c.Queue, b.config.Process+" "+c.Name)
	if err != nil {
		return err
	}
	var collectUntil time.Time
	for {
		batch, err := nextBatch(ctx, waiting, collectUntil)
		if err != nil {
			return err
		}
		if err := b.handleOrPark(ctx, conn, c, batch); err != nil {
			return err
		}
		isBehind := len(batch)+len(waiting) >= prefetch
		last := batch[len(batch)-1]
		if err := last.Ack(true); err != nil { // true acknowledges the earlier messages too
			return err
		}
		collectUntil = time.Now()
		if !isBehind {
			collectUntil = collectUntil.Add(c.BatchDelay())
		}
	}
}

// subscribe returns a queue's messages. The channel closes when the subscription ends.
func (conn *connection) subscribe(queue Queue, consumerTag string) (<-chan amqp.Delivery, error) {
	if err := conn.channel.Qos(prefetch, 0, false); err != nil {
		return nil, err
	}
	deliveries, err := conn.channel.Consume(conn.names.queue(queue), consumerTag, false, false, false, false, nil)
	if err != nil {
		return nil, err
	}
	// The library hands over one delivery at a time. The buffer lets a batch take all that are waiting.
	waiting := make(chan amqp.Delivery, prefetch)
	go func() {
		defer close(waiting)
		for delivery := range deliveries {
			waiting <- delivery
		}
	}()
	return waiting, nil
}

// nextBatch waits for a message. It then takes more while they keep coming, but not after collectUntil.
func nextBatch(ctx context.Context, waiting <-chan amqp.Delivery, collectUntil time.Time) ([]amqp.Delivery, error) {
	var batch []amqp.Delivery
	var timeUp <-chan time.Time
	for len(batch) < prefetch {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-timeUp:
			return batch, nil
		case delivery, ok := <-waiting:
			if !ok {
				if len(batch) > 0 {
					return batch, nil // a deleted queue would not send these messages again
				}
				return nil, errors.New("the consumer was cancelled; was its queue deleted?")
			}
			batch = append(batch, delivery)
			for range len(waiting) {
				batch = append(batch, <-waiting)
			}
			timeUp = time.After(min(quietPeriod, time.Until(collectUntil)))
		}
	}
	return batch, nil
}

// handleOrPark returns nil once every message of the batch has been handled or parked.
func (b *Broker) handleOrPark(ctx context.Context, conn *connection, c Consumer, batch []amqp.Delivery) error {
	log := b.config.Log.With("consumer", c.Name)
	_, err := retryUntilDone(ctx, log, "cannot handle messages", func() (struct{}, error) {
		err := b.callHandler(ctx, c, batch)
		if errors.Is(err, ErrUnusable) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	})
	if !errors.Is(err, ErrUnusable) {
		return err
	}
	if len(batch) == 1 {
		return b.park(ctx, c, conn.names, batch[0], err)
	}
	// Handle the messages one by one, to find the unusable ones.
	for i := range batch {
		if err := b.handleOrPark(ctx, conn, c, batch[i:i+1]); err != nil {
			return err
		}
	}
	return nil
}

func (b *Broker) callHandler(ctx context.Context, c Consumer, batch []amqp.Delivery) error {
	bodies := make([][]byte, len(batch))
	for i := range batch {
		// A message that names no installation was published by hand, which an operator may do.
		if from := batch[i].AppId; from != "" && from != b.config.Installation {
			return fmt.Errorf("%w: it belongs to installation %s", ErrUnusable, from)
		}
		bodies[i] = batch[i].Body
	}
	return c.Handle(ctx, bodies)
}
