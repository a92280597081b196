package broker

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTimeoutMessageArrivesAfterItsOwnDelay(t *testing.T) {
	f := newFixture(t)
	consumer := f.consume(Timeout, accept)
	require.NoError(t, f.broker.PrepareDelay(t.Context(), time.Second))
	f.publish(Message{Body: []byte("long"), Delay: time.Hour})

	began := time.Now()
	f.publish(Message{Body: []byte("short"), Delay: time.Second})

	assert.Equal(t, []string{"short"}, receive(t, consumer.handled, 1))
	// RabbitMQ counts in whole milliseconds.
	assert.GreaterOrEqual(t, time.Since(began), time.Second-time.Millisecond)
}

func TestDropDelayDeletesOnlyAnEmptyQueue(t *testing.T) {
	f := newFixture(t)
	const unused, empty, inUse = time.Minute, time.Hour, 2 * time.Hour
	require.NoError(t, f.broker.PrepareDelay(t.Context(), empty))
	f.publish(Message{Body: []byte("waiting"), Delay: inUse})

	for delay, wantGone := range map[time.Duration]bool{unused: true, empty: true, inUse: false} {
		gone, err := f.broker.DropDelay(t.Context(), delay)
		require.NoError(t, err)
		assert.Equal(t, wantGone, gone, "%s", delay)
	}

	assert.Equal(t, "waiting", string(f.get("seckill.delay.7200s").Body))
	_, err := f.channel.QueueDeclarePassive("seckill.delay.3600s", true, false, false, false, nil)
	assert.ErrorContains(t, err, "NOT_FOUND")
}
