package admin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/dev/testenv"
	"seckill/app/sale"
)

func TestTheCatalogShowsEachChangeToAShopAtOnce(t *testing.T) {
	app := testapp.New(t)
	name := testenv.UniqueName()
	shop, err := app.Admin.CreateShop(t.Context(), sale.ShopChange{Name: &name})
	require.NoError(t, err)
	shown, err := app.Catalog.Shop(t.Context(), shop.ID)
	require.NoError(t, err)
	assert.Equal(t, name, shown.Name)

	_, err = app.Admin.UpdateShop(t.Context(), shop.ID, sale.ShopChange{Description: new("Phones")})
	require.NoError(t, err)
	shown, err = app.Catalog.Shop(t.Context(), shop.ID)
	require.NoError(t, err)
	assert.Equal(t, "Phones", shown.Description)

	require.NoError(t, app.Admin.DeleteShop(t.Context(), shop.ID))
	_, err = app.Catalog.Shop(t.Context(), shop.ID)
	assert.ErrorIs(t, err, sale.ErrNoSuchShop)
}
