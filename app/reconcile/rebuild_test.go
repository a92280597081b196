package reconcile_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/gate"
	"seckill/app/orders"
	"seckill/app/platform/clock"
	"seckill/app/reconcile"
	"seckill/app/sale"
)

// A fastClock runs ten times as fast as the machine's, which shortens a rebuild's wait for the broker.
// Timeouts keep their real length.
type fastClock struct {
	clock.Clock
	start time.Time
}

const speed = 10

func (c fastClock) Now() time.Time                        { return c.start.Add(speed * time.Since(c.start)) }
func (c fastClock) Since(earlier time.Time) time.Duration { return c.Now().Sub(earlier) }

func (c fastClock) Sleep(ctx context.Context, duration time.Duration) error {
	return c.Clock.Sleep(ctx, duration/speed)
}

// newReconciler uses the faulty stores and a fastClock.
func newReconciler(app *testapp.App) *reconcile.Reconciler {
	env := app.Env
	env.Clock = fastClock{Clock: clock.System, start: time.Now()}
	return reconcile.New(reconcile.Config{
		Env: env, Ledger: app.Faulty.Ledger, Gate: app.Faulty.Gate, Broker: app.Faulty.Broker,
		Recorder: orders.New(app.FaultyOrdersConfig()).Recorder,
	})
}

func rebuilds(app *testapp.App) int { return app.Counter("gate_rebuilds_total") }

func TestConcurrentCallersLoadANewGateOnce(t *testing.T) {
	app := testapp.New(t)
	id := app.StoreSale(3)

	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() { assert.NoError(t, newReconciler(app).EnsureGate(t.Context(), id)) })
	}
	callers.Wait()

	status := app.GateStatus(id)
	assert.True(t, status.Open)
	assert.EqualValues(t, 3, status.Item(testapp.SKU).Stock)
	assert.Zero(t, app.Faulty.Count(testapp.BrokerBacklog), "a first load has no lost orders to wait for")
}

// afterStatus runs a function just after each read of a gate.
type afterStatus struct {
	reconcile.Gate
	run func()
}

func (g afterStatus) Status(ctx context.Context, id sale.ID) (gate.Status, error) {
	defer g.run()
	return g.Gate.Status(ctx, id)
}

func TestACallerThatSawAnotherProcessLoadingDoesNotCloseTheGateAgain(t *testing.T) {
	app := testapp.New(t)
	ctx, id := t.Context(), app.StoreSale(1)
	require.NoError(t, app.Ledger.BeginRebuild(ctx, app.StoredSale(id), 1, time.Minute))
	loader, err := app.Gate.BeginLoading(ctx, id, 1)
	require.NoError(t, err)
	require.NoError(t, app.Ledger.MarkLoading(ctx, id, 1))
	finishLoading := sync.OnceFunc(func() {
		require.NoError(t, loader.Open(ctx, &app.StoredSale(id).Sale))
		require.NoError(t, app.Ledger.SetRebuildLease(ctx, id, 1, 0))
	})
	reconciler := reconcile.New(reconcile.Config{
		Env: app.Env, Ledger: app.Ledger, Gate: afterStatus{Gate: app.Gate, run: finishLoading},
		Broker: app.Broker, Recorder: app.Orders.Recorder,
	})

	require.NoError(t, reconciler.EnsureGate(ctx, id))

	assert.EqualValues(t, 1, app.GateStatus(id).Epoch)
}

func TestAFirstLoadIsNotARebuildAndAFarOffSaleGetsNoGate(t *testing.T) {
	app := testapp.New(t)

	near := app.CreateSale(1, testapp.StartsIn(sale.GateLead-time.Minute))
	farOff := app.CreateSale(1, testapp.StartsIn(sale.GateLead+time.Minute))

	assert.True(t, app.GateStatus(near).Open)
	assert.False(t, app.GateStatus(farOff).Open)
	assert.Zero(t, rebuilds(app))
}

func TestARepairRecordsQueuedOrdersAndKeepsOnlyLiveHolds(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(5)
	app.PaidOrder(id, "ann")
	app.CancelInLedger(app.UnpaidOrder(id, "bob"))
	queued := app.QueuedOrder(id, "cyd")

	require.NoError(t, newReconciler(app).Repair(t.Context(), id))

	status := app.GateStatus(id)
	assert.Equal(t, sale.Unpaid, app.StatusOf(queued))
	assert.EqualValues(t, 2, status.Epoch)
	assert.EqualValues(t, 2, status.Holds)
	assert.EqualValues(t, 2, status.Item(testapp.SKU).Used)
	assert.Equal(t, 1, rebuilds(app))
}

func TestARebuildThatFailsLeavesTheGateClosedAndCanBeRepeated(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(1)
	queued := app.QueuedOrder(id, "ann")
	reconciler := newReconciler(app)

	app.Faulty.Fail(testapp.LedgerRecord)
	require.ErrorIs(t, reconciler.Repair(t.Context(), id), testapp.ErrDown)
	assert.False(t, app.GateStatus(id).Open)
	assert.False(t, app.StoredSale(id).Rebuilding(), "the lease is given up at once")

	app.Faulty.Restore(testapp.LedgerRecord)
	require.NoError(t, reconciler.EnsureGate(t.Context(), id))
	assert.Equal(t, sale.Unpaid, app.StatusOf(queued))
	assert.EqualValues(t, 1, app.GateItem(id).Used)
}

func TestARebuildPassesTheEpochOfAGateThatIsAheadOfTheLedger(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(1)
	app.SetGateField(id, "state", "epoch", "7") // MySQL was restored from a backup.

	require.NoError(t, newReconciler(app).Repair(t.Context(), id))

	assert.EqualValues(t, 8, app.GateStatus(id).Epoch)
}

func TestALostGateStaysClosedUntilTheBrokerHasDeliveredItsOrders(t *testing.T) {
	app := testapp.NewExclusive(t)
	id := app.CreateSale(1)
	order := app.QueuedOrder(id, "ann")
	require.NoError(t, app.Orders.Dispatcher.PublishOffers(t.Context(), []*sale.Order{order}))
	app.LoseGate(id)

	// The message is handled only after the rebuild has seen it waiting.
	app.Faulty.Before(testapp.BrokerBacklog, func() error {
		if app.Faulty.Count(testapp.BrokerBacklog) != 3 {
			return nil
		}
		_, err := app.Orders.Recorder.RecordOne(t.Context(), order)
		app.PurgeQueues()
		return err
	})
	require.NoError(t, newReconciler(app).EnsureGate(t.Context(), id))

	_, _, err := app.Orders.Buy(t.Context(), id, testapp.Attempt("bob", 1))
	assert.ErrorIs(t, err, sale.ErrSoldOut)
}
