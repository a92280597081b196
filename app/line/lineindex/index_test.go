package lineindex_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/app/line/lineindex"
	"seckill/app/sale"
)

// A plainLine is the obvious, slow form of an Index.
type plainLine []lineindex.Entry

// scan returns what Position, MinWanted and FirstWaiting should return for an entry and its item.
func (l plainLine) scan(asked lineindex.Entry, units int64, limit int) (position, minWanted int64, first []int64) {
	var waiting int64
	for _, entry := range l {
		if entry.Status != sale.EntryWaiting || entry.SKU != asked.SKU {
			continue
		}
		waiting++
		if entry.Number == asked.Number {
			position = waiting
		}
		if minWanted == 0 || entry.Quantity < minWanted {
			minWanted = entry.Quantity
		}
		if entry.Quantity <= units && len(first) < limit {
			first = append(first, entry.Number)
		}
	}
	return position, minWanted, first
}

func TestIndexAgreesWithAPlainList(t *testing.T) {
	const limit = 4
	source := rand.NewChaCha8([32]byte{1})
	rng := rand.New(source)
	var lastNumber int64
	newEntry := func() lineindex.Entry {
		lastNumber += 1 + rng.Int64N(2)
		return lineindex.Entry{
			Number:   lastNumber,
			SKU:      fmt.Sprint(rng.IntN(2)),
			Quantity: 1 + rng.Int64N(3),
			Status:   sale.EntryWaiting,
		}
	}

	tickets := randomTickets(source, 2500) // Each item gets more entries than fit in a block.
	var entrants []lineindex.Entry
	for _, ticket := range tickets {
		entrant := newEntry()
		entrant.Ticket = ticket
		entrants = append(entrants, entrant)
	}
	index := lineindex.New(sale.Seed{}, entrants)
	var list plainLine
	for _, i := range lineindex.Shuffle(sale.Seed{}, tickets) {
		list = append(list, entrants[i])
	}

	closedStatuses := []sale.EntryStatus{sale.EntryOrdered, sale.EntryLeft, sale.EntryBarred}
	for range 6000 {
		changed := rng.IntN(len(list))
		if rng.IntN(4) == 0 {
			changed = len(list)
			list = append(list, newEntry())
		} else if list[changed].Status == sale.EntryWaiting {
			list[changed].Status = closedStatuses[rng.IntN(len(closedStatuses))]
		}
		repeat := list[rng.IntN(len(list))]
		index.Apply([]lineindex.Entry{list[changed], repeat})

		asked := list[rng.IntN(len(list))]
		units := rng.Int64N(4)
		position, minWanted, first := list.scan(asked, units, limit)
		require.Equal(t, position, index.Position(asked.Number))
		require.Equal(t, minWanted, index.MinWanted(asked.SKU))
		require.Equal(t, first, index.FirstWaiting(asked.SKU, units, limit))
	}
	drawn, size := index.Drawn(100, 9999)
	require.EqualValues(t, list[100:len(tickets)], drawn)
	require.Equal(t, len(tickets), size)
}
