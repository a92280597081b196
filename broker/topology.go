package broker

import (
	"errors"
	"fmt"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// A Queue is one of the fixed queues.
type Queue string

// The fixed queues.
const (
	// Create holds work to do now.
	Create Queue = "create"
	// Retry holds work that had to be postponed, so that it does not hold up the rest.
	Retry Queue = "retry"
	// Timeout holds the timeout messages whose delay has passed.
	Timeout Queue = "timeout"
	// Parked holds messages that nobody can use, for a person to look at.
	Parked Queue = "parked"
)

// deliveryLimit stands in for "no limit". RabbitMQ 4 drops a message after 20 deliveries by default,
// and 3.10 reads the value for "no limit" as a limit of none.
const deliveryLimit = 1_000_000

// names makes the names of an installation's queues and exchange. Its value is their prefix.
type names string

func (n names) queue(queue Queue) string { return string(n) + "." + string(queue) }

func (n names) events() string { return string(n) + ".events" }

// delay names the queue for one delay. Each delay needs its own, because a queue's TTL cannot change and
// messages expire only at the head of a queue.
func (n names) delay(delay time.Duration) string {
	return fmt.Sprintf("%s.delay.%ds", n, delay/time.Second)
}

// claimNames gives the plain names to the first installation on a virtual host, and prefixed names to any other.
// The claim is an unused exchange: RabbitMQ refuses to declare it again with another argument.
func claimNames(conn *amqp.Connection, config Config) (names, error) {
	channel, err := conn.Channel()
	if err != nil {
		return "", err
	}
	err = channel.ExchangeDeclare("seckill.owner", amqp.ExchangeFanout, true, false, true, false,
		amqp.Table{"alternate-exchange": "installation-" + config.Installation})
	if hasCode(err, amqp.PreconditionFailed) {
		own := names("seckill-" + config.Installation)
		config.Log.Warn("another installation, or an earlier database, uses this RabbitMQ virtual host",
			"our_queues", own+".*")
		return own, nil
	}
	if err != nil {
		return "", err
	}
	return "seckill", channel.Close()
}

func (conn *connection) declareTopology() error {
	return errors.Join(
		conn.channel.ExchangeDeclare(conn.names.events(), amqp.ExchangeTopic, true, false, false, false, nil),
		conn.declare(conn.names.queue(Parked), amqp.Table{}),
		conn.declare(conn.names.queue(Create), conn.deadLetterTo(Parked)),
		conn.declare(conn.names.queue(Retry), conn.deadLetterTo(Parked)),
		conn.declare(conn.names.queue(Timeout), conn.deadLetterTo(Parked)),
	)
}

// deadLetterTo uses the default exchange, which has no binding that could be removed.
func (conn *connection) deadLetterTo(target Queue) amqp.Table {
	return amqp.Table{
		"x-dead-letter-exchange":    "",
		"x-dead-letter-routing-key": conn.names.queue(target),
		"x-dead-letter-strategy":    "at-least-once",
		// Without this, RabbitMQ falls back to at-most-once.
		amqp.QueueOverflowArg: amqp.QueueOverflowRejectPublish,
	}
}

func (conn *connection) declare(name string, arguments amqp.Table) error {
	arguments[amqp.QueueTypeArg] = amqp.QueueTypeQuorum
	arguments["x-delivery-limit"] = deliveryLimit
	conn.callMu.Lock()
	defer conn.callMu.Unlock()
	if _, err := conn.channel.QueueDeclare(name, true, false, false, false, arguments); err != nil {
		return fmt.Errorf("declare %s: %w", name, err)
	}
	return nil
}

func (conn *connection) inspect(name string) (amqp.Queue, error) {
	conn.callMu.Lock()
	defer conn.callMu.Unlock()
	return conn.channel.QueueDeclarePassive(name, true, false, false, false, nil)
}
