package catalog_test

import (
	"cmp"
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/catalog"
	"seckill/app/dev/testapp"
	"seckill/app/ledger"
	"seckill/app/sale"
)

// upTo returns the numbers from 1 to last.
func upTo(last int) []int {
	var numbers []int
	for i := range last {
		numbers = append(numbers, i+1)
	}
	return numbers
}

// A longList stands in for a ledger with more sales than a test should store. Their ids run from length down to 1.
type longList struct {
	catalog.Ledger
	length      int
	description string
	reads       int
}

func (l *longList) Sales(_ context.Context, query ledger.SaleQuery) ([]ledger.StoredSale, error) {
	l.reads++
	after := cmp.Or(query.After, sale.ID(l.length+1))
	var sales []ledger.StoredSale
	for id := after - 1; id > 0 && len(sales) < query.Limit; id-- {
		settled := sale.Sale{ID: id, Settled: true, Display: sale.Display{Description: l.description}}
		sales = append(sales, ledger.StoredSale{Sale: settled})
	}
	return sales, nil
}

func TestAPageIsReadInStepsUntilItsLimitItsListOrItsMemoryEnds(t *testing.T) {
	app := testapp.New(t)
	for name, test := range map[string]struct {
		length, limit, entryBytes int
		wantEntries, wantReads    int
		wantMore                  bool
	}{
		"an empty list":    {length: 0, limit: 10, wantEntries: 0, wantReads: 1},
		"exactly one step": {length: 100, limit: 100, wantEntries: 100, wantReads: 1},
		"one entry more":   {length: 101, limit: 100, wantEntries: 100, wantReads: 1, wantMore: true},
		"several steps":    {length: 300, limit: 250, wantEntries: 250, wantReads: 3, wantMore: true},
		"a list that ends": {length: 150, limit: 250, wantEntries: 150, wantReads: 2},
		"large entries": {
			length: 300, limit: 250, entryBytes: 14_000, wantEntries: 200, wantReads: 2, wantMore: true,
		},
	} {
		list := &longList{length: test.length, description: strings.Repeat("x", test.entryBytes)}

		page, err := catalog.NewReader(app.Env, list, app.Gate).Sales(t.Context(), ledger.SaleQuery{Limit: test.limit})

		require.NoError(t, err, name)
		assert.Len(t, page.Entries, test.wantEntries, name)
		for i, entry := range page.Entries {
			require.EqualValues(t, test.length-i, entry.ID, name)
		}
		assert.Equal(t, test.wantMore, page.HasMore, name)
		assert.Equal(t, test.wantReads, list.reads, name)
	}
}

func TestAPageByIDKeepsItsGapsAndIsCutShortWhenFull(t *testing.T) {
	readEven := func(_ context.Context, ids []int) ([]*int, error) {
		values := make([]*int, len(ids))
		for i, id := range ids {
			if id%2 == 0 {
				values[i] = &id
			}
		}
		return values, nil
	}

	small, err := catalog.PageByID(t.Context(), upTo(250), func(value *int) int { return *value }, readEven)
	require.NoError(t, err)
	assert.Equal(t, []*int{nil, new(250)}, small.Entries[248:])
	assert.False(t, small.HasMore)

	large, err := catalog.PageByID(t.Context(), upTo(250), func(*int) int { return 1 << 20 }, readEven)
	require.NoError(t, err)
	assert.Len(t, large.Entries, 100)
	assert.True(t, large.HasMore)
}
