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
	prefetch = 128
	// lull is how long a queue must be quiet for its messages to stop gathering.
	lull = 25 * time.Millisecond
)

// ErrUnusable is wrapped by a handler to say that trying again will never help.
var ErrUnusable = errors.New("unusable message")

// A Consumer takes the messages of one queue.
type Consumer struct {
	Queue Queue
	// Name shows in the management UI.
	Name string
	// Handle gets the bodies of all the messages that are waiting, and may get any of them again.
	// After ErrUnusable it gets them singly, and the culprits are parked. After any other error it gets
	// them again a little later: they are neither requeued in a loop nor dropped.
	Handle func(ctx context.Context, bodies [][]byte) error
	// Gather says how long messages may gather after a round, so that under load there are fewer, larger rounds.
	// It is not asked while the broker holds more back.
	Gather func() time.Duration
	// OnPark is called for each message parked.
	OnPark func()
}

// Consume runs a consumer until ctx ends, through any number of lost connections.
func (b *Broker) Consume(ctx context.Context, c Consumer) {
	b.keepConnected(ctx, c.Name, nil, func(ctx context.Context, s *session) error {
		defer s.cutAfter(ctx)()

		if err := s.channel.Qos(prefetch, 0, false); err != nil {
			return err
		}
		deliveries, err := s.channel.Consume(s.names.queue(c.Queue), b.config.Process+" "+c.Name, false, false, false, false, nil)
		if err != nil {
			return err
		}
		// The library hands over one delivery at a time; the buffer lets a round see all that wait.
		waiting := make(chan amqp.Delivery, prefetch)
		go func() {
			defer close(waiting)
			for delivery := range deliveries {
				waiting <- delivery
			}
		}()
		var gatherUntil time.Time
		for {
			round, err := nextRound(ctx, waiting, gatherUntil)
			if err != nil {
				return err
			}
			if err := b.handle(ctx, s, c, round); err != nil {
				return err
			}
			behind := len(round)+len(waiting) >= prefetch
			if err := round[len(round)-1].Ack(true); err != nil {
				return err
			}
			if gatherUntil = time.Now(); !behind {
				gatherUntil = gatherUntil.Add(c.Gather())
			}
		}
	})
}

// nextRound waits for a message, and takes more for as long as they keep coming, but not beyond a time.
func nextRound(ctx context.Context, waiting <-chan amqp.Delivery, until time.Time) ([]amqp.Delivery, error) {
	var round []amqp.Delivery
	var enough <-chan time.Time
	for len(round) < prefetch {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-enough:
			return round, nil
		case delivery, ok := <-waiting:
			if !ok && len(round) > 0 {
				return round, nil // a deleted queue would not send them again
			} else if !ok {
				return nil, errors.New("the consumer was cancelled; was its queue deleted?")
			}
			round = append(round, delivery)
			for range len(waiting) {
				round = append(round, <-waiting)
			}
			enough = time.After(min(lull, time.Until(until)))
		}
	}
	return round, nil
}

func (b *Broker) handle(ctx context.Context, s *session, c Consumer, round []amqp.Delivery) error {
	_, err := persist(ctx, b.config.Log.With("consumer", c.Name), "cannot handle messages", func() (struct{}, error) {
		err := b.offer(ctx, c, round)
		if errors.Is(err, ErrUnusable) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	})
	switch {
	case !errors.Is(err, ErrUnusable):
		return err
	case len(round) == 1:
		return b.park(ctx, c, s.names, round[0], err)
	}
	for i := range round {
		if err := b.handle(ctx, s, c, round[i:i+1]); err != nil {
			return err
		}
	}
	return nil
}

func (b *Broker) offer(ctx context.Context, c Consumer, round []amqp.Delivery) error {
	bodies := make([][]byte, len(round))
	for i := range round {
		// A message with no mark was published by hand, which an operator may do.
		if from := round[i].AppId; from != "" && from != b.config.Installation {
			return fmt.Errorf("%w: it belongs to installation %s", ErrUnusable, from)
		}
		bodies[i] = round[i].Body
	}
	return c.Handle(ctx, bodies)
}
