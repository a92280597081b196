package orders_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/orders"
	"seckill/app/platform/clock"
	"seckill/app/platform/metrics"
	"seckill/app/sale"
	"seckill/broker"
)

func TestWhileTheBrokerIsDownAnOrderIsRecordedDirectly(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(1)
	app.Faulty.Fail(testapp.BrokerPublish)

	order, _, err := orders.New(app.FaultyOrdersConfig()).Buy(t.Context(), id, testapp.Attempt("ann", 1))

	require.NoError(t, err)
	assert.Equal(t, sale.Unpaid, order.Status)
	assert.Equal(t, sale.Unpaid, app.StatusOf(order))
	assert.Zero(t, app.GateStatus(id).Queued)
	assert.Equal(t, 1, app.Backstops(metrics.BackstopDirectRecord))
}

func TestAnOrderThatOnlyTheGateHasIsNotReportedAsMade(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(1)
	service := orders.New(app.FaultyOrdersConfig())
	app.Faulty.Fail(testapp.BrokerPublish)
	app.Faulty.Fail(testapp.LedgerRecord)

	for range 2 {
		_, _, err := service.Buy(t.Context(), id, testapp.Attempt("ann", 1))
		require.ErrorIs(t, err, testapp.ErrDown)
	}

	app.Faulty.Restore(testapp.LedgerRecord)
	order, isNew, err := service.Buy(t.Context(), id, testapp.Attempt("ann", 1))
	require.NoError(t, err)
	assert.False(t, isNew, "the first try made the order")
	assert.Equal(t, sale.Unpaid, app.StatusOf(order))
}

func TestWhileTheBrokerIsDownAnOrderWaitsForItsLockedSale(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(1)
	unlock := app.LockSale(id)
	app.Faulty.Fail(testapp.BrokerPublish)
	app.Faulty.Before(testapp.LedgerRecord, func() error {
		if app.Faulty.Count(testapp.LedgerRecord) == 2 {
			unlock() // The batch has skipped the sale, and this call is the order's own.
		}
		return nil
	})

	order, _, err := orders.New(app.FaultyOrdersConfig()).Buy(t.Context(), id, testapp.Attempt("ann", 1))

	require.NoError(t, err)
	assert.Equal(t, sale.Unpaid, app.StatusOf(order))
}

// typeRecorder confirms every message, and notes its type.
type typeRecorder struct {
	orders.Broker
	types []string
}

func (r *typeRecorder) Publish(_ context.Context, messages ...broker.Message) error {
	for _, message := range messages {
		r.types = append(r.types, message.Type)
	}
	return nil
}

// stoppedClock keeps the dispatcher from forgetting its last timeout message, however slowly the test runs.
type stoppedClock struct {
	clock.Clock
	now time.Time
}

func (c stoppedClock) Now() time.Time                        { return c.now }
func (c stoppedClock) Since(earlier time.Time) time.Duration { return c.now.Sub(earlier) }

func TestOneTimeoutMessageServesTheOrdersThatAreDueByItsDeadline(t *testing.T) {
	app := testapp.New(t)
	sent, start := &typeRecorder{}, time.Now()
	config := app.FaultyOrdersConfig()
	config.Broker = sent
	config.Env.Clock = stoppedClock{Clock: clock.System, now: start}
	dispatcher := orders.New(config).Dispatcher
	publish := func(after, window time.Duration) []string {
		sent.types = nil
		order := &sale.Order{CreatedAt: start.Add(after), ExpiresAt: start.Add(after + window)}
		require.NoError(t, dispatcher.PublishOffers(t.Context(), []*sale.Order{order}))
		return sent.types
	}
	both := []string{"orders.create", "orders.timeout"}

	assert.Equal(t, both, publish(0, time.Hour))
	assert.Equal(t, []string{"orders.create"}, publish(200*time.Millisecond, time.Hour))
	assert.Equal(t, both, publish(201*time.Millisecond, time.Hour), "it is due after the first message")
	assert.Equal(t, both, publish(0, time.Minute), "each window has its own delay queue")
}
