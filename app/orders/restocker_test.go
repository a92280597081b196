package orders_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/orders"
	"seckill/app/platform/metrics"
)

func TestTheRestockerMakesAReleaseThatFailed(t *testing.T) {
	app := testapp.NewExclusive(t)
	closedGate, id := app.CreateSale(1), app.CreateSale(1)
	app.CancelInLedger(app.UnpaidOrder(closedGate, "ann"))
	app.LoseGate(closedGate)

	order := app.UnpaidOrder(id, "bob")
	app.Faulty.Fail(testapp.GateRelease)
	_, err := orders.New(app.FaultyOrdersConfig()).AdminCancel(t.Context(), order.ID)
	require.NoError(t, err, "the order is cancelled, whatever the gate says")
	require.EqualValues(t, 1, app.GateItem(id).Used)

	app.Start(app.Orders.Restocker.Run)

	app.Await("a hold is released", func() bool { return app.Backstops(metrics.BackstopRestock) == 1 })
	assert.Zero(t, app.GateItem(id).Used)
	assert.Zero(t, app.CountRows("releases WHERE sale_id = ?", id))
	assert.Equal(t, 1, app.CountRows("releases WHERE sale_id = ?", closedGate), "it waits for the rebuild")
}
