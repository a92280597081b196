package admin_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/admin"
	"seckill/app/dev/testapp"
	"seckill/app/sale"
)

// faultyAdmin edits through the faulty stores. Its reconciler has the sound ones.
func faultyAdmin(app *testapp.App) *admin.Service {
	return admin.New(admin.Config{
		Env: app.Env, Ledger: app.Faulty.Ledger, Gate: app.Faulty.Gate,
		Reconciler: app.Reconciler, Catalog: app.Catalog, Sales: app.SaleReader,
	})
}

func assertStock(t *testing.T, app *testapp.App, id sale.ID, want int64) {
	t.Helper()
	assert.Equal(t, want, app.StoredSale(id).Items[0].Stock, "in the ledger")
	assert.Equal(t, want, app.GateItem(id).Stock, "in the gate")
}

func TestAnEditReachesTheGateAndTheCatalogBeforeItReturns(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(2)
	app.QueuedOrder(id, "ann")
	_, err := app.Catalog.Sale(t.Context(), id)
	require.NoError(t, err)

	edited, err := app.Admin.UpdateSale(t.Context(), id, sale.Change{Paused: new(true)})

	require.NoError(t, err)
	assert.EqualValues(t, 1, edited.Items[0].Used, "the response counts queued orders")
	cached, err := app.Catalog.Sale(t.Context(), id)
	require.NoError(t, err)
	assert.True(t, cached.Paused)
	_, _, err = app.Orders.Buy(t.Context(), id, testapp.Attempt("bob", 1))
	assert.ErrorIs(t, err, sale.ErrPaused)
}

func TestACutReachesTheGateFirstAndARaiseTheLedger(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(5)
	var gateStockAtCommit int64
	app.Faulty.Before(testapp.LedgerUpdateSale, func() error {
		status, err := app.Gate.Status(t.Context(), id)
		gateStockAtCommit = status.Item(testapp.SKU).Stock
		return err
	})

	for _, stock := range []int64{2, 9} {
		_, err := faultyAdmin(app).UpdateSale(t.Context(), id, testapp.Stock(stock))
		require.NoError(t, err)
		assert.EqualValues(t, 2, gateStockAtCommit, "the gate must have the lower stock")
		assertStock(t, app, id, stock)
	}
}

func TestAQueuedOrderKeepsAnEditFromTakingItsUnitsOrChangingItsTerms(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(5)
	app.QueuedOrder(id, "ann")

	_, err := app.Admin.UpdateSale(t.Context(), id, testapp.Stock(0))
	assert.Equal(t, sale.CodeStockInUse, sale.CodeOf(err))
	_, err = app.Admin.UpdateSale(t.Context(), id, sale.Change{Currency: new("USD")})
	assert.ErrorIs(t, err, sale.ErrHasOrders)
	assert.ErrorIs(t, app.Admin.DeleteSale(t.Context(), id), sale.ErrHasOrders)

	assertStock(t, app, id, 5)
	app.QueuedOrder(id, "bob")
}

func TestAnEditThatFailsAtTheLedgerIsUndoneInTheGate(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(5)
	app.Faulty.Fail(testapp.LedgerUpdateSale)
	cutAndFreeze := testapp.Stock(1)
	cutAndFreeze.Currency = new("USD")

	_, err := faultyAdmin(app).UpdateSale(t.Context(), id, cutAndFreeze)

	require.ErrorIs(t, err, testapp.ErrDown)
	assertStock(t, app, id, 5)
	assert.False(t, app.StoredSale(id).Narrowing())
	assert.Equal(t, testapp.Currency, app.QueuedOrder(id, "ann").Currency)
}

func TestAnEditOpensTheGateThatItsSaleNeeds(t *testing.T) {
	app := testapp.New(t)
	broughtNear := app.CreateSale(1, testapp.StartsIn(24*time.Hour))
	notLoaded := app.StoreSale(5, testapp.StartsIn(30*time.Minute))

	app.UpdateSale(broughtNear, sale.Change{StartsAt: new(time.Now().Add(time.Minute))})
	app.UpdateSale(notLoaded, testapp.Stock(2))

	assert.True(t, app.GateStatus(broughtNear).Open)
	assert.True(t, app.GateStatus(notLoaded).Open)
	assertStock(t, app, notLoaded, 2)
}
