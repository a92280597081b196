package catalog

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/semaphore"
)

// upTo returns the numbers from 1 to last.
func upTo(last int) []int {
	var numbers []int
	for i := range last {
		numbers = append(numbers, i+1)
	}
	return numbers
}

func TestAPageIsReadInStepsUntilItsLimitItsListOrItsMemoryEnds(t *testing.T) {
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
		"very large entries": {
			length: 300, limit: 250, entryBytes: fullPageBytes / 150, wantEntries: 200, wantReads: 2, wantMore: true,
		},
	} {
		reads := 0
		read := func(last *int, limit int) ([]int, error) {
			reads++
			rest := upTo(test.length)
			if last != nil {
				rest = rest[*last:]
			}
			return rest[:min(limit, len(rest))], nil
		}
		sizeOf := func(*int) int { return test.entryBytes }

		page, err := readPage(t.Context(), semaphore.NewWeighted(1), test.limit, sizeOf, read)

		require.NoError(t, err, name)
		assert.Equal(t, upTo(test.wantEntries), page.Entries, name)
		assert.Equal(t, test.wantMore, page.HasMore, name)
		assert.Equal(t, test.wantReads, reads, name)
	}
}

func TestOnlyALongPageWaitsForItsTurn(t *testing.T) {
	noTurns := semaphore.NewWeighted(0)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	sizeOf := func(*int) int { return 1 }
	read := func(*int, int) ([]int, error) { return nil, nil }

	_, err := readPage(ctx, noTurns, pageStep, sizeOf, read)
	assert.NoError(t, err)
	_, err = readPage(ctx, noTurns, pageStep+1, sizeOf, read)
	assert.ErrorIs(t, err, context.Canceled)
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

	small, err := PageByID(t.Context(), upTo(250), func(value *int) int { return *value }, readEven)
	require.NoError(t, err)
	assert.Equal(t, []*int{nil, new(250)}, small.Entries[248:])
	assert.False(t, small.HasMore)

	large, err := PageByID(t.Context(), upTo(250), func(*int) int { return fullPageBytes }, readEven)
	require.NoError(t, err)
	assert.Len(t, large.Entries, pageStep)
	assert.True(t, large.HasMore)
}
