package broker

import (
	"testing"
	"testing/synctest"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBatchGrowsOnlyWhileMessagesKeepComing(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		messages          int
		apart, collectFor time.Duration
		batch             int
		took              time.Duration
	}{
		"a lone message after a quiet time": {
			messages: 1, batch: 1,
		},
		"a stream that goes on": {
			messages: 50, apart: 10 * ms, collectFor: 205 * ms, batch: 21, took: 205 * ms,
		},
		"a stream that ends": {
			messages: 4, apart: 10 * ms, collectFor: time.Second, batch: 4, took: 30*ms + quietPeriod,
		},
		"as many as the broker will send": {
			messages: prefetch, apart: ms, collectFor: time.Second, batch: prefetch, took: (prefetch - 1) * ms,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				waiting := make(chan amqp.Delivery, prefetch)
				began := time.Now()
				for i := range c.messages {
					time.AfterFunc(time.Duration(i)*c.apart, func() { waiting <- amqp.Delivery{} })
				}
				batch, err := nextBatch(t.Context(), waiting, began.Add(c.collectFor))
				require.NoError(t, err)
				assert.Len(t, batch, c.batch)
				assert.Equal(t, c.took, time.Since(began))
			})
		})
	}
}

func TestCancelledConsumerStillHandlesWhatItHolds(t *testing.T) {
	waiting := make(chan amqp.Delivery, 1)
	until := time.Now().Add(time.Hour)
	waiting <- amqp.Delivery{}
	close(waiting)
	batch, err := nextBatch(t.Context(), waiting, until)
	require.NoError(t, err)
	assert.Len(t, batch, 1)
	_, err = nextBatch(t.Context(), waiting, until)
	assert.ErrorContains(t, err, "cancelled")
}
