package broker

import (
	"testing"
	"testing/synctest"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRoundGathersOnlyWhileMessagesKeepComing(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		messages      int
		apart, gather time.Duration
		round         int
		took          time.Duration
	}{
		"a lone message after a quiet time": {messages: 1, round: 1},
		"a stream that goes on":             {messages: 50, apart: 10 * ms, gather: 205 * ms, round: 21, took: 205 * ms},
		"a stream that ends":                {messages: 4, apart: 10 * ms, gather: time.Second, round: 4, took: 30*ms + lull},
		"as many as the broker will send":   {messages: prefetch, apart: ms, gather: time.Second, round: prefetch, took: (prefetch - 1) * ms},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				waiting, began := make(chan amqp.Delivery, prefetch), time.Now()
				for i := range c.messages {
					time.AfterFunc(time.Duration(i)*c.apart, func() { waiting <- amqp.Delivery{} })
				}
				round, err := nextRound(t.Context(), waiting, began.Add(c.gather))
				require.NoError(t, err)
				assert.Len(t, round, c.round)
				assert.Equal(t, c.took, time.Since(began))
			})
		})
	}
}

func TestCancelledConsumerStillHandlesWhatItHolds(t *testing.T) {
	waiting, until := make(chan amqp.Delivery, 1), time.Now().Add(time.Hour)
	waiting <- amqp.Delivery{}
	close(waiting)
	round, err := nextRound(t.Context(), waiting, until)
	require.NoError(t, err)
	assert.Len(t, round, 1)
	_, err = nextRound(t.Context(), waiting, until)
	assert.ErrorContains(t, err, "cancelled")
}
