package line_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/line"
	"seckill/app/orders"
	"seckill/app/sale"
)

// soldOutSale returns a sale, and the unpaid orders that hold its units, one each.
func soldOutSale(app *testapp.App, stock int64) (sale.ID, []*sale.Order) {
	id := app.CreateSale(stock)
	var holders []*sale.Order
	for i := range stock {
		holders = append(holders, app.UnpaidOrder(id, fmt.Sprint("holder", i)))
	}
	return id, holders
}

func placeOf(t *testing.T, app *testapp.App, id sale.ID, name string) sale.Place {
	t.Helper()
	place, err := app.LineReader.Place(t.Context(), id, testapp.Shopper(name))
	require.NoError(t, err)
	return place
}

// faultyLine is another process's service, which has its own indexes.
func faultyLine(app *testapp.App) *line.Service {
	return line.New(line.Config{
		Env: app.Env, Ledger: app.Faulty.Ledger, Gate: app.Faulty.Gate,
		Orders: orders.New(app.FaultyOrdersConfig()), Catalog: app.Catalog,
	})
}

func TestJoiningWhileAUnitIsFreeMakesAnOrder(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(1)

	place, ordered, err := app.Line.Join(t.Context(), id, testapp.Attempt("ann", 1))

	require.NoError(t, err)
	assert.True(t, ordered)
	assert.Equal(t, sale.EntryOrdered, place.Status)
	assert.Equal(t, place, placeOf(t, app, id, "ann"), "the next read must agree")
}

func TestPositionsFollowArrivalInEveryProcess(t *testing.T) {
	app := testapp.New(t)
	id, _ := soldOutSale(app, 1)

	assert.EqualValues(t, 1, app.Join(id, "ann", 1).Position)
	second, _, err := faultyLine(app).Join(t.Context(), id, testapp.Attempt("bob", 2))
	require.NoError(t, err)
	assert.EqualValues(t, 2, second.Position)
	assert.EqualValues(t, 3, app.Join(id, "cyd", 1).Position)

	assert.Equal(t, second, placeOf(t, app, id, "bob"))
	assert.Equal(t, sale.EntryNone, placeOf(t, app, id, "dee").Status)
}

func TestARepeatedJoinKeepsItsPlaceEvenWhileTheSaleIsPaused(t *testing.T) {
	app := testapp.New(t)
	id, _ := soldOutSale(app, 1)
	first := app.Join(id, "ann", 1)
	app.Join(id, "bob", 1)

	assert.Equal(t, first, app.Join(id, "ann", 1))
	_, _, err := app.Line.Join(t.Context(), id, testapp.Attempt("ann", 2))
	assert.ErrorIs(t, err, sale.ErrAlreadyInLine)

	app.UpdateSale(id, sale.Change{Paused: new(true)})
	assert.Equal(t, first, app.Join(id, "ann", 1))
	_, _, err = app.Line.Join(t.Context(), id, testapp.Attempt("cyd", 1))
	assert.ErrorIs(t, err, sale.ErrPaused)
}

func TestAShopperIsToldHerPlaceOnlyOnceTheGateKeepsUnitsForHer(t *testing.T) {
	app := testapp.New(t)
	id, holders := soldOutSale(app, 1)
	app.Faulty.Fail(testapp.GateReserveForLine)
	_, _, err := faultyLine(app).Join(t.Context(), id, testapp.Attempt("ann", 1))
	require.ErrorIs(t, err, testapp.ErrDown)

	app.Join(id, "ann", 1)
	app.Cancel(holders[0])

	_, _, err = app.Orders.Buy(t.Context(), id, testapp.Attempt("newcomer", 1))
	assert.ErrorIs(t, err, sale.ErrSoldOut)
}

func TestLeavingMovesTheOthersUpAndTheLastToLeaveLetsNewcomersBuy(t *testing.T) {
	app := testapp.New(t)
	id, holders := soldOutSale(app, 1)
	app.Join(id, "ann", 1)
	app.Join(id, "bob", 1)
	app.Cancel(holders[0])
	leave := func(name string) sale.EntryStatus {
		place, err := app.Line.Leave(t.Context(), id, testapp.Shopper(name))
		require.NoError(t, err)
		return place.Status
	}

	assert.Equal(t, sale.EntryNone, leave("stranger"))
	assert.Equal(t, sale.EntryLeft, leave("ann"))
	assert.EqualValues(t, 1, placeOf(t, app, id, "bob").Position)
	_, _, err := app.Orders.Buy(t.Context(), id, testapp.Attempt("newcomer", 1))
	require.ErrorIs(t, err, sale.ErrSoldOut)

	assert.Equal(t, sale.EntryLeft, leave("bob"))
	app.Buy(id, "newcomer")
}
