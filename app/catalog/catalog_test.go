package catalog_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/dev/testenv"
	"seckill/app/ledger"
	"seckill/app/sale"
)

func hidden(change *sale.Change)    { change.VisibleAt = new(time.Now().Add(time.Hour)) }
func rehearsal(change *sale.Change) { change.Test = new(true) }

func createShop(t *testing.T, app *testapp.App) sale.Shop {
	t.Helper()
	shop, err := app.Admin.CreateShop(t.Context(), sale.ShopChange{Name: new(testenv.UniqueName())})
	require.NoError(t, err)
	return shop
}

func TestEachSourceOfShoppersSeesOnlyItsOwnVisibleSales(t *testing.T) {
	app := testapp.New(t)
	public, early, test := app.StoreSale(1), app.StoreSale(1, hidden), app.StoreSale(1, rehearsal)
	deleted := app.CreateSale(1)
	require.NoError(t, app.Admin.DeleteSale(t.Context(), deleted))

	for source, visible := range map[sale.Source]sale.ID{sale.SourceJWT: public, sale.SourceTest: test} {
		for _, id := range []sale.ID{public, early, test, deleted, 1 << 23} {
			_, err := app.Catalog.VisibleSale(t.Context(), id, source)
			if id == visible {
				assert.NoError(t, err)
			} else {
				assert.ErrorIs(t, err, sale.ErrNoSuchSale, "%s for %s", id, source)
			}
		}
	}
	_, err := app.Catalog.Sale(t.Context(), early)
	assert.NoError(t, err)
}

func TestAnOldCopyLeavesNoGapInAListOfVisibleSales(t *testing.T) {
	app := testapp.New(t)
	revealed, stillHidden := app.StoreSale(1, hidden), app.StoreSale(1, hidden)
	_, err := app.Catalog.Sale(t.Context(), revealed)
	require.NoError(t, err)
	app.Exec("UPDATE sales SET visible_at = starts_at WHERE id = ?", revealed) // Another process has edited it.

	sales, err := app.Catalog.VisibleSales(t.Context(), []sale.ID{stillHidden, revealed})

	require.NoError(t, err)
	assert.Nil(t, sales[0])
	require.NotNil(t, sales[1])
	assert.Equal(t, revealed, sales[1].ID)
}

func TestShoppersPagesHaveOnlyPublicSalesAndOperatorsPagesHaveAll(t *testing.T) {
	app := testapp.New(t)
	shop := createShop(t, app)
	inShop := func(change *sale.Change) { change.ShopID = new(shop.ID.String()) }
	oldest := app.StoreSale(1, inShop)
	app.StoreSale(1, inShop, hidden)
	app.StoreSale(1, inShop, rehearsal)
	newest := app.CreateSale(1, inShop)
	app.QueuedOrder(newest, "ann")

	first, err := app.Catalog.PublicSales(t.Context(), ledger.SaleQuery{Shop: shop.ID, Limit: 1})
	require.NoError(t, err)
	assert.Equal(t, newest, first.Entries[0].ID)
	assert.EqualValues(t, 1, first.Entries[0].Items[0].Used, "a page counts queued orders")
	assert.True(t, first.HasMore)

	second, err := app.Catalog.PublicSales(t.Context(), ledger.SaleQuery{Shop: shop.ID, After: newest, Limit: 1})
	require.NoError(t, err)
	assert.Equal(t, oldest, second.Entries[0].ID)
	assert.False(t, second.HasMore)

	all, err := app.SaleReader.Sales(t.Context(), ledger.SaleQuery{Shop: shop.ID, Limit: 10})
	require.NoError(t, err)
	assert.Len(t, all.Entries, 4)
}

func TestShopsAreReadByPageAndByID(t *testing.T) {
	app := testapp.NewExclusive(t)
	oldest, middle, newest := createShop(t, app), createShop(t, app), createShop(t, app)

	page, err := app.Catalog.Shops(t.Context(), ledger.ShopQuery{After: newest.ID, Limit: 1})
	require.NoError(t, err)
	assert.Equal(t, []sale.Shop{middle}, page.Entries)
	assert.True(t, page.HasMore)

	shops, err := app.Catalog.ShopsByID(t.Context(), []sale.ShopID{newest.ID, 1 << 23, oldest.ID})
	require.NoError(t, err)
	assert.Equal(t, []*sale.Shop{&newest, nil, &oldest}, shops)
}
