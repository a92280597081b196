package payments_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/payments"
	"seckill/app/platform/metrics"
	"seckill/app/sale"
)

func orderInCheckout(t *testing.T, app *testapp.App, id sale.ID, name string) *sale.Order {
	t.Helper()
	order := app.UnpaidOrder(id, name)
	_, err := startCheckout(t.Context(), app, order)
	require.NoError(t, err)
	return order
}

// dueOrderInCheckout returns an order that only its open session keeps from expiring.
func dueOrderInCheckout(t *testing.T, app *testapp.App, id sale.ID, name string) *sale.Order {
	t.Helper()
	order := orderInCheckout(t, app, id, name)
	app.MakeDue(order, sale.CheckoutGrace+time.Second)
	require.NoError(t, app.Ledger.CloseSessionSoon(t.Context(), order.ID))
	return order
}

func TestSessionsAreClosedWithTheirOrders(t *testing.T) {
	provider := newStandIn()
	app := testapp.NewExclusive(t, provider.offer)
	id := app.CreateSale(3)
	due := dueOrderInCheckout(t, app, id, "ann")
	cancelled, paid := orderInCheckout(t, app, id, "bob"), orderInCheckout(t, app, id, "cyd")
	app.Cancel(cancelled)
	require.NoError(t, app.Orders.ApplyReport(t.Context(), sale.PaymentSucceeded, testapp.Payment(paid)))

	app.Start(app.Payments.CloseSessions)

	app.Await("no session is left", func() bool { return app.CountRows("sessions") == 0 })
	assert.Equal(t, sale.Expired, app.StatusOf(due))
	assert.True(t, provider.wasAskedToClose(due))
	assert.True(t, provider.wasAskedToClose(cancelled))
	assert.False(t, provider.wasAskedToClose(paid), "its payment has ended the session")
}

func TestClosingASessionFindsAPaymentWhoseCallbackWasLost(t *testing.T) {
	provider := newStandIn()
	app := testapp.NewExclusive(t, provider.offer)
	order := dueOrderInCheckout(t, app, app.CreateSale(1), "ann")
	provider.responses[order.ID] = response{paid: new(testapp.Payment(order))}

	app.Start(app.Payments.CloseSessions)

	app.Await("the session is closed", func() bool { return !hasSession(app, order) })
	assert.Equal(t, sale.Paid, app.StatusOf(order))
	assert.Equal(t, 1, app.Backstops(metrics.BackstopAsk))
}

func TestASessionStaysOpenWhileItsOrderCanBePaid(t *testing.T) {
	provider := newStandIn()
	app := testapp.NewExclusive(t, provider.offer)
	order := orderInCheckout(t, app, app.CreateSale(1), "ann")
	require.NoError(t, app.Ledger.CloseSessionSoon(t.Context(), order.ID))

	app.Start(app.Payments.CloseSessions)

	app.Await("the session is due with its order", func() bool {
		return app.CountRows("sessions WHERE close_at = ?", order.ExpiresAt.Add(sale.CheckoutGrace)) == 1
	})
	assert.False(t, provider.wasAskedToClose(order))
}

func TestAnOrderIsKeptWhileItsProviderCannotSayWhetherItWasPaid(t *testing.T) {
	provider := newStandIn()
	app := testapp.NewExclusive(t, provider.offer)
	id := app.CreateSale(3)
	hanging, failing := dueOrderInCheckout(t, app, id, "ann"), dueOrderInCheckout(t, app, id, "bob")
	healthy := dueOrderInCheckout(t, app, id, "cyd")
	provider.responses[hanging.ID] = response{hangs: true}
	provider.responses[failing.ID] = response{err: errProviderDown}

	stop := app.Start(app.Payments.CloseSessions)
	app.Await("each session has been tried", func() bool {
		return !hasSession(app, healthy) && provider.wasAskedToClose(hanging) && provider.wasAskedToClose(failing)
	})
	stop()

	assert.Equal(t, sale.Expired, app.StatusOf(healthy))
	assert.Equal(t, sale.Unpaid, app.StatusOf(hanging))
	assert.Equal(t, sale.Unpaid, app.StatusOf(failing))
	assert.Equal(t, 2, app.CountRows("sessions WHERE close_tries > 0"), "both are tried again later")
}

func TestASessionThatExpiredAMonthAgoIsGivenUp(t *testing.T) {
	provider := newStandIn()
	app := testapp.NewExclusive(t, provider.offer)
	order := dueOrderInCheckout(t, app, app.CreateSale(1), "ann")
	app.Exec("UPDATE sessions SET lapses_at = UTC_TIMESTAMP(3) - INTERVAL 31 DAY")
	provider.responses[order.ID] = response{err: &payments.ProviderRefusal{Reason: "no such account"}}

	app.Start(app.Payments.CloseSessions)

	app.Await("the session is deleted", func() bool { return !hasSession(app, order) })
	assert.True(t, provider.wasAskedToClose(order))
}
