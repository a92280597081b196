package line_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/app/line"
	"seckill/app/sale"
)

func ticketsFrom(dice *rand.ChaCha8, count int) []sale.Ticket {
	tickets := make([]sale.Ticket, count)
	for i := range tickets {
		_, _ = dice.Read(tickets[i][:])
	}
	return tickets
}

func TestShuffleIsWhatTheManualSays(t *testing.T) {
	seed, tickets := sale.Seed{1, 2, 3}, ticketsFrom(rand.NewChaCha8([32]byte{}), 500)
	for i := range 50 {
		copy(tickets[i][:8], tickets[0][:8]) // so that the first eight bytes do not decide
	}
	var sorted [][]byte
	for i := range tickets {
		sorted = append(sorted, tickets[i][:])
	}
	slices.SortFunc(sorted, bytes.Compare)
	list := sha256.Sum256(bytes.Join(sorted, nil))
	key := func(ticket []byte) []byte { return new(sha256.Sum256(slices.Concat(seed[:], list[:], ticket)))[:] }
	slices.SortFunc(sorted, func(a, b []byte) int { return bytes.Compare(key(a), key(b)) })

	for rank, i := range line.Shuffle(seed, tickets) {
		require.Equal(t, sorted[rank], tickets[i][:])
	}
}

// The line is held to a plain list, over more entries than fit in a block.
func TestLineFollowsAList(t *testing.T) {
	source := rand.NewChaCha8([32]byte{1})
	dice := rand.New(source)
	var entrants []line.Entry
	tickets := ticketsFrom(source, 2500)
	number := int64(0)
	newEntry := func() line.Entry {
		number += 1 + dice.Int64N(2)
		return line.Entry{Number: number, SKU: fmt.Sprint(dice.IntN(2)), Quantity: 1 + dice.Int64N(3), Status: sale.EntryWaiting}
	}
	for _, ticket := range tickets {
		entrants = append(entrants, newEntry())
		entrants[len(entrants)-1].Ticket = ticket
	}
	l := line.New(sale.Seed{}, entrants)
	var list []line.Entry
	for _, i := range line.Shuffle(sale.Seed{}, tickets) {
		list = append(list, entrants[i])
	}

	for range 6000 {
		i := dice.IntN(len(list))
		if dice.IntN(4) == 0 {
			i, list = len(list), append(list, newEntry())
		} else if list[i].Status == sale.EntryWaiting {
			list[i].Status = []sale.EntryStatus{sale.EntryOrdered, sale.EntryLeft, sale.EntryBarred}[dice.IntN(3)]
		}
		l.Apply([]line.Entry{list[i], list[dice.IntN(len(list))]}) // the second is old news

		asked, units := list[dice.IntN(len(list))], dice.Int64N(4)
		var heads []int64
		var ahead, position, least int64
		for _, e := range list {
			if e.Status != sale.EntryWaiting || e.SKU != asked.SKU {
				continue
			}
			if ahead++; e.Number == asked.Number {
				position = ahead
			}
			if least == 0 || e.Quantity < least {
				least = e.Quantity
			}
			if e.Quantity <= units && len(heads) < 4 {
				heads = append(heads, e.Number)
			}
		}
		require.Equal(t, position, l.Position(asked.Number))
		require.Equal(t, least, l.LeastWanted(asked.SKU))
		require.Equal(t, heads, l.Heads(asked.SKU, units, 4))
	}
	drawn, size := l.Drawn(100, 9999)
	require.Equal(t, list[100:len(tickets)], drawn)
	require.Equal(t, len(tickets), size)
}
