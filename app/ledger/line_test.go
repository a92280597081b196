package ledger

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/line/lineindex"
	"seckill/app/sale"
)

func (f *fixture) join(name string, quantity int64) JoinResult {
	f.t.Helper()
	results, _, err := f.Join(f.t.Context(), f.saleID, []sale.Attempt{{Shopper: shopper(name), Quantity: quantity}})
	require.NoError(f.t, err)
	return results[0]
}

func (f *fixture) leave(name string) {
	f.t.Helper()
	_, refusals, err := f.Leave(f.t.Context(), f.saleID, []sale.Shopper{shopper(name)})
	require.NoError(f.t, err)
	require.NoError(f.t, refusals[0])
}

func (f *fixture) lastEntry(name string) *sale.Entry {
	f.t.Helper()
	entries, err := f.LastEntries(f.t.Context(), f.saleID, []sale.Shopper{shopper(name)})
	require.NoError(f.t, err)
	return entries[shopper(name)]
}

func TestLine(t *testing.T) {
	db := newDatabase(t)

	// Each case starts with Ann in line for one unit.
	for _, test := range []struct {
		name, shopper string
		quantity      int64
		refusal       error
		number        int64
	}{
		{"a new shopper gets the next number", "bob", 1, nil, 2},
		{"a repeat finds the same entry", "ann", 1, nil, 1},
		{"a repeat with another quantity is refused", "ann", 2, sale.ErrAlreadyInLine, 1},
		{"a repeat over the limit is refused as a repeat", "ann", 6, sale.ErrAlreadyInLine, 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t, db, 1)
			f.join("ann", 1)
			result := f.join(test.shopper, test.quantity)
			assert.Equal(t, test.refusal, result.Refusal)
			assert.Equal(t, test.number, result.Entry.Number)
			assert.Equal(t, result.Entry, f.lastEntry(test.shopper))
			assert.Equal(t, test.number, f.item().Waiting)
		})
	}

	t.Run("a shopper with a new order gets no entry", func(t *testing.T) {
		f := newFixture(t, db, 1)
		order := f.unpaid("ann")
		assert.Equal(t, order.ID, f.join("ann", 1).LiveOrder)
		assert.Nil(t, f.lastEntry("ann"))
	})

	t.Run("a shopper who leaves joins again at the back", func(t *testing.T) {
		f := newFixture(t, db, 1)
		f.join("ann", 1)
		f.join("bob", 1)
		before := f.sale()
		from, err := f.Cursor(t.Context(), &before.Sale)
		require.NoError(t, err)
		f.leave("ann")
		to, err := f.Cursor(t.Context(), &f.sale().Sale)
		require.NoError(t, err)
		changed, _, err := f.ChangedShoppers(t.Context(), f.saleID, from, to, 10)
		require.NoError(t, err)
		assert.Equal(t, []sale.Shopper{shopper("ann")}, changed)

		f.join("ann", 1)
		changes := map[int64]sale.EntryStatus{}
		require.NoError(t, f.ScanLineChanges(t.Context(), f.saleID, before.Line.Version, func(page []lineindex.Entry) {
			for _, entry := range page {
				changes[entry.Number] = entry.Status
			}
		}))
		assert.Equal(t, map[int64]sale.EntryStatus{1: sale.EntryLeft, 3: sale.EntryWaiting}, changes)
	})

	t.Run("units go to the first entries that may have them", func(t *testing.T) {
		f := newFixture(t, db, 2)
		f.join("blocked", 1)
		f.join("wants three", 3)
		f.join("ann", 1)
		f.join("bob", 1)
		f.join("cat", 1)
		require.NoError(t, f.SetBlock(t.Context(), shopper("blocked"), true, "bot"))

		allocation, err := f.Allocate(t.Context(), f.saleID, 2, []int64{1, 2, 5, 3, 4})
		require.NoError(t, err)
		assert.Equal(t, []sale.Entry{*f.lastEntry("cat"), *f.lastEntry("ann")}, allocation.Offers)
		assert.True(t, allocation.ClosedEntries)
		assert.Equal(t, sale.EntryBarred, f.lastEntry("blocked").Status)
		assert.Equal(t, sale.EntryWaiting, f.lastEntry("wants three").Status)
	})

	t.Run("an offer closes its entry, and is cancelled if the shopper has left", func(t *testing.T) {
		f := newFixture(t, db, 3)
		offerTo := func(name string) *sale.Order {
			offer := f.queued(name, 1)
			offer.Offered, offer.Entry = true, f.join(name, 1).Entry.Number
			return offer
		}
		anns, bobs, cats := offerTo("ann"), offerTo("bob"), offerTo("cat")
		f.leave("cat")
		f.record(anns, bobs, cats)

		assert.Equal(t, anns.ID, f.lastEntry("ann").OrderID)
		assert.Equal(t, bobs.ID, f.lastEntry("bob").OrderID)
		assert.Equal(t, []sale.EventType{sale.OrderOffered}, f.history(anns))
		assert.Equal(t, sale.Cancelled, f.stored(cats).Status)
		assert.Zero(t, f.item().Waiting)
		f.assertCountersMatchOrders()
	})

	t.Run("a draw is among those who waited at the start", func(t *testing.T) {
		f := newFixture(t, db, 1, func(s *sale.Sale) { s.Mode, s.StartsAt = sale.Draw, s.EndsAt.Add(-time.Minute) })
		f.join("left before", 1)
		entrant := f.join("left after", 1).Entry
		f.leave("left before")
		f.exec("UPDATE sales SET starts_at = visible_at WHERE id = ?", f.saleID)
		f.join("late", 1)
		f.leave("left after")

		entries, err := f.DrawEntries(t.Context(), &f.sale().Sale)
		require.NoError(t, err)
		require.Len(t, entries, 1)
		assert.Equal(t, entrant.Ticket, entries[0].Ticket)
	})
}
