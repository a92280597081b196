package orders_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/platform/metrics"
	"seckill/app/sale"
)

func TestATimeoutMessageExpiresAnUnpaidOrder(t *testing.T) {
	app := testapp.NewExclusive(t)
	id := app.CreateSale(2, func(change *sale.Change) { change.PaymentWindowSeconds = new(int64(1)) })
	unpaid, paid := app.UnpaidOrder(id, "ann"), app.PaidOrder(id, "bob")
	require.NoError(t, app.Orders.Dispatcher.PublishOffers(t.Context(), []*sale.Order{unpaid, paid}))

	app.Start(app.Orders.Expirer.ConsumeTimeouts)

	app.Await("a unit is back on sale", func() bool { return app.GateItem(id).Used == 1 })
	assert.Equal(t, sale.Expired, app.StatusOf(unpaid))
	assert.Equal(t, sale.Paid, app.StatusOf(paid))
}

func TestTheSweeperExpiresOnlyOrdersWhoseTimeoutMessageIsLate(t *testing.T) {
	app := testapp.NewExclusive(t)
	id := app.CreateSale(2)
	late, justDue := app.UnpaidOrder(id, "ann"), app.UnpaidOrder(id, "bob")
	app.MakeDue(late, testapp.SweepDelay+time.Second)
	app.MakeDue(justDue, time.Second)

	app.Start(app.Orders.Expirer.Sweep)

	app.Await("an order is swept", func() bool { return app.Backstops(metrics.BackstopSweep) > 0 })
	assert.Equal(t, sale.Expired, app.StatusOf(late))
	assert.Equal(t, sale.Unpaid, app.StatusOf(justDue))
	assert.EqualValues(t, 1, app.GateItem(id).Used)
}

func TestTheSweeperDoesNotWaitForAMessageIfTheDeadlineHasMoved(t *testing.T) {
	app := testapp.NewExclusive(t)
	order := app.UnpaidOrder(app.CreateSale(1), "ann")
	checkout := sale.Command{Action: sale.StartCheckout, OrderID: order.ID, Grace: sale.CheckoutGrace}
	_, err := app.Orders.Apply(t.Context(), checkout)
	require.NoError(t, err)
	app.MakeDue(order, sale.CheckoutGrace+time.Second)

	app.Start(app.Orders.Expirer.Sweep)

	app.AwaitStatus(order, sale.Expired)
	assert.Zero(t, app.Backstops(metrics.BackstopSweep), "no message was lost")
}

func TestALockedSaleDelaysNoOtherSalesExpiry(t *testing.T) {
	app := testapp.NewExclusive(t)
	var due []*sale.Order
	for range 3 { // Two sales are expired at a time, so the third comes after the locked one.
		order := app.UnpaidOrder(app.CreateSale(1), "ann")
		app.MakeDue(order, time.Hour)
		due = append(due, order)
	}
	unlock := app.LockSale(due[0].ID.Sale())

	app.Start(app.Orders.Expirer.Sweep)

	app.AwaitStatus(due[2], sale.Expired)
	require.Equal(t, sale.Unpaid, app.StatusOf(due[0]))
	unlock()
	app.AwaitStatus(due[0], sale.Expired)
}

func TestAnExtensionMovesTheDeadlinesOfUnpaidOrders(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(2)
	unpaid, paid := app.UnpaidOrder(id, "ann"), app.PaidOrder(id, "bob")
	app.MakeDue(unpaid, time.Second)
	until := time.Now().Add(2 * time.Hour)

	moved, err := app.Orders.Expirer.Extend(t.Context(), id, until)

	require.NoError(t, err)
	assert.Equal(t, 1, moved)
	assert.Equal(t, sale.Unpaid, app.StatusOf(unpaid))
	assert.WithinDuration(t, until, app.StoredOrder(unpaid).ExpiresAt, time.Millisecond)
	assert.Equal(t, paid.ExpiresAt, app.StoredOrder(paid).ExpiresAt)

	for _, outOfRange := range []time.Duration{-time.Minute, 7*24*time.Hour + time.Minute} {
		_, err := app.Orders.Expirer.Extend(t.Context(), id, time.Now().Add(outOfRange))
		assert.Equal(t, sale.CodeInvalid, sale.CodeOf(err), outOfRange)
	}
}
