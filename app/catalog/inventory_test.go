package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/catalog"
	"seckill/app/dev/testapp"
)

func TestAnInventoryCountsQueuedOrdersWheneverTheGateCanBeRead(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(10)
	for _, name := range []string{"ann", "bob", "cyd"} {
		app.QueuedOrder(id, name)
	}
	app.UnpaidOrder(id, "dee")
	app.UnpaidOrder(id, "eve")
	app.PaidOrder(id, "fay")
	_, err := app.Payments.Refund(t.Context(), app.PaidOrder(id, "gus").ID, false)
	require.NoError(t, err)

	reader := catalog.NewReader(app.Env, app.Faulty.Ledger, app.Faulty.Gate)
	assertUnits := func(available, queued int64) {
		t.Helper()
		current, units, err := reader.Inventory(t.Context(), id)
		require.NoError(t, err)
		want := catalog.Units{Stock: 10, Available: available, Queued: queued, Unpaid: 2, Paid: 1, WrittenOff: 1}
		assert.Equal(t, []catalog.Units{want}, units)
		assert.Equal(t, available, current.Items[0].Available())
	}

	assertUnits(3, 3)

	app.Faulty.Fail(testapp.GateStatus)
	assertUnits(6, 0)

	app.Faulty.Restore(testapp.GateStatus)
	app.LoseGate(id)
	assertUnits(6, 0)
}

func TestAGateThatCountsTooFewDoesNotMakeTheQueuedUnitsNegative(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(2)
	app.UnpaidOrder(id, "ann")
	app.SetGateField(id, "state", "used:"+testapp.SKU, "0")

	_, units, err := app.SaleReader.Inventory(t.Context(), id)

	require.NoError(t, err)
	assert.Equal(t, []catalog.Units{{Stock: 2, Available: 1, Unpaid: 1}}, units)
}
