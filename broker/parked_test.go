package broker

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func refuseBad(_ context.Context, bodies []string) error {
	if slices.Contains(bodies, "bad") {
		return fmt.Errorf("%w: %s", ErrUnusable, strings.Repeat("x", 2*maxReasonBytes))
	}
	return nil
}

// listParked waits until so many messages are parked, and lists them.
func (f *fixture) listParked(count int) []ParkedMessage {
	f.t.Helper()
	f.waitForBacklog(Parked, count)
	messages, total, err := f.broker.ListParked(f.t.Context(), 100)
	require.NoError(f.t, err)
	require.Equal(f.t, count, total)
	require.Len(f.t, messages, count)
	f.waitForBacklog(Parked, count) // RabbitMQ takes a moment to requeue them
	return messages
}

func TestOnlyTheUnusableMessageOfABatchIsParked(t *testing.T) {
	f := newFixture(t)
	f.publishWork("a", "bad", "b")

	consumer := f.consume(Create, refuseBad)

	assert.Equal(t, []string{"a", "b"}, receive(t, consumer.handled, 2))
	assert.Len(t, consumer.parked, 1)
	parked := f.listParked(1)[0]
	assert.Equal(t, "bad", string(parked.Body))
	assert.Equal(t, Create, parked.From)
	assert.Contains(t, parked.Reason, "unusable message: xxx")
	assert.Len(t, parked.Reason, maxReasonBytes)
	assert.WithinDuration(t, time.Now(), parked.PublishedAt, 5*time.Minute)
}

func TestAnotherInstallationsMessageIsParkedButAnOperatorsIsHandled(t *testing.T) {
	f := newFixture(t)
	for _, message := range []amqp.Publishing{{AppId: "theirs", Body: []byte("foreign")}, {Body: []byte("by hand")}} {
		require.NoError(t, f.channel.Publish("", "seckill.create", false, false, message))
	}

	consumer := f.consume(Create, accept)

	assert.Equal(t, []string{"by hand"}, receive(t, consumer.handled, 1))
	assert.Contains(t, f.listParked(1)[0].Reason, "installation theirs")
}

// A rejection dead-letters a message in the same way as the delivery limit, which is too high to reach in a test.
func TestMessageThatRabbitMQParksIsReplayedToTheRightQueue(t *testing.T) {
	f := newFixture(t)
	f.publish(
		Message{Body: []byte("create")},
		Message{Body: []byte("retry"), Retry: true},
		Message{Body: []byte("timeout"), Delay: time.Second},
	)
	for _, queue := range []string{"seckill.create", "seckill.retry", "seckill.timeout"} {
		require.NoError(t, f.get(queue).Reject(false))
	}

	origins := map[string]Queue{}
	for _, parked := range f.listParked(3) {
		origins[string(parked.Body)] = parked.From
		assert.Equal(t, "delivered too often", parked.Reason)
	}
	assert.Equal(t, map[string]Queue{"create": Create, "retry": Create, "timeout": Timeout}, origins)

	_, _, err := f.broker.ReplayParked(t.Context(), 100)
	require.NoError(t, err)
	f.waitForBacklog(Create, 2)
	replayed := f.get("seckill.timeout")
	assert.Equal(t, "timeout", string(replayed.Body))
	assert.NotContains(t, replayed.Headers, "x-death")
}

func TestReplayParkedStopsAtItsLimit(t *testing.T) {
	f := newFixture(t)
	consumer := f.consume(Timeout, refuseBad)
	bad := Message{Body: []byte("bad"), Delay: time.Second}
	f.publish(bad, bad, bad)
	receive(t, consumer.parked, 3)
	consumer.stop()

	replayed, total, err := f.broker.ReplayParked(t.Context(), 2)

	require.NoError(t, err)
	assert.Equal(t, 3, total)
	require.Len(t, replayed, 2)
	assert.Equal(t, Timeout, replayed[0].From)
	f.listParked(1)
	f.waitForBacklog(Timeout, 2)
}
