package orders_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/ledger"
	"seckill/app/orders"
	"seckill/app/sale"
	"seckill/broker"
)

// orderOfUnknownSale returns a copy of an order for a sale that the ledger lacks.
func orderOfUnknownSale(app *testapp.App, like *sale.Order) *sale.Order {
	order := *like
	order.ID = sale.NewOrderID(1<<23, order.CreatedAt, app.Env.Random)
	return &order
}

func TestRecordingAnOrderAgainChangesNothing(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(2)
	queued := []*sale.Order{app.QueuedOrder(id, "ann")}

	for _, wantAdded := range []int{1, 0} {
		recorded, err := app.Orders.Recorder.Record(t.Context(), queued, ledger.Wait)
		require.NoError(t, err)
		assert.Equal(t, wantAdded, recorded.Added)
		assert.Equal(t, sale.Unpaid, recorded.Orders[queued[0].ID].Status)
	}

	assert.EqualValues(t, 1, app.StoredSale(id).Items[0].Used)
	assert.Zero(t, app.GateStatus(id).Queued)
}

func TestARejectedOrderLosesItsHold(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(1)
	queued := app.QueuedOrder(id, "ann")
	app.Exec("UPDATE items SET stock = 0 WHERE sale_id = ?", id)

	order, err := app.Orders.Recorder.RecordOne(t.Context(), queued)

	require.NoError(t, err)
	assert.Equal(t, sale.Rejected, order.Status)
	assert.Zero(t, app.GateStatus(id).Holds)
}

func TestAnUnknownSaleDoesNotKeepOutTheOrdersOfOthers(t *testing.T) {
	app := testapp.New(t)
	good := app.QueuedOrder(app.CreateSale(1), "ann")
	unknown := orderOfUnknownSale(app, good)

	recorded, err := app.Orders.Recorder.Record(t.Context(), []*sale.Order{unknown, good}, ledger.Wait)

	require.ErrorContains(t, err, "is not in the ledger")
	assert.Equal(t, []*sale.Order{unknown}, recorded.Skipped)
	assert.Equal(t, sale.Unpaid, app.StatusOf(good))
}

func TestFailuresInLockedSalesDoNotKeepOutLaterOrders(t *testing.T) {
	app := testapp.New(t)
	first, second, free := app.CreateSale(1), app.CreateSale(1), app.CreateSale(1)
	locked := []*sale.Order{app.QueuedOrder(first, "ann"), app.QueuedOrder(second, "ann")}
	later := app.QueuedOrder(free, "ann")
	defer app.LockSale(first)()
	defer app.LockSale(second)()
	var calls atomic.Int64
	app.Faulty.Before(testapp.LedgerRecord, func() error {
		if call := calls.Add(1); call == 2 || call == 3 {
			return testapp.ErrDown // These are the locked sales' own transactions.
		}
		return nil
	})
	queued := append(slices.Repeat(locked, ledger.MaxBatch/2), later)

	_, err := orders.New(app.FaultyOrdersConfig()).Recorder.Record(t.Context(), queued, ledger.SkipBusy)

	require.ErrorIs(t, err, testapp.ErrDown)
	assert.Equal(t, sale.Unpaid, app.StatusOf(later))
}

func TestTheOrdersOfALockedSaleWaitInTheRetryQueueAndDelayNoOthers(t *testing.T) {
	app := testapp.NewExclusive(t)
	locked, free := app.CreateSale(1), app.CreateSale(1)
	delayed, prompt := app.Buy(locked, "ann"), app.Buy(free, "bob")
	unlock := app.LockSale(locked)

	app.Start(app.Orders.Recorder.ConsumeCreates)
	app.AwaitStatus(prompt, sale.Unpaid)
	app.Await("the retry queue has a message", func() bool {
		backlog, _ := app.Broker.Backlog(t.Context(), broker.Retry)
		return backlog == 1
	})

	unlock()
	app.Start(app.Orders.Recorder.ConsumeRetries)
	app.AwaitStatus(delayed, sale.Unpaid)
}

func TestUnusableMessagesAreParkedAndTheOthersRecorded(t *testing.T) {
	app := testapp.NewExclusive(t)
	good := app.QueuedOrder(app.CreateSale(1), "ann")
	require.NoError(t, app.Broker.Publish(t.Context(), broker.Message{Body: []byte(`{"version":2}`)}))
	for _, order := range []*sale.Order{orderOfUnknownSale(app, good), good} {
		require.NoError(t, app.Orders.Dispatcher.PublishOffers(t.Context(), []*sale.Order{order}))
	}

	app.Start(app.Orders.Recorder.ConsumeCreates)
	app.AwaitStatus(good, sale.Unpaid)

	for _, reason := range []string{"its format is version 2", sale.ID(1<<23).String() + " is not in the ledger"} {
		app.Await("a message is parked because "+reason, func() bool {
			parked, _, err := app.Broker.ListParked(t.Context(), 10)
			require.NoError(t, err)
			hasReason := func(message broker.ParkedMessage) bool { return strings.Contains(message.Reason, reason) }
			return slices.ContainsFunc(parked, hasReason)
		})
	}
}
