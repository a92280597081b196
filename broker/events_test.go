package broker

import (
	"context"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachEventHasItsOwnOutcome(t *testing.T) {
	f := newFixture(t)
	f.declareClassicQueue("subscriber", amqp.Table{})
	f.declareFullQueue("full")
	require.NoError(t, f.channel.QueueBind("subscriber", "order.*", "seckill.events", false, nil))
	require.NoError(t, f.channel.QueueBind("full", "order.refunded", "seckill.events", false, nil))
	at := time.Unix(1_800_000_000, 0)
	batches := [][]Event{
		{
			{Topic: "order.paid", ID: "1", At: at, Body: []byte("{}")},
			{Topic: "sale.ended", ID: "2"},
			{Topic: "order.refunded", ID: "3"},
		},
		// The return of event 2 must not count for a later batch.
		{{Topic: "order.paid", ID: "2"}},
	}

	outcomes := make(chan []Outcome, len(batches))
	f.background(func(ctx context.Context) {
		f.broker.WithEventPublisher(ctx, func(ctx context.Context, publish PublishEvents) error {
			for _, batch := range batches {
				result, err := publish(batch)
				assert.NoError(t, err)
				outcomes <- result
			}
			<-ctx.Done()
			return nil
		})
	})

	assert.Equal(t, [][]Outcome{{Routed, Unrouted, Refused}, {Routed}}, receive(t, outcomes, 2))
	event := f.get("subscriber")
	assert.Equal(t, "order.paid", event.RoutingKey)
	assert.Equal(t, "order.paid", event.Type)
	assert.Equal(t, "1", event.MessageId)
	assert.Equal(t, installation, event.AppId)
	assert.Equal(t, at.Unix(), event.Timestamp.Unix())
	assert.Equal(t, "{}", string(event.Body))
	assert.Equal(t, "3", f.get("subscriber").MessageId, "a refused event still reaches the queues that have room")
}

func TestEventPublisherDeclaresItsDeletedExchangeAgain(t *testing.T) {
	f := newFixture(t)
	outcomes := make(chan []Outcome, 2)
	f.background(func(ctx context.Context) {
		connections := 0
		f.broker.WithEventPublisher(ctx, func(ctx context.Context, publish PublishEvents) error {
			connections++
			if connections == 1 {
				assert.NoError(t, f.channel.ExchangeDelete("seckill.events", false, false))
			}
			result, err := publish([]Event{{Topic: "order.paid", ID: "1"}})
			outcomes <- result
			<-ctx.Done()
			return err
		})
	})

	assert.Equal(t, [][]Outcome{{Refused}, {Unrouted}}, receive(t, outcomes, 2))
}
