package orders_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/orders"
	"seckill/app/sale"
)

func payLate(t *testing.T, service *orders.Service, order *sale.Order) {
	t.Helper()
	require.NoError(t, service.ApplyReport(t.Context(), sale.PaymentSucceeded, testapp.Payment(order)))
}

func TestALatePaymentRevivesItsOrderIfAUnitIsLeft(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(1)
	order := app.ExpiredOrder(id, "ann")
	app.CancelInLedger(app.UnpaidOrder(id, "bob")) // The gate has yet to hear that the unit is free.

	payLate(t, app.Orders, order)

	assert.Equal(t, sale.Paid, app.StatusOf(order))
	assert.EqualValues(t, 1, app.GateItem(id).Used)
	assert.Zero(t, app.GateStatus(id).Queued)
}

func TestALatePaymentIsDueForARefundIfItsOrderCannotComeBack(t *testing.T) {
	for name, test := range map[string]struct {
		stock     int64
		nextBuyer string
	}{
		"a queued order has the last unit": {stock: 1, nextBuyer: "bob"},
		"the shopper has ordered again":    {stock: 2, nextBuyer: "ann"},
	} {
		t.Run(name, func(t *testing.T) {
			app := testapp.New(t)
			id := app.CreateSale(test.stock)
			order := app.ExpiredOrder(id, "ann")
			next := app.QueuedOrder(id, test.nextBuyer)

			payLate(t, app.Orders, order)

			assert.Equal(t, sale.Expired, app.StatusOf(order))
			assert.Equal(t, sale.PaymentRefundDue, app.StoredPayment(order).Status)
			assert.Equal(t, sale.Queued, app.StatusOf(next))
			assert.EqualValues(t, 1, app.GateItem(id).Used)
		})
	}
}

func TestTheReviverDecidesALatePaymentThatWasLeftPending(t *testing.T) {
	for _, failing := range []testapp.Call{testapp.GateAdmitRevivals, testapp.LedgerRecord} {
		t.Run(string(failing), func(t *testing.T) {
			app := testapp.NewExclusive(t)
			id := app.CreateSale(1)
			order := app.ExpiredOrder(id, "ann")
			app.Faulty.Fail(failing)
			payLate(t, orders.New(app.FaultyOrdersConfig()), order)
			require.Equal(t, sale.PaymentPending, app.StoredPayment(order).Status)

			app.Start(app.Orders.Reviver.Run)

			app.AwaitStatus(order, sale.Paid)
			assert.EqualValues(t, 1, app.GateItem(id).Used)
		})
	}
}
