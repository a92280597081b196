package admin_test

import (
	"crypto/sha256"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/admin"
	"seckill/app/dev/testapp"
	"seckill/app/dev/testenv"
	"seckill/app/ledger"
	"seckill/app/reconcile"
	"seckill/app/sale"
)

// stockRequest responds with the item's stock.
func stockRequest(key, content string) *ledger.IdempotentRequest {
	digest := sha256.Sum256([]byte(content))
	return &ledger.IdempotentRequest{
		Idempotency: ledger.Idempotency{Key: key, Digest: digest[:]},
		Response:    func(s *sale.Sale) ([]byte, error) { return fmt.Append(nil, s.Items[0].Stock), nil },
	}
}

func TestCreatingASaleOpensItsGateAndCanBeRepeatedWithAKey(t *testing.T) {
	app := testapp.New(t)
	change, request := testapp.NewSale(1), stockRequest(testenv.UniqueName(), "create").Idempotency

	created, err := app.Admin.CreateSale(t.Context(), change, request)
	require.NoError(t, err)
	app.QueuedOrder(created.ID, "ann")
	repeated, err := app.Admin.CreateSale(t.Context(), change, request)

	require.NoError(t, err)
	assert.Equal(t, created.ID, repeated.ID)
	assert.EqualValues(t, 1, repeated.Items[0].Used)
}

func TestASaleIsCreatedWhileRedisIsDown(t *testing.T) {
	app := testapp.New(t)
	app.Faulty.Fail(testapp.GateStatus)
	reconciler := reconcile.New(reconcile.Config{Env: app.Env, Ledger: app.Ledger, Gate: app.Faulty.Gate})
	service := admin.New(admin.Config{
		Env: app.Env, Ledger: app.Ledger, Gate: app.Faulty.Gate,
		Reconciler: reconciler, Catalog: app.Catalog, Sales: app.SaleReader,
	})

	created, err := service.CreateSale(t.Context(), testapp.NewSale(1), ledger.Idempotency{})

	require.NoError(t, err, "an error would make the operator create a second sale")
	assert.False(t, app.GateStatus(created.ID).Open)
}

func TestADeletedSaleIsGoneAtOnce(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(1)

	require.NoError(t, app.Admin.DeleteSale(t.Context(), id))

	_, _, err := app.Orders.Buy(t.Context(), id, testapp.Attempt("ann", 1))
	assert.ErrorIs(t, err, sale.ErrNoSuchSale)
	assert.ErrorIs(t, app.Admin.DeleteSale(t.Context(), id), sale.ErrNoSuchSale)
}

func TestStockIsAddedOnceForEachKey(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(5)
	key := testenv.UniqueName()

	// The first request commits, and fails before it has told the gate.
	app.Faulty.Fail(testapp.GateSetTerms)
	_, err := faultyAdmin(app).AddStock(t.Context(), id, testapp.SKU, 3, stockRequest(key, "add 3"))
	require.ErrorIs(t, err, testapp.ErrDown)

	response, err := app.Admin.AddStock(t.Context(), id, testapp.SKU, 3, stockRequest(key, "add 3"))
	require.NoError(t, err)
	assert.Equal(t, "8", string(response))
	assertStock(t, app, id, 8)

	_, err = app.Admin.AddStock(t.Context(), id, testapp.SKU, 4, stockRequest(key, "add 4"))
	assert.Equal(t, sale.CodeKeyReused, sale.CodeOf(err))
}

func TestEditorsInSeveralProcessesLoseNoStock(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(10)

	var editors sync.WaitGroup
	for _, units := range []int64{5, -2, 7, -1} {
		editors.Go(func() {
			_, err := faultyAdmin(app).AddStock(t.Context(), id, testapp.SKU, units, stockRequest("", ""))
			assert.NoError(t, err)
		})
	}
	editors.Wait()

	assertStock(t, app, id, 19)
}
