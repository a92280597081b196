package drawcheck_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/line/drawcheck"
	"seckill/app/line/lineindex"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

// honestRecord has 20 entries, of which the first five were served.
func honestRecord() openapi.DrawRecord {
	s := &sale.Sale{Mode: sale.Draw, Line: sale.Line{Seed: sale.Seed{7}, Drawn: true}}
	tickets := make([]sale.Ticket, 20)
	for i := range tickets {
		tickets[i][0] = byte(i)
	}
	record := openapi.DrawRecord{Draw: *convert.Draw(s), Size: len(tickets)}
	for rank, i := range lineindex.Shuffle(s.Line.Seed, tickets) {
		record.Data = append(record.Data, openapi.DrawEntry{
			Rank: rank + 1, Ticket: tickets[i].String(), SKU: "42", Quantity: 1, Status: sale.EntryWaiting,
		})
		if rank < 5 {
			record.Data[rank].Status = sale.EntryOrdered
		}
	}
	return record
}

// inPages serves a record eight entries at a time.
func inPages(record *openapi.DrawRecord, afterPage func()) drawcheck.Reader {
	return func(afterRank, limit int) (openapi.DrawRecord, error) {
		defer afterPage()
		page := *record
		end := min(afterRank+min(limit, 8), len(record.Data))
		page.Data = slices.Clone(record.Data[afterRank:end])
		page.HasMore = end < len(record.Data)
		return page, nil
	}
}

func TestEachWayOfCheatingIsFound(t *testing.T) {
	for _, c := range []struct {
		problem string
		cheat   func(*openapi.DrawRecord)
	}{
		{"", func(*openapi.DrawRecord) {}},
		{"", func(r *openapi.DrawRecord) { r.Data[0].Status, r.Data[0].Quantity = sale.EntryWaiting, 2 }},
		{"committed to", func(r *openapi.DrawRecord) { r.Draw.Seed = strings.Repeat("00", 32) }},
		{"32 bytes", func(r *openapi.DrawRecord) { r.Draw.Seed = "seed" }},
		{"rank 1 belongs", func(r *openapi.DrawRecord) {
			r.Data[0].Ticket, r.Data[9].Ticket = r.Data[9].Ticket, r.Data[0].Ticket
		}},
		{"belongs", func(r *openapi.DrawRecord) { r.Data, r.Size = r.Data[:19], 19 }},
		{"lists 20", func(r *openapi.DrawRecord) { r.Size++ }},
		{"repeats", func(r *openapi.DrawRecord) { r.Data[1].Ticket = r.Data[0].Ticket }},
		{"rank 7 still waits", func(r *openapi.DrawRecord) { r.Data[7].Status = sale.EntryOrdered }},
	} {
		record := honestRecord()
		c.cheat(&record)
		result, err := drawcheck.Verify(inPages(&record, func() {}))
		require.NoError(t, err)
		assert.Equal(t, c.problem == "", len(result.Problems) == 0, result.Problems)
		assert.Contains(t, strings.Join(result.Problems, "\n"), c.problem)
	}
}

func TestALineThatMovesWhileItIsReadIsNoProblem(t *testing.T) {
	record := honestRecord()
	result, err := drawcheck.Verify(inPages(&record, func() {
		for i := range 10 {
			record.Data[i].Status = sale.EntryOrdered
		}
	}))
	require.NoError(t, err)
	assert.Empty(t, result.Problems)
	assert.Equal(t, 10, result.Served)
}

func TestBarredAndLeftEntriesAheadOfAServedOneAreCounted(t *testing.T) {
	record := honestRecord()
	record.Data[0].Status = "barred"
	record.Data[1].Status = "barred"
	record.Data[2].Status = "left"
	record.Data[9].Status = "barred" // Nobody behind this entry was served, so it does not count.
	result, err := drawcheck.Verify(inPages(&record, func() {}))
	require.NoError(t, err)
	assert.Equal(t, []int{2, 2, 1}, []int{result.Served, result.Barred, result.Left})
}
