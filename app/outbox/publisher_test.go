package outbox_test

import (
	"context"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/ledger"
	"seckill/app/outbox"
	"seckill/app/sale"
	"seckill/app/usecases"
	"seckill/broker"
)

func TestAnEventThatReachedNoQueueIsListedAndCanBeReplayed(t *testing.T) {
	requirePaid := func(settings *usecases.Settings) { settings.RequiredEvents = []sale.EventType{sale.OrderPaid} }
	app := testapp.NewExclusive(t, requirePaid)
	id := app.CreateSale(2)
	paid, cancelled := app.PaidOrder(id, "ann"), app.UnpaidOrder(id, "bob")
	app.Cancel(cancelled)

	app.Start(app.Outbox.Publish)
	app.Await("both are published", func() bool { return app.CountRows("order_events WHERE unrouted") == 2 })

	channel := app.Channel()
	queue, err := channel.QueueDeclare("", false, true, true, false, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = channel.QueueDelete(queue.Name, false, false, false) })
	require.NoError(t, channel.QueueBind(queue.Name, "order.*", "seckill.events", false, nil))

	count, err := app.Outbox.Replay(t.Context(), ledger.EventFilter{Unreceived: true}, true)
	require.NoError(t, err)
	assert.Equal(t, 1, count, "only the payment is required")

	app.Await("it is routed", func() bool { return !eventOf(t, app, paid).Unrouted })
	message, found, err := channel.Get(queue.Name, true)
	require.NoError(t, err)
	require.True(t, found)
	assert.Equal(t, "order.paid", message.RoutingKey)
	assert.Equal(t, eventOf(t, app, paid).ID(), message.MessageId)
	assert.Contains(t, string(message.Body), string(paid.ID))
}

// refusingBroker confirms no event, and reports the size of each batch.
type refusingBroker struct{ batchSizes chan int }

func (b refusingBroker) WithEventPublisher(ctx context.Context, use func(context.Context, broker.PublishEvents) error) {
	_ = use(ctx, func(events []broker.Event) ([]broker.Outcome, error) {
		select {
		case b.batchSizes <- len(events):
		default:
		}
		return slices.Repeat([]broker.Outcome{broker.Refused}, len(events)), nil
	})
}

func TestAMassExpiryShrinksTheBatchesAndRefusedEventsAreTriedAgain(t *testing.T) {
	app := testapp.NewExclusive(t)
	id := app.CreateSale(21)
	var queued []*sale.Order
	var cancels []sale.Command
	for i := range 21 {
		order := app.QueuedOrder(id, strconv.Itoa(i))
		queued = append(queued, order)
		cancels = append(cancels, sale.Command{Action: sale.Cancel, OrderID: order.ID})
	}
	_, err := app.Ledger.Record(t.Context(), queued, ledger.Wait)
	require.NoError(t, err)
	_, err = app.Ledger.Apply(t.Context(), id, cancels, ledger.Wait)
	require.NoError(t, err)
	refusing := refusingBroker{batchSizes: make(chan int, 1)}
	service := outbox.New(outbox.Config{
		Env: app.Env, Ledger: app.Ledger, Broker: refusing,
		Throttle:     func(limit int) int { return limit },
		InMassExpiry: func() bool { return true },
	})

	app.Start(service.Publish)

	app.Await("each event is due again", func() bool {
		return app.CountRows("order_events WHERE announce_tries > 0 AND announce_at IS NOT NULL") == 21
	})
	assert.Equal(t, 20, <-refusing.batchSizes)
}
