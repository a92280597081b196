package orders_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/platform/metrics"
	"seckill/app/sale"
)

// moveAdmission changes the time at which the gate says that it admitted a queued order.
func moveAdmission(t *testing.T, app *testapp.App, order *sale.Order, by time.Duration) {
	t.Helper()
	millis := func(at time.Time) string { return strconv.FormatInt(at.UnixMilli(), 10) }
	client, key := app.GateHash(order.ID.Sale(), "queued")
	hold := string(order.ID) + ":1"
	text, err := client.HGet(t.Context(), key, hold).Result()
	require.NoError(t, err)
	moved := strings.Replace(text, millis(order.CreatedAt), millis(order.CreatedAt.Add(by)), 1)
	app.SetGateField(order.ID.Sale(), "queued", hold, moved)
}

func TestTheReplayerRecordsOnlyOrdersWhoseMessageIsLate(t *testing.T) {
	app := testapp.NewExclusive(t)
	id := app.CreateSale(2)
	late, recent := app.QueuedOrder(id, "ann"), app.QueuedOrder(id, "bob")
	moveAdmission(t, app, late, -4*time.Second)
	moveAdmission(t, app, recent, time.Minute) // It stays recent, however slowly the test runs.

	app.Start(app.Orders.Recorder.ReplayQueued)

	app.Await("an order is replayed", func() bool { return app.Backstops(metrics.BackstopReplay) > 0 })
	assert.Equal(t, sale.Unpaid, app.StatusOf(late))
	assert.Equal(t, sale.Queued, app.StatusOf(recent))
	assert.EqualValues(t, 1, app.GateStatus(id).Queued)
}
