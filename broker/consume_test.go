package broker

import (
	"context"
	"errors"
	"fmt"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// RabbitMQ sends at most prefetch unacknowledged messages, so the rest arrive only if the batches are acknowledged.
func TestConsumerHandlesAndAcknowledgesEveryMessageInOrder(t *testing.T) {
	f := newFixture(t)
	bodies := make([]string, 3*prefetch)
	for i := range bodies {
		bodies[i] = fmt.Sprint(i)
	}
	f.publishWork(bodies...)

	consumer := f.consume(Create, accept)

	assert.Equal(t, bodies, receive(t, consumer.handled, len(bodies)))
}

func TestFailedBatchIsHandledAgainAndNotParked(t *testing.T) {
	f := newFixture(t)
	f.publishWork("a")
	tries := 0
	consumer := f.consume(Create, func(context.Context, []string) error {
		tries++
		if tries < 3 {
			return errors.New("MySQL is down")
		}
		return nil
	})

	assert.Equal(t, []string{"a"}, receive(t, consumer.handled, 1))
	assert.Empty(t, consumer.parked)
}

func TestOnlyUnfinishedMessagesGoToTheNextConsumer(t *testing.T) {
	f := newFixture(t)
	stuck := make(chan struct{}, 1)
	first := f.consume(Create, func(ctx context.Context, bodies []string) error {
		if bodies[0] == "finished" {
			return nil
		}
		stuck <- struct{}{}
		<-ctx.Done()
		return ctx.Err()
	})
	f.publishWork("finished")
	receive(t, first.handled, 1)
	f.publishWork("unfinished")
	receive(t, stuck, 1)

	first.stop()

	f.waitForBacklog(Create, 1)
	assert.Equal(t, []string{"unfinished"}, receive(t, f.consume(Create, accept).handled, 1))
}

func TestConsumerDeclaresItsDeletedQueueAgain(t *testing.T) {
	f := newFixture(t)
	consumer := f.consume(Create, accept)
	f.publishWork("before")
	receive(t, consumer.handled, 1)

	_, err := f.channel.QueueDelete("seckill.create", false, false, false)
	require.NoError(t, err)

	// These go through the operator's channel, so that the broker's publisher does not declare the queue.
	f.waitFor("a message in the new queue", func() bool {
		err := f.channel.Publish("", "seckill.create", false, false, amqp.Publishing{Body: []byte("after")})
		return err == nil && len(consumer.handled) > 0
	})
	assert.Equal(t, "after", <-consumer.handled)
}
