package payments_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/sale"
)

func startCheckout(ctx context.Context, app *testapp.App, order *sale.Order) (sale.Checkout, error) {
	return app.Payments.StartCheckout(ctx, order.Shopper, order.ID, "")
}

func hasSession(app *testapp.App, order *sale.Order) bool {
	return app.CountRows("sessions WHERE order_id = ?", order.ID) > 0
}

func TestACheckoutOpensOneSessionAndHoldsItsOrder(t *testing.T) {
	provider := newStandIn()
	app := testapp.New(t, provider.offer)
	order := app.QueuedOrder(app.CreateSale(1), "ann")

	for range 2 {
		checkout, err := startCheckout(t.Context(), app, order)
		require.NoError(t, err)
		assert.Equal(t, sale.Checkout{URL: "https://pay.example/1"}, checkout)
	}

	assert.Equal(t, 1, provider.begun)
	assert.Equal(t, sale.SessionGrace, app.StoredOrder(order).Grace)
}

func TestRacingCheckoutsRevealOnlyTheSessionThatIsStored(t *testing.T) {
	provider := newStandIn()
	app := testapp.New(t, provider.offer)
	order := app.UnpaidOrder(app.CreateSale(1), "ann")
	provider.duringBegin = func() {
		provider.duringBegin = nil
		_, err := startCheckout(t.Context(), app, order)
		require.NoError(t, err)
	}

	checkout, err := startCheckout(t.Context(), app, order)

	require.NoError(t, err)
	assert.Equal(t, 2, provider.begun)
	assert.Equal(t, "https://pay.example/1", checkout.URL)
}

func TestTheSessionOfAnOrderThatClosedMeanwhileIsNotRevealedAndIsDueForClosing(t *testing.T) {
	provider := newStandIn()
	app := testapp.New(t, provider.offer)
	order := app.UnpaidOrder(app.CreateSale(1), "ann")
	provider.duringBegin = func() { app.Cancel(order) }

	checkout, err := startCheckout(t.Context(), app, order)

	assert.Equal(t, sale.CodeNotPayable, sale.CodeOf(err))
	assert.Empty(t, checkout.URL)
	assert.Equal(t, 1, app.CountRows("sessions WHERE order_id = ? AND close_at <= UTC_TIMESTAMP(3)", order.ID))
}

func TestACheckoutCanBeRepeatedAfterItsProviderHasFailedOrHung(t *testing.T) {
	provider := newStandIn()
	app := testapp.New(t, provider.offer)
	order := app.UnpaidOrder(app.CreateSale(1), "ann")

	provider.responses[order.ID] = response{err: errProviderDown}
	_, err := startCheckout(t.Context(), app, order)
	require.ErrorIs(t, err, errProviderDown)

	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	provider.responses[order.ID] = response{hangs: true}
	provider.duringBegin = giveUp
	_, err = startCheckout(ctx, app, order)
	require.ErrorIs(t, err, context.Canceled)
	assert.False(t, hasSession(app, order))
	assert.Equal(t, sale.CheckoutGrace, app.StoredOrder(order).Grace)

	clear(provider.responses)
	_, err = startCheckout(t.Context(), app, order)
	assert.NoError(t, err)
}

func TestACheckoutThatIsRefusedNeverReachesTheProvider(t *testing.T) {
	provider := newStandIn()
	app := testapp.New(t, provider.offer)
	id := app.CreateSale(2)
	unpaid, expired := app.UnpaidOrder(id, "ann"), app.ExpiredOrder(id, "bob")
	rehearsal := app.CreateSale(1, func(change *sale.Change) { change.Test = new(true) })
	tester := sale.Shopper{Source: sale.SourceTest, ID: "cyd"}
	rehearsed, _, err := app.Orders.Buy(t.Context(), rehearsal, sale.Attempt{Shopper: tester, Quantity: 1})
	require.NoError(t, err)
	refusal := func(shopper sale.Shopper, order *sale.Order, with sale.Provider) sale.Code {
		_, err := app.Payments.StartCheckout(t.Context(), shopper, order.ID, with)
		return sale.CodeOf(err)
	}

	assert.Equal(t, sale.CodeNotFound, refusal(expired.Shopper, unpaid, ""))
	assert.Equal(t, sale.CodeNotFound, refusal(expired.Shopper, unpaid, sale.ProviderShop))
	assert.Equal(t, sale.CodeNoProvider, refusal(unpaid.Shopper, unpaid, sale.ProviderShop))
	assert.Equal(t, sale.CodeNoProvider, refusal(tester, rehearsed, ""))
	assert.Equal(t, sale.CodeNotPayable, refusal(expired.Shopper, expired, ""))
	assert.Zero(t, provider.begun)
}
