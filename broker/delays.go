package broker

import (
	"context"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// trustDeclarationFor is short because another process may drop a delay's queue once it has fallen out of use.
const trustDeclarationFor = 30 * time.Second

// PrepareDelay declares a delay's queue ahead of its first message, which would otherwise wait for it.
func (b *Broker) PrepareDelay(ctx context.Context, delay time.Duration) error {
	return b.withPublisher(ctx, func(s *session) error { return s.declareDelay(delay) })
}

func (s *session) declareDelay(delay time.Duration) error {
	if at, done := s.delays.Load(delay); done && time.Since(at.(time.Time)) < trustDeclarationFor {
		return nil
	}
	arguments := s.deadLetterTo(Timeout)
	arguments[amqp.QueueMessageTTLArg] = delay.Milliseconds()
	if err := s.declare(s.names.delay(delay), arguments); err != nil {
		return err
	}
	s.delays.Store(delay, time.Now())
	return nil
}

// DropDelay deletes a delay's queue if it is empty, and reports whether it is gone. A quorum queue cannot
// do both in one step, so a message that arrives in between is lost.
func (b *Broker) DropDelay(ctx context.Context, delay time.Duration) (gone bool, err error) {
	err = b.withOwnSession(ctx, "janitor", func(s *session) error {
		info, err := s.inspect(s.names.delay(delay))
		if err == nil && info.Messages == 0 {
			_, err = s.channel.QueueDelete(info.Name, false, false, false)
			gone = err == nil
		}
		return err
	})
	if isRefusal(err, amqp.NotFound) {
		return true, nil
	}
	return gone, err
}
