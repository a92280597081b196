package broker

import (
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPublishStoresEachMessageInItsQueue(t *testing.T) {
	f := newFixture(t)
	f.publish(
		Message{Type: "orders", Count: 2, Body: []byte("now")},
		Message{Body: []byte("again"), Retry: true, Delay: time.Hour},
		Message{Body: []byte("later"), Delay: time.Hour},
	)

	work := f.get("seckill.create")
	assert.Equal(t, "now", string(work.Body))
	assert.Equal(t, amqp.Persistent, work.DeliveryMode)
	assert.Equal(t, installation, work.AppId)
	assert.Equal(t, "orders", work.Type)
	assert.Equal(t, "application/json", work.ContentType)
	assert.EqualValues(t, 2, work.Headers["count"])
	assert.Equal(t, "again", string(f.get("seckill.retry").Body))
	assert.Equal(t, "later", string(f.get("seckill.delay.3600s").Body))
}

func TestPublishToADeletedQueueFailsAndThenRecovers(t *testing.T) {
	f := newFixture(t)
	_, err := f.channel.QueueDelete("seckill.create", false, false, false)
	require.NoError(t, err)

	require.ErrorContains(t, f.broker.Publish(t.Context(), Message{Body: []byte("lost")}), "a queue is missing")

	f.waitFor("a new connection", f.broker.Connected)
	f.publishWork("kept")
	assert.Equal(t, "kept", string(f.get("seckill.create").Body))
}

func TestSendFailsIfRabbitMQRefusesAMessage(t *testing.T) {
	f := newFixture(t)
	f.declareFullQueue("full")
	err := f.broker.withPublisher(t.Context(), func(conn *connection) error {
		return conn.send(envelope{routingKey: "seckill.create"}, envelope{routingKey: "full"})
	})
	assert.ErrorContains(t, err, "did not confirm")
}

func TestPublisherReconnectsAfterLosingItsSocket(t *testing.T) {
	f := newFixture(t)
	lost := f.broker.publishing.Load()
	lost.abort()

	f.waitFor("a new connection", func() bool { return lost.alive.Err() != nil && f.broker.Connected() })
	f.publishWork("a", "b")
	f.waitForBacklog(Create, 2)
}

// declareFullQueue declares a queue that refuses every message.
func (f *fixture) declareFullQueue(name string) {
	f.t.Helper()
	f.declareClassicQueue(name, amqp.Table{
		amqp.QueueMaxLenArg:   0,
		amqp.QueueOverflowArg: amqp.QueueOverflowRejectPublish,
	})
}

func (f *fixture) declareClassicQueue(name string, arguments amqp.Table) {
	f.t.Helper()
	arguments[amqp.QueueTypeArg] = amqp.QueueTypeClassic
	_, err := f.channel.QueueDeclare(name, true, false, false, false, arguments)
	require.NoError(f.t, err)
}
