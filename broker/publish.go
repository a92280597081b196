package broker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// callTimeout is how long a call may wait for RabbitMQ before its connection is replaced.
const callTimeout = 3 * time.Second

// A Message is a JSON document for the Create queue or, with a Delay, for the Timeout queue that much later.
type Message struct {
	// Type and Count describe the body to someone browsing the queue.
	Type  string
	Count int
	Body  []byte
	// Delay is a whole number of seconds.
	Delay time.Duration
	// Retry sends the message to the Retry queue instead, with no delay.
	Retry bool
}

// Publish returns nil only when the broker has confirmed every message into its queue.
func (b *Broker) Publish(ctx context.Context, messages ...Message) error {
	return b.withPublisher(ctx, func(conn *connection) error {
		envelopes := make([]envelope, len(messages))
		for i, message := range messages {
			queue, err := conn.queueFor(message)
			if err != nil {
				return err
			}
			envelopes[i] = envelope{routingKey: queue, Publishing: amqp.Publishing{
				AppId:       b.config.Installation,
				Type:        message.Type,
				Timestamp:   time.Now(),
				ContentType: "application/json",
				Body:        message.Body,
			}}
			if message.Count > 0 {
				envelopes[i].Headers = amqp.Table{"count": message.Count}
			}
		}
		return conn.send(envelopes...)
	})
}

// queueFor returns the name of a message's queue. It declares a delay's queue if necessary.
func (conn *connection) queueFor(message Message) (string, error) {
	switch {
	case message.Retry:
		return conn.names.queue(Retry), nil
	case message.Delay > 0:
		if err := conn.declareDelay(message.Delay); err != nil {
			return "", err
		}
		return conn.names.delay(message.Delay), nil
	default:
		return conn.names.queue(Create), nil
	}
}

func (b *Broker) publisher() (*connection, error) {
	conn := b.publishing.Load()
	if conn == nil || conn.alive.Err() != nil {
		return nil, ErrUnavailable
	}
	if conn.blocked.Load() {
		return nil, fmt.Errorf("%w: it is under a memory or disk alarm", ErrUnavailable)
	}
	return conn, nil
}

// withPublisher runs a call on the publishing connection, and ends that connection if the call fails.
// The library cannot interrupt a call, so if ctx ends first, the call goes on in the background.
func (b *Broker) withPublisher(ctx context.Context, call func(*connection) error) error {
	conn, err := b.publisher()
	if err != nil {
		return err
	}
	result := make(chan error, 1)
	go func() {
		timer := time.AfterFunc(callTimeout, func() {
			// A blocked connection is kept, because only it will be told when the memory or disk alarm is over.
			if !conn.blocked.Load() {
				conn.end(errors.New("no response"))
			}
		})
		defer timer.Stop()
		err := call(conn)
		if err != nil {
			conn.end(err)
		}
		result <- err
	}()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return fmt.Errorf("wait for RabbitMQ: %w", ctx.Err())
	}
}

// An envelope is a message with its address. On the default exchange, the routing key is the name of a queue.
type envelope struct {
	exchange, routingKey string
	amqp.Publishing
}

// publish reports which messages RabbitMQ has confirmed. A message that reaches no queue comes back in conn.returns.
func (conn *connection) publish(envelopes []envelope) (confirmed []bool, err error) {
	const mandatory, immediate = true, false
	confirms := make([]*amqp.DeferredConfirmation, len(envelopes))
	for i, e := range envelopes {
		e.DeliveryMode = amqp.Persistent
		confirms[i], err = conn.channel.PublishWithDeferredConfirm(
			e.exchange, e.routingKey, mandatory, immediate, e.Publishing)
		if err != nil {
			return nil, err
		}
	}
	confirmed = make([]bool, len(confirms))
	for i, confirm := range confirms {
		confirmed[i] = confirm.Wait()
	}
	return confirmed, nil
}

// send succeeds only if every message is in its queue.
func (conn *connection) send(envelopes ...envelope) error {
	confirmed, err := conn.publish(envelopes)
	if err != nil {
		return err
	}
	if slices.Contains(confirmed, false) {
		return errors.New("RabbitMQ did not confirm a message")
	}
	// An unroutable message is confirmed too. Its return is already here, because RabbitMQ sends the return
	// first and one goroutine reads both.
	if len(conn.returns) > 0 {
		return errors.New("a queue is missing")
	}
	return nil
}
