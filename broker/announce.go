package broker

import (
	"context"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// An Announcement is a JSON document for whoever has bound a queue to the events exchange.
type Announcement struct {
	// Topic is the routing key.
	Topic, ID string
	At        time.Time
	Body      []byte
}

// An Announce says of each announcement whether the broker has confirmed it. One that a queue refuses is not,
// though the other queues have it.
type Announce func([]Announcement) (confirmed []bool, err error)

// Announcing runs use on one connection after another, until ctx ends. It is a connection of its own,
// so that a subscriber's full queue cannot hold up other messages.
func (b *Broker) Announcing(ctx context.Context, use func(context.Context, Announce) error) {
	b.keepConnected(ctx, "announcer", nil, func(ctx context.Context, s *session) error {
		defer s.cutAfter(ctx)()
		return use(ctx, func(announcements []Announcement) ([]bool, error) {
			envelopes := make([]envelope, len(announcements))
			for i, a := range announcements {
				envelopes[i] = envelope{exchange: s.names.events(), key: a.Topic, Publishing: amqp.Publishing{
					AppId: b.config.Installation, Type: a.Topic, MessageId: a.ID, Timestamp: a.At, ContentType: "application/json", Body: a.Body,
				}}
			}
			return s.publish(envelopes)
		})
	})
}
