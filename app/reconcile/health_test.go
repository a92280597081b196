package reconcile_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/ledger"
	"seckill/app/platform/metrics"
	"seckill/app/reconcile"
)

func newMonitor(app *testapp.App) *reconcile.Monitor {
	return reconcile.NewMonitor(app.Env, app.Faulty.Ledger, app.Faulty.Gate, app.Faulty.Broker, nil)
}

func TestHealthCountsTheWorkThatIsWaiting(t *testing.T) {
	app := testapp.NewExclusive(t)
	id := app.CreateSale(5)
	app.QueuedOrder(id, "ann")
	app.MakeDue(app.UnpaidOrder(id, "bob"), time.Hour)
	_, err := app.Payments.Refund(t.Context(), app.PaidOrder(id, "cyd").ID, true)
	require.NoError(t, err)
	app.LoseGate(app.CreateSale(1))
	app.CreateSale(1, testapp.StartsIn(24*time.Hour)) // It needs no gate, so it does not count as closed.

	health := *app.Monitor.Health(t.Context())

	assert.InDelta(t, time.Hour, health.Overdue, float64(time.Minute))
	health.Overdue, health.BacklogAge = 0, 0
	assert.Equal(t, metrics.Health{
		MySQLUp: true, RedisUp: true, RabbitMQUp: true, GatesClosed: 1, Queued: 1, Due: 1,
		RefundsDue: 1, RefundAmounts: map[string]int64{testapp.Currency: 500}, SettingConflicts: []string{},
	}, health)
}

func TestHealthMarksOnlyTheServersThatAreDown(t *testing.T) {
	app := testapp.NewExclusive(t)
	app.CreateSale(1)

	app.Faulty.Fail(testapp.BrokerBacklog)
	health := newMonitor(app).Health(t.Context())
	assert.Equal(t, []bool{true, true, false}, []bool{health.MySQLUp, health.RedisUp, health.RabbitMQUp})

	app.Faulty.Restore(testapp.BrokerBacklog)
	app.Faulty.Fail(testapp.GatePing)
	app.Faulty.Fail(testapp.GateStatus)
	health = newMonitor(app).Health(t.Context())
	assert.Equal(t, []bool{true, false, true}, []bool{health.MySQLUp, health.RedisUp, health.RabbitMQUp})
	assert.EqualValues(t, 1, health.GatesClosed, "a gate that cannot be read takes no orders")
}

func TestAProcessIsReadyWhileItCanTakeOrdersOrStorePayments(t *testing.T) {
	app := testapp.New(t)
	monitor := newMonitor(app)

	app.Faulty.Fail(testapp.LedgerPing)
	assert.NoError(t, monitor.Ready(t.Context()))
	app.Faulty.Fail(testapp.GatePing)
	assert.ErrorIs(t, monitor.Ready(t.Context()), testapp.ErrDown)
	app.Faulty.Restore(testapp.LedgerPing)
	assert.NoError(t, monitor.Ready(t.Context()))
}

func TestHeartbeatsRevealWorkersWhoseSettingsDiffer(t *testing.T) {
	app := testapp.NewExclusive(t)

	app.Start(
		func(ctx context.Context) { app.Monitor.SendHeartbeats(ctx, "a", ledger.WorkerSettings{}) },
		func(ctx context.Context) {
			app.Monitor.SendHeartbeats(ctx, "b", ledger.WorkerSettings{EventsURL: "url"})
		},
	)

	app.Await("both workers are known", func() bool { return app.CountRows("workers") == 2 })
	assert.Equal(t, []string{"SECKILL_EVENTS_URL differs between workers: not set on a; one value on b."},
		app.Monitor.Health(t.Context()).SettingConflicts)
}
