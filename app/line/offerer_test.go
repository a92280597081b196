package line_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/dev/testenv"
	"seckill/app/sale"
)

func awaitOffer(t *testing.T, app *testapp.App, id sale.ID, name string) *sale.Order {
	t.Helper()
	app.Await(name+" has an offer", func() bool { return placeOf(t, app, id, name).Status == sale.EntryOrdered })
	offer := app.StoredOrder(&sale.Order{ID: placeOf(t, app, id, name).OrderID})
	require.True(t, offer.Offered)
	require.Equal(t, sale.Unpaid, offer.Status)
	return offer
}

func TestAUnitIsOfferedToEachShopperInTurn(t *testing.T) {
	app := testapp.NewExclusive(t)
	id, holders := soldOutSale(app, 1)
	for _, name := range []string{"ann", "bob", "cyd"} {
		app.Join(id, name, 1)
	}
	app.Cancel(holders[0])

	app.Start(app.Line.MakeOffers)

	offer := awaitOffer(t, app, id, "ann")
	assert.EqualValues(t, 1, placeOf(t, app, id, "bob").Position)
	app.Cancel(offer)
	awaitOffer(t, app, id, "bob")
	assert.EqualValues(t, 1, placeOf(t, app, id, "cyd").Position)
	assert.Equal(t, 2, app.Counter("offers_total"))
}

func TestAnOfferPassesOverShoppersWhoWantTooMuchOrAreBlocked(t *testing.T) {
	app := testapp.NewExclusive(t)
	id, holders := soldOutSale(app, 2)
	blocked := testenv.UniqueName()
	app.Join(id, "ann", 2)
	app.Join(id, blocked, 1)
	app.Join(id, "cyd", 1)
	require.NoError(t, app.Orders.Blocklist.Set(t.Context(), testapp.Shopper(blocked), true, ""))
	app.Cancel(holders[0])

	app.Start(app.Line.MakeOffers)

	awaitOffer(t, app, id, "cyd")
	assert.Equal(t, sale.EntryBarred, placeOf(t, app, id, blocked).Status)
	assert.EqualValues(t, 1, placeOf(t, app, id, "ann").Position, "she keeps her place")
	app.Await("the gate knows that only two units would do", func() bool {
		return app.GateStatus(id).MinWanted(testapp.SKU) == 2
	})
}

func TestAnOfferSurvivesABrokerThatIsDownAndAFailedRecord(t *testing.T) {
	app := testapp.NewExclusive(t)
	id, holders := soldOutSale(app, 2)
	app.Join(id, "ann", 1)
	app.Cancel(holders[0])
	app.Cancel(holders[1])
	app.Faulty.Fail(testapp.BrokerPublish)
	app.Faulty.Before(testapp.LedgerRecord, func() error {
		app.Faulty.Restore(testapp.LedgerRecord)
		return testapp.ErrDown
	})

	app.Start(faultyLine(app).MakeOffers)

	awaitOffer(t, app, id, "ann")
	assert.Equal(t, 1, app.Counter("offers_total"), "the second try records the first try's order")
	assert.EqualValues(t, 1, app.GateItem(id).Used)
}
