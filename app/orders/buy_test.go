package orders_test

import (
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/orders"
	"seckill/app/sale"
)

func TestAPurchaseHoldsItsUnitsAndCanBeReadAtOnce(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(5)

	order, isNew, err := app.Orders.Buy(t.Context(), id, testapp.Attempt("ann", 2))

	require.NoError(t, err)
	assert.True(t, isNew)
	assert.Equal(t, 2*testapp.Price, order.Amount)
	assert.Equal(t, testapp.PaymentWindow, order.ExpiresAt.Sub(order.CreatedAt))
	assert.EqualValues(t, 2, app.GateItem(id).Used)
	read, err := app.OrderReader.OwnOrder(t.Context(), order.Shopper, order.ID)
	require.NoError(t, err)
	assert.Equal(t, order.Amount, read.Amount)
}

func TestACrowdGetsExactlyTheStock(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(5)

	var winners atomic.Int64
	var crowd sync.WaitGroup
	for i := range 40 {
		crowd.Go(func() {
			_, isNew, err := app.Orders.Buy(t.Context(), id, testapp.Attempt(strconv.Itoa(i), 1))
			if isNew {
				winners.Add(1)
			} else {
				assert.ErrorIs(t, err, sale.ErrSoldOut)
			}
		})
	}
	crowd.Wait()

	assert.EqualValues(t, 5, winners.Load())
}

func TestARepeatReturnsTheOrderThatTheShopperHolds(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(3)

	for _, held := range []*sale.Order{app.Buy(id, "ann"), app.UnpaidOrder(id, "bob"), app.PaidOrder(id, "cyd")} {
		order, isNew, err := app.Orders.Buy(t.Context(), id, testapp.Attempt(held.Shopper.ID, 1))
		require.NoError(t, err)
		assert.False(t, isNew)
		assert.Equal(t, held.ID, order.ID)
		assert.Equal(t, held.Status, order.Status)

		_, _, err = app.Orders.Buy(t.Context(), id, testapp.Attempt(held.Shopper.ID, 2))
		assert.Equal(t, sale.CodeAlreadyOrdered, sale.CodeOf(err))
	}
}

func TestARepeatWithAKeyReturnsItsOrderEvenAfterThatHasClosed(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(1)
	attempt := testapp.Attempt("ann", 1)
	attempt.RequestKey = sale.NewRequestKey("first")
	first, _, err := app.Orders.Buy(t.Context(), id, attempt)
	require.NoError(t, err)
	app.Cancel(first)

	order, isNew, err := app.Orders.Buy(t.Context(), id, attempt)

	require.NoError(t, err)
	assert.False(t, isNew)
	assert.Equal(t, first.ID, order.ID)
	assert.Equal(t, sale.Cancelled, order.Status)
	assert.Zero(t, app.GateItem(id).Used)
}

func TestTheHoldOfAClosedOrderDoesNotKeepItsShopperFromBuying(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(1)
	closed := app.UnpaidOrder(id, "ann")
	app.CancelInLedger(closed)

	order := app.Buy(id, "ann")

	assert.NotEqual(t, closed.ID, order.ID)
	assert.EqualValues(t, 1, app.GateItem(id).Used)
}

func TestARepeatFailsIfTheLedgerCannotSayWhetherItsOrderHasClosed(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(1)
	app.QueuedOrder(id, "ann")
	app.Faulty.Fail(testapp.LedgerOrders)

	_, _, err := orders.New(app.FaultyOrdersConfig()).Buy(t.Context(), id, testapp.Attempt("ann", 1))

	assert.ErrorIs(t, err, testapp.ErrDown)
}

func TestASaleWithoutAGateSaysWhyItTakesNoOrders(t *testing.T) {
	app := testapp.New(t)
	tomorrow := testapp.StartsIn(24 * time.Hour)
	asDraw := func(change *sale.Change) { change.Mode = new(sale.Draw) }
	lost := app.CreateSale(1)
	app.LoseGate(lost)

	for id, want := range map[sale.ID]error{
		1 << 23:                             sale.ErrNoSuchSale,
		app.CreateSale(1, tomorrow):         sale.ErrNotStarted,
		app.CreateSale(1, tomorrow, asDraw): sale.ErrJoinLine,
		lost:                                gate.ErrClosed,
	} {
		_, _, err := app.Orders.Buy(t.Context(), id, testapp.Attempt("ann", 1))
		assert.ErrorIs(t, err, want)
	}
}

func TestASettledSaleStillReturnsAWinnersOrder(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(2)
	paid := app.PaidOrder(id, "ann")
	require.NoError(t, app.Ledger.Settle(t.Context(), app.StoredSale(id), ledger.Wait))
	app.LoseGate(id)

	order, isNew, err := app.Orders.Buy(t.Context(), id, testapp.Attempt("ann", 1))
	require.NoError(t, err)
	assert.False(t, isNew)
	assert.Equal(t, paid.ID, order.ID)

	_, _, err = app.Orders.Buy(t.Context(), id, testapp.Attempt("bob", 1))
	assert.ErrorIs(t, err, sale.ErrEnded)
}
