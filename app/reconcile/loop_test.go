package reconcile_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/ledger"
	"seckill/app/platform/metrics"
	"seckill/app/sale"
)

func TestTheLoopLoadsNewLostAndStaleGates(t *testing.T) {
	app := testapp.NewExclusive(t)
	upcoming := app.StoreSale(1, testapp.StartsIn(30*time.Minute))
	lost, stale := app.CreateSale(2), app.CreateSale(1)
	app.PaidOrder(lost, "ann")
	app.LoseGate(lost)
	app.Exec("UPDATE sales SET gate_stale = TRUE WHERE id = ?", stale)

	app.Start(newReconciler(app).Run)

	app.Await("the gates are loaded", func() bool { return rebuilds(app) == 2 && app.GateStatus(upcoming).Open })
	assert.EqualValues(t, 1, app.GateItem(lost).Used)
	assert.EqualValues(t, 2, app.GateStatus(stale).Epoch)
}

func TestTheLoopRebuildsADriftedGateButNotOneWithWorkInFlight(t *testing.T) {
	app := testapp.NewExclusive(t)
	drifted, withQueued, withRelease := app.CreateSale(5), app.CreateSale(5), app.CreateSale(5)
	app.UnpaidOrder(drifted, "ann")
	app.SetGateField(drifted, "state", "used:"+testapp.SKU, "4")
	app.QueuedOrder(withQueued, "ann")
	app.CancelInLedger(app.UnpaidOrder(withRelease, "ann"))

	app.Start(newReconciler(app).Run)

	app.Await("a gate is rebuilt", func() bool { return rebuilds(app) > 0 })
	assert.EqualValues(t, 1, app.GateItem(drifted).Used)
	assert.EqualValues(t, 1, app.StoredSale(withQueued).Epoch)
	assert.EqualValues(t, 1, app.StoredSale(withRelease).Epoch)
}

func TestTheLoopFinishesOrUndoesAnEditWhoseEditorDied(t *testing.T) {
	app := testapp.NewExclusive(t)
	committed, narrowed := app.StoredSale(app.CreateSale(5)), app.StoredSale(app.CreateSale(5))

	raise := func(current *sale.Sale) (sale.Sale, error) { return current.Apply(testapp.Stock(9)) }
	_, err := app.Ledger.UpdateSale(t.Context(), committed.ID, committed.TermsVersion, raise, nil, ledger.Wait)
	require.NoError(t, err)

	require.NoError(t, app.Ledger.BeginNarrowing(t.Context(), narrowed.ID, narrowed.TermsVersion, 0))
	narrowed.TermsVersion++
	narrowed.Items[0].Stock = 1
	require.NoError(t, app.Gate.NarrowTerms(t.Context(), &narrowed.Sale, false))
	require.EqualValues(t, 1, app.GateItem(narrowed.ID).Stock)

	app.Start(newReconciler(app).Run)

	app.Await("the gates have the ledger's stock", func() bool {
		return app.GateItem(committed.ID).Stock == 9 && app.GateItem(narrowed.ID).Stock == 5
	})
	assert.Equal(t, 2, app.Backstops(metrics.BackstopTerms))
	assert.Zero(t, rebuilds(app))
}

func TestTheLoopDropsTheGatesThatNoSaleNeeds(t *testing.T) {
	app := testapp.NewExclusive(t)
	over, withUnpaid, postponed := app.CreateSale(1), app.CreateSale(1), app.CreateSale(1)
	app.PaidOrder(over, "ann")
	app.UnpaidOrder(withUnpaid, "ann")
	ended := sale.Change{EndsAt: new(time.Now().Add(-2 * time.Minute))}
	app.UpdateSale(over, ended)
	app.UpdateSale(withUnpaid, ended)
	app.UpdateSale(postponed, sale.Change{StartsAt: new(time.Now().Add(24 * time.Hour))})

	app.Start(newReconciler(app).Run)

	for _, id := range []sale.ID{over, postponed} {
		app.Await("the gate is dropped", func() bool { return !app.StoredSale(id).GateKept })
		client, key := app.GateHash(id, "state")
		assert.Zero(t, client.Exists(t.Context(), key).Val())
	}
	assert.True(t, app.StoredSale(over).Settled)
	assert.False(t, app.StoredSale(withUnpaid).Settled)
	assert.True(t, app.GateStatus(withUnpaid).Open)
}

func TestOnlyDelayQueuesThatNoSaleUsesArePruned(t *testing.T) {
	app := testapp.NewExclusive(t)
	app.CreateSale(1)
	require.NoError(t, app.Ledger.SaveDelay(t.Context(), time.Minute))

	require.NoError(t, app.Reconciler.PruneDelayQueues(t.Context()))

	assert.Zero(t, app.CountRows("delays WHERE seconds = 60"))
	assert.Equal(t, 1, app.CountRows("delays"))
}
