package line_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/line"
	"seckill/app/line/lineindex"
	"seckill/app/sale"
)

func asDraw(change *sale.Change) { change.Mode = new(sale.Draw) }

func readDraw(t *testing.T, app *testapp.App, id sale.ID, afterRank, limit int) *line.DrawPage {
	t.Helper()
	app.Catalog.ForgetSale(id)
	page, err := app.LineReader.Draw(t.Context(), id, sale.SourceJWT, afterRank, limit)
	require.NoError(t, err)
	return page
}

func startNow(app *testapp.App, id sale.ID) {
	app.UpdateSale(id, sale.Change{StartsAt: new(time.Now().Add(-time.Second))})
}

func TestADrawServesItsEntriesInTheOrderThatItsSeedGives(t *testing.T) {
	app := testapp.NewExclusive(t)
	id := app.CreateSale(2, asDraw, testapp.StartsIn(30*time.Minute))
	names := []string{"ann", "bob", "cyd", "dee", "eve", "fay"}
	var tickets []sale.Ticket
	for _, name := range names {
		place := app.Join(id, name, 1)
		require.Equal(t, sale.EntryEntered, place.Status)
		require.Zero(t, place.Position)
		tickets = append(tickets, place.Ticket)
	}
	require.Empty(t, readDraw(t, app, id, 0, 10).Entries)
	drawn := lineindex.Shuffle(app.StoredSale(id).Line.Seed, tickets)
	require.False(t, slices.IsSorted(drawn), "the seed must not give the order of arrival")
	startNow(app, id)

	app.Start(app.Line.MakeOffers)

	awaitOffer(t, app, id, names[drawn[0]])
	awaitOffer(t, app, id, names[drawn[1]])
	for i, entry := range drawn[2:] {
		assert.EqualValues(t, i+1, placeOf(t, app, id, names[entry]).Position)
	}
	assert.EqualValues(t, 5, app.Join(id, "latecomer", 1).Position)

	page := readDraw(t, app, id, 1, 2)
	assert.Equal(t, len(names), page.Size)
	require.Len(t, page.Entries, 2)
	assert.Equal(t, tickets[drawn[1]], page.Entries[0].Ticket)
	assert.Equal(t, tickets[drawn[2]], page.Entries[1].Ticket)
}

func TestADrawIsHeldWhileItsGateIsClosed(t *testing.T) {
	app := testapp.NewExclusive(t)
	id := app.CreateSale(1, asDraw, testapp.StartsIn(30*time.Minute))
	app.Join(id, "ann", 1)
	startNow(app, id)
	app.LoseGate(id)

	app.Start(app.Line.MakeOffers)

	app.Await("the draw is held", func() bool { return app.StoredSale(id).Line.Drawn })
	assert.EqualValues(t, 1, placeOf(t, app, id, "ann").Position)
}

func TestARaceHasNoDraw(t *testing.T) {
	app := testapp.New(t)

	_, err := app.LineReader.Draw(t.Context(), app.CreateSale(1), sale.SourceJWT, 0, 10)

	assert.EqualError(t, err, "this sale is not a draw")
}
