package testapp

import (
	"time"

	"github.com/stretchr/testify/require"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/sale"
)

// Shopper returns the shopper of that name.
func Shopper(name string) sale.Shopper { return sale.Shopper{Source: sale.SourceJWT, ID: name} }

// Attempt asks for units of the sale's only item.
func Attempt(name string, quantity int64) sale.Attempt {
	return sale.Attempt{Shopper: Shopper(name), Quantity: quantity}
}

// Buy makes a new order of one unit, and sends its messages.
func (a *App) Buy(id sale.ID, name string) *sale.Order {
	a.t.Helper()
	order, isNew, err := a.Orders.Buy(a.t.Context(), id, Attempt(name, 1))
	require.NoError(a.t, err)
	require.True(a.t, isNew)
	return order
}

// QueuedOrder makes an order of one unit that only the gate has, as if its messages were lost.
func (a *App) QueuedOrder(id sale.ID, name string) *sale.Order {
	a.t.Helper()
	orderID := sale.NewOrderID(id, a.Env.Now(), a.Env.Random)
	request := gate.Request{Sale: id, OrderID: orderID, Attempt: Attempt(name, 1)}
	decisions, err := a.Gate.Admit(a.t.Context(), []gate.Request{request})
	require.NoError(a.t, err)
	require.True(a.t, decisions[0].Granted(), "the gate decided %+v", decisions[0])
	return decisions[0].Order
}

// UnpaidOrder records a QueuedOrder.
func (a *App) UnpaidOrder(id sale.ID, name string) *sale.Order {
	a.t.Helper()
	order, err := a.Orders.Recorder.RecordOne(a.t.Context(), a.QueuedOrder(id, name))
	require.NoError(a.t, err)
	require.Equal(a.t, sale.Unpaid, order.Status)
	return order
}

// PaidOrder pays an UnpaidOrder with its Payment.
func (a *App) PaidOrder(id sale.ID, name string) *sale.Order {
	a.t.Helper()
	order := a.UnpaidOrder(id, name)
	require.NoError(a.t, a.Orders.ApplyReport(a.t.Context(), sale.PaymentSucceeded, Payment(order)))
	return a.StoredOrder(order)
}

// ExpiredOrder expires an UnpaidOrder.
func (a *App) ExpiredOrder(id sale.ID, name string) *sale.Order {
	a.t.Helper()
	order := a.UnpaidOrder(id, name)
	a.MakeDue(order, time.Second)
	order, err := a.Orders.Apply(a.t.Context(), sale.Command{Action: sale.Expire, OrderID: order.ID})
	require.NoError(a.t, err)
	require.Equal(a.t, sale.Expired, order.Status)
	return order
}

// Cancel closes an unpaid order.
func (a *App) Cancel(order *sale.Order) {
	a.t.Helper()
	_, err := a.Orders.Cancel(a.t.Context(), order.Shopper, order.ID)
	require.NoError(a.t, err)
}

// CancelInLedger closes an unpaid order and leaves its release pending, as a process that dies at its commit would.
func (a *App) CancelInLedger(order *sale.Order) {
	a.t.Helper()
	cancel := sale.Command{Action: sale.Cancel, OrderID: order.ID}
	_, err := a.Ledger.Apply(a.t.Context(), order.ID.Sale(), []sale.Command{cancel}, ledger.Wait)
	require.NoError(a.t, err)
}

// Payment is Stripe's payment of an order's amount. It is the same payment at each call.
func Payment(order *sale.Order) sale.Payment {
	return sale.Payment{
		PaymentKey: sale.PaymentKey{Provider: sale.ProviderStripe, ID: "pay_" + string(order.ID)},
		OrderID:    order.ID, Amount: order.Amount, Currency: order.Currency,
	}
}

// StoredPayment reads an order's Payment from the ledger, or returns nil.
func (a *App) StoredPayment(order *sale.Order) *sale.Payment {
	a.t.Helper()
	payment, err := a.Ledger.Payment(a.t.Context(), Payment(order).PaymentKey)
	require.NoError(a.t, err)
	return payment
}

// StoredOrder reads an order from the ledger, or returns nil.
func (a *App) StoredOrder(order *sale.Order) *sale.Order {
	a.t.Helper()
	stored, err := a.Ledger.Orders(a.t.Context(), order.ID.Sale(), []sale.OrderID{order.ID})
	require.NoError(a.t, err)
	if len(stored) == 0 {
		return nil
	}
	return &stored[0]
}

// StatusOf is an order's status in the ledger, or Queued if it is not there.
func (a *App) StatusOf(order *sale.Order) sale.Status {
	a.t.Helper()
	if stored := a.StoredOrder(order); stored != nil {
		return stored.Status
	}
	return sale.Queued
}

// AwaitStatus returns once the ledger has an order with that status.
func (a *App) AwaitStatus(order *sale.Order, status sale.Status) {
	a.t.Helper()
	a.Await(order.Shopper.ID+"'s order is "+string(status), func() bool { return a.StatusOf(order) == status })
}

// Join puts a shopper in a sale's line.
func (a *App) Join(id sale.ID, name string, quantity int64) sale.Place {
	a.t.Helper()
	place, _, err := a.Line.Join(a.t.Context(), id, Attempt(name, quantity))
	require.NoError(a.t, err)
	require.True(a.t, place.IsWaiting(), "the place is %+v", place)
	return place
}
