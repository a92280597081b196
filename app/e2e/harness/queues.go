package harness

import (
	"fmt"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"
)

// WithChannel calls a function with a channel on the shop's virtual host.
func (s *Shop) WithChannel(use func(*amqp.Channel) error) {
	s.T.Helper()
	conn, err := amqp.Dial(s.Tenant.AMQPURL)
	require.NoError(s.T, err)
	defer conn.Close()
	channel, err := conn.Channel()
	require.NoError(s.T, err)
	require.NoError(s.T, use(channel))
}

// Publish puts a message in a queue, and waits for RabbitMQ's confirm.
func (s *Shop) Publish(queue string, message amqp.Publishing) {
	s.T.Helper()
	s.WithChannel(func(channel *amqp.Channel) error {
		if err := channel.Confirm(false); err != nil {
			return err
		}
		confirm, err := channel.PublishWithDeferredConfirm("", queue, false, false, message)
		if err == nil {
			confirm.Wait()
		}
		return err
	})
}

// TakeMessage removes the first message of a queue, and returns it.
func (s *Shop) TakeMessage(queue string) (message amqp.Delivery) {
	s.T.Helper()
	s.WithChannel(func(channel *amqp.Channel) (err error) {
		var found bool
		if message, found, err = channel.Get(queue, false); err != nil || !found {
			return fmt.Errorf("no message in %s: %w", queue, err)
		}
		return message.Ack(false)
	})
	return message
}

// QueueDepth counts a queue's ready messages.
func (s *Shop) QueueDepth(queue string) (messages int) {
	s.T.Helper()
	s.WithChannel(func(channel *amqp.Channel) error {
		info, err := channel.QueueDeclarePassive(queue, true, false, false, false, nil)
		messages = info.Messages
		return err
	})
	return messages
}

// AwaitQueueDepth waits until a queue has exactly that many ready messages.
func (s *Shop) AwaitQueueDepth(queue string, messages int) {
	s.T.Helper()
	Eventually(s.T, fmt.Sprintf("%s holds %d", queue, messages), func() bool { return s.QueueDepth(queue) == messages })
}

// Subscribe binds a new queue to the events exchange.
func (s *Shop) Subscribe(queue, topic string, arguments amqp.Table) {
	s.T.Helper()
	s.WithChannel(func(channel *amqp.Channel) error {
		if _, err := channel.QueueDeclare(queue, true, false, false, false, arguments); err != nil {
			return err
		}
		return channel.QueueBind(queue, topic, "seckill.events", false, nil)
	})
}
