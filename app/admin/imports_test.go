package admin_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/dev/testenv"
	"seckill/app/ledger"
	"seckill/app/sale"
)

func titled(title string) func(*sale.Change) {
	return func(change *sale.Change) { change.Title = &title }
}

func TestAnImportCreatesEachSaleOnceAndOpensTheGatesThatAreNeeded(t *testing.T) {
	app := testapp.New(t)
	title := testenv.UniqueName()
	changes := []sale.Change{
		testapp.NewSale(1, titled(title)),
		testapp.NewSale(1, titled(title), testapp.StartsIn(24*time.Hour)),
	}
	importAll := func(dryRun bool) []ledger.ImportResult {
		results, problems, err := app.Admin.ImportSales(t.Context(), changes, dryRun)
		require.NoError(t, err)
		require.Empty(t, problems)
		require.Len(t, results, len(changes))
		return results
	}

	importAll(true)
	require.Zero(t, app.CountRows("sales WHERE title = ?", title))

	first := importAll(false)
	assert.True(t, app.GateStatus(first[0].ID).Open)
	assert.False(t, app.GateStatus(first[1].ID).Open)

	want := []ledger.ImportResult{{ID: first[0].ID, Existed: true}, {ID: first[1].ID, Existed: true}}
	assert.Equal(t, want, importAll(false))
}

func TestAnImportWithProblemsListsThemAllAndStoresNothing(t *testing.T) {
	app := testapp.New(t)
	earlier := testapp.NewSale(1, titled(testenv.UniqueName()))
	_, _, err := app.Admin.ImportSales(t.Context(), []sale.Change{earlier}, false)
	require.NoError(t, err)
	earlier.Description = new("Changed since")
	good := testapp.NewSale(1, titled(testenv.UniqueName()))
	ofUnknownShop := testapp.NewSale(1, func(change *sale.Change) { change.ShopID = new("shop_999999") })

	changes := []sale.Change{testapp.NewSale(-1), earlier, good, ofUnknownShop, good}
	results, problems, err := app.Admin.ImportSales(t.Context(), changes, false)

	require.NoError(t, err)
	assert.Empty(t, results)
	var found []string
	for _, problem := range problems {
		found = append(found, fmt.Sprint(problem.Sale, " ", problem.Field))
	}
	assert.Equal(t, []string{"0 items[0].stock", "1 title", "3 shop_id", "4 title"}, found)

	// The ledger sees nothing wrong here, since it is given only the valid sale.
	_, problems, err = app.Admin.ImportSales(t.Context(), []sale.Change{good, testapp.NewSale(-1)}, false)
	require.NoError(t, err)
	assert.Len(t, problems, 1)
	assert.Zero(t, app.CountRows("sales WHERE title = ?", *good.Title))
}

func TestAnImportMustNotBeEmptyOrTooLarge(t *testing.T) {
	app := testapp.New(t)
	tooManyItems := []sale.Change{{Items: make([]sale.ItemChange, sale.MaxImportItems+1)}}

	for _, changes := range [][]sale.Change{nil, make([]sale.Change, sale.MaxImportSales+1), tooManyItems} {
		_, _, err := app.Admin.ImportSales(t.Context(), changes, false)
		assert.Equal(t, sale.CodeInvalid, sale.CodeOf(err))
	}
}
