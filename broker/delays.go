package broker

import (
	"context"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// redeclareAfter is how long a delay's queue is assumed to exist. It is short, because another process may drop
// a queue that has fallen out of use.
const redeclareAfter = 30 * time.Second

// PrepareDelay declares a delay's queue ahead of its first message, which would otherwise wait for it.
func (b *Broker) PrepareDelay(ctx context.Context, delay time.Duration) error {
	return b.withPublisher(ctx, func(conn *connection) error { return conn.declareDelay(delay) })
}

func (conn *connection) declareDelay(delay time.Duration) error {
	declaredAt, declared := conn.delayDeclaredAt.Load(delay)
	if declared && time.Since(declaredAt.(time.Time)) < redeclareAfter {
		return nil
	}
	arguments := conn.deadLetterTo(Timeout)
	arguments[amqp.QueueMessageTTLArg] = delay.Milliseconds()
	if err := conn.declare(conn.names.delay(delay), arguments); err != nil {
		return err
	}
	conn.delayDeclaredAt.Store(delay, time.Now())
	return nil
}

// DropDelay deletes a delay's queue if it is empty, and reports whether it is gone. A quorum queue cannot
// be checked and deleted in one step, so a message that arrives in between is lost.
func (b *Broker) DropDelay(ctx context.Context, delay time.Duration) (gone bool, err error) {
	err = b.withNewConnection(ctx, "pruner", func(conn *connection) error {
		info, err := conn.inspect(conn.names.delay(delay))
		if err != nil {
			return err
		}
		if info.Messages > 0 {
			return nil
		}
		if _, err := conn.channel.QueueDelete(info.Name, false, false, false); err != nil {
			return err
		}
		gone = true
		return nil
	})
	if hasCode(err, amqp.NotFound) {
		return true, nil
	}
	return gone, err
}
