package line

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/line/lineindex"
	"seckill/app/platform"
	"seckill/app/sale"
)

func TestOnlyTheLinesOfSettledSalesAreEvicted(t *testing.T) {
	const sales = 40
	cache := newIndexCache(platform.NewEnv(slog.Default()), nil)
	saleOf := func(id sale.ID, settled bool) *sale.Sale {
		return &sale.Sale{ID: id, Settled: settled, Line: sale.Line{Length: 1_000_000}}
	}
	for id := range sale.ID(sales) {
		cache.store(saleOf(id, false), &cachedIndex{Index: lineindex.New(sale.Seed{}, nil)})
	}
	for id := range sale.ID(sales / 2) {
		_, err := cache.current(t.Context(), saleOf(id, true))
		require.NoError(t, err)
	}
	cache.indexes.(interface{ CleanUp() }).CleanUp()

	settled := 0
	for id := range sale.ID(sales) {
		_, kept := cache.indexes.GetIfPresent(id)
		if id >= sales/2 {
			assert.True(t, kept, "sale %d is not settled", id)
		} else if kept {
			settled++
		}
	}
	assert.Positive(t, settled)
	assert.LessOrEqual(t, settled*1_000_000*bytesPerEntry, maxSettledBytes)
}
