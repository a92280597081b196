package broker

import (
	"context"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	parkedFromHeader   = "parked-from"
	parkedReasonHeader = "parked-reason"
	maxReasonBytes     = 500
)

// park copies a message to the Parked queue. The caller acknowledges the original. The copy goes out on the
// publishing connection, so that a memory or disk alarm cannot block the consumer's connection.
func (b *Broker) park(ctx context.Context, c Consumer, n names, d amqp.Delivery, reason error) error {
	reasonText := reason.Error()
	parked := copyTo(n.queue(Parked), d)
	parked.Headers = amqp.Table{
		parkedFromHeader:   string(c.Queue),
		parkedReasonHeader: reasonText[:min(len(reasonText), maxReasonBytes)],
	}
	if err := b.withPublisher(ctx, func(conn *connection) error { return conn.send(parked) }); err != nil {
		return err
	}
	b.config.Log.Error("parked a message", "queue", c.Queue, "reason", reason)
	c.OnPark()
	return nil
}

// copyTo leaves out the headers, because RabbitMQ drops a message whose x-death header shows a cycle.
func copyTo(queue string, d amqp.Delivery) envelope {
	return envelope{routingKey: queue, Publishing: amqp.Publishing{
		AppId: d.AppId, Type: d.Type, Timestamp: d.Timestamp, ContentType: d.ContentType, Body: d.Body,
	}}
}

// A ParkedMessage is a message in the Parked queue.
type ParkedMessage struct {
	From        Queue
	Reason      string
	PublishedAt time.Time
	Body        []byte
}

func describeParked(n names, d amqp.Delivery) ParkedMessage {
	message := ParkedMessage{From: Create, Reason: "delivered too often", PublishedAt: d.Timestamp, Body: d.Body}
	if reason, ok := d.Headers[parkedReasonHeader].(string); ok {
		message.Reason = reason
	}
	if cameFromTimeout(n, d) {
		message.From = Timeout
	}
	return message
}

func cameFromTimeout(n names, d amqp.Delivery) bool {
	if d.Headers[parkedFromHeader] == string(Timeout) {
		return true
	}
	// A message that RabbitMQ itself has parked names the first queue that dead-lettered it.
	// For a timeout message that is usually a delay's queue, not the Timeout queue.
	firstQueue, deadLettered := d.Headers["x-first-death-queue"]
	return deadLettered && firstQueue != n.queue(Create) && firstQueue != n.queue(Retry)
}

// ListParked returns up to limit parked messages, and the number of all parked messages. They stay parked.
func (b *Broker) ListParked(ctx context.Context, limit int) ([]ParkedMessage, int, error) {
	return b.visitParked(ctx, limit, func(*connection, amqp.Delivery, ParkedMessage) error { return nil })
}

// ReplayParked sends up to limit parked messages back to their queues. It returns those messages, and the number
// that were parked before. A message that is still unusable will be parked again.
func (b *Broker) ReplayParked(ctx context.Context, limit int) ([]ParkedMessage, int, error) {
	return b.visitParked(ctx, limit, func(conn *connection, d amqp.Delivery, message ParkedMessage) error {
		if err := conn.send(copyTo(conn.names.queue(message.From), d)); err != nil {
			return err
		}
		return d.Ack(false)
	})
}

// visitParked visits up to limit messages, which stay parked unless visit acknowledges them.
// With an error it returns the messages that it has visited so far.
func (b *Broker) visitParked(
	ctx context.Context, limit int, visit func(*connection, amqp.Delivery, ParkedMessage) error,
) (messages []ParkedMessage, total int, err error) {
	err = b.withNewConnection(ctx, "parked messages", func(conn *connection) error {
		queue := conn.names.queue(Parked)
		info, err := conn.inspect(queue)
		if err != nil {
			return err
		}
		total = info.Messages
		for range min(limit, total) {
			d, found, err := conn.channel.Get(queue, false)
			if err != nil || !found {
				return err
			}
			message := describeParked(conn.names, d)
			if err := visit(conn, d, message); err != nil {
				return err
			}
			messages = append(messages, message)
		}
		return nil
	})
	return messages, total, err
}
