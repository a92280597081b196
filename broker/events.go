package broker

import (
	"context"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// An Event is a JSON document for whoever has bound a queue to the events exchange.
type Event struct {
	// Topic is the routing key.
	Topic, ID string
	At        time.Time
	Body      []byte
}

// An Outcome is what the broker did with an event.
type Outcome int

// The outcomes.
const (
	// Refused means that the broker did not confirm the event, as when one queue is full. Other queues may have it.
	Refused Outcome = iota
	// Routed means that the event is in every queue that is bound to its topic.
	Routed
	// Unrouted means that the event was dropped, because no queue is bound to its topic.
	Unrouted
)

// PublishEvents publishes at most maxReturns events, and returns the outcome of each.
type PublishEvents func([]Event) ([]Outcome, error)

// WithEventPublisher calls use, and calls it again after each reconnection, until ctx ends. Events have their own
// connection, so that a subscriber's full queue cannot hold up other messages.
func (b *Broker) WithEventPublisher(ctx context.Context, use func(context.Context, PublishEvents) error) {
	b.keepConnected(ctx, "announcer", nil, func(ctx context.Context, conn *connection) error {
		stopWatching := conn.abortSoonAfter(ctx)
		defer stopWatching()
		return use(ctx, func(events []Event) ([]Outcome, error) {
			outcomes, err := conn.publishEvents(b.config.Installation, events)
			if err != nil {
				// Otherwise a return that is still on its way would be mistaken for one of the next batch.
				conn.end(err)
				return nil, err
			}
			return outcomes, nil
		})
	})
}

func (conn *connection) publishEvents(installation string, events []Event) ([]Outcome, error) {
	envelopes := make([]envelope, len(events))
	for i, event := range events {
		envelopes[i] = envelope{
			exchange:   conn.names.events(),
			routingKey: event.Topic,
			Publishing: amqp.Publishing{
				AppId:       installation,
				Type:        event.Topic,
				MessageId:   event.ID,
				Timestamp:   event.At,
				ContentType: "application/json",
				Body:        event.Body,
			},
		}
	}
	confirmed, err := conn.publish(envelopes)
	if err != nil {
		return nil, err
	}
	// RabbitMQ returns an unroutable message before it confirms it, so all the returns have arrived by now.
	returned := map[string]bool{}
	for range len(conn.returns) {
		message := <-conn.returns
		returned[message.MessageId] = true
	}
	outcomes := make([]Outcome, len(events))
	for i, event := range events {
		switch {
		case !confirmed[i]:
			outcomes[i] = Refused
		case returned[event.ID]:
			outcomes[i] = Unrouted
		default:
			outcomes[i] = Routed
		}
	}
	return outcomes, nil
}
