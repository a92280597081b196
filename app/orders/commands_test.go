package orders_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/sale"
)

func TestCancellingPutsTheUnitsBackOnSale(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(2)

	for _, order := range []*sale.Order{app.UnpaidOrder(id, "ann"), app.QueuedOrder(id, "bob")} {
		cancelled, err := app.Orders.Cancel(t.Context(), order.Shopper, order.ID)
		require.NoError(t, err)
		assert.Equal(t, sale.Cancelled, cancelled.Status)
	}

	assert.Zero(t, app.GateItem(id).Used)
	assert.Zero(t, app.CountRows("releases WHERE sale_id = ?", id))
	assert.Equal(t, 2, app.Counter("order_events_total", string(sale.OrderCancelled)))
}

func TestOnlyItsShopperOrAnOperatorCanCancelAnOrder(t *testing.T) {
	app := testapp.New(t)
	order := app.UnpaidOrder(app.CreateSale(1), "ann")

	_, err := app.Orders.Cancel(t.Context(), testapp.Shopper("bob"), order.ID)
	require.ErrorIs(t, err, sale.ErrNoSuchOrder)
	_, err = app.Orders.AdminCancel(t.Context(), "nonsense")
	require.ErrorIs(t, err, sale.ErrNoSuchOrder)
	require.Equal(t, sale.Unpaid, app.StatusOf(order))

	_, err = app.Orders.AdminCancel(t.Context(), order.ID)
	require.NoError(t, err)
	assert.Equal(t, sale.Cancelled, app.StatusOf(order))
}

func TestAPaymentThatOvertakesItsOrderStillPaysIt(t *testing.T) {
	app := testapp.New(t)
	order := app.QueuedOrder(app.CreateSale(1), "ann")

	require.NoError(t, app.Orders.ApplyReport(t.Context(), sale.PaymentSucceeded, testapp.Payment(order)))

	assert.Equal(t, sale.Paid, app.StatusOf(order))
}
