package orders_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/dev/testenv"
	"seckill/app/orders"
	"seckill/app/sale"
)

func TestABlockReachesThisProcessAtOnceAndOthersWhenTheyLoad(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(1)
	other := orders.New(app.FaultyOrdersConfig())
	attempt := testapp.Attempt(testenv.UniqueName(), 1)

	require.NoError(t, app.Orders.Blocklist.Set(t.Context(), attempt.Shopper, true, "a script"))
	_, _, err := app.Orders.Buy(t.Context(), id, attempt)
	require.ErrorIs(t, err, sale.ErrBlocked)

	require.NoError(t, other.Blocklist.Load(t.Context()))
	assert.True(t, other.Blocklist.Has(attempt.Shopper))
	assert.False(t, other.Blocklist.Has(sale.Shopper{Source: sale.SourcePhone, ID: attempt.Shopper.ID}))

	require.NoError(t, other.Blocklist.Set(t.Context(), attempt.Shopper, false, ""))
	require.NoError(t, app.Orders.Blocklist.Load(t.Context()))
	app.Buy(id, attempt.Shopper.ID)
}
