package line

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/semaphore"

	"seckill/app/line/lineindex"
	"seckill/app/platform"
	"seckill/app/platform/batch"
	"seckill/app/platform/clock"
	"seckill/app/platform/readcache"
	"seckill/app/sale"
)

const (
	keepIndexFor = 10 * time.Minute
	// maxReaderLoads bounds the loading that readers can cause, since it uses the connections for orders.
	maxReaderLoads = 2

	// maxSettledBytes bounds the indexes of sales that are over. Anyone can have one loaded, by reading its draw.
	maxSettledBytes = 128 << 20
	bytesPerEntry   = 40
	bytesPerIndex   = 4 << 10
)

// An indexFunc returns a sale's line, at least as new as the given sale.
type indexFunc func(context.Context, *sale.Sale) (*lineindex.Index, error)

// An indexCache has this process's index of each line in use. An index only ever follows the ledger, so it never
// needs repair.
type indexCache struct {
	ledger  Ledger
	indexes readcache.Store[sale.ID, *cachedIndex]
	loads   *batch.Group[sale.ID, *sale.Sale, *lineindex.Index]
}

type cachedIndex struct {
	*lineindex.Index
	// updating is held while changes are applied, so that they go in order.
	updating sync.Mutex
	version  atomic.Int64
	weight   atomic.Uint32
}

func newIndexCache(env platform.Env, from Ledger) *indexCache {
	c := &indexCache{ledger: from}
	c.indexes = otter.Must(&otter.Options[sale.ID, *cachedIndex]{
		MaximumWeight:    maxSettledBytes,
		Weigher:          func(_ sale.ID, cached *cachedIndex) uint32 { return cached.weight.Load() },
		ExpiryCalculator: otter.ExpiryAccessing[sale.ID, *cachedIndex](keepIndexFor),
		Clock:            clock.ForOtter(env.Clock),
	})
	c.loads = batch.New(env.Batching("follow_line", platform.MaxWaiting, platform.LongTimeout), c.load)
	return c
}

// weightOf is zero until a sale is settled. The cache never evicts such an index, which the sale's offers need.
// The longest line weighs only half of the cache, or it would be loaded again for each page of its draw.
func weightOf(s *sale.Sale) uint32 {
	if !s.Settled {
		return 0
	}
	return uint32(min(bytesPerIndex+s.Line.Length*bytesPerEntry, maxSettledBytes/2))
}

// current is the indexFunc for offers and joins.
func (c *indexCache) current(ctx context.Context, of *sale.Sale) (*lineindex.Index, error) {
	if index := c.ifCurrent(of); index != nil {
		return index, nil
	}
	return c.loads.Do(ctx, of.ID, of)
}

// limitedForReaders returns an indexFunc that loads only a few sales' changes at a time.
func (c *indexCache) limitedForReaders(env platform.Env) indexFunc {
	turns := semaphore.NewWeighted(maxReaderLoads)
	loadInTurn := func(ctx context.Context, id sale.ID, asked []*sale.Sale) ([]*lineindex.Index, error) {
		if err := turns.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer turns.Release(1)
		index, err := c.loads.Do(ctx, id, withNewestLine(asked))
		return slices.Repeat([]*lineindex.Index{index}, len(asked)), err
	}
	loads := batch.New(env.Batching("read_line", platform.MaxWaiting, platform.LongTimeout), loadInTurn)
	return func(ctx context.Context, of *sale.Sale) (*lineindex.Index, error) {
		if index := c.ifCurrent(of); index != nil {
			return index, nil
		}
		return loads.Do(ctx, of.ID, of)
	}
}

// ifCurrent returns the cached index if it is up to date, and nil otherwise. Asking keeps an index from expiring.
func (c *indexCache) ifCurrent(of *sale.Sale) *lineindex.Index {
	cached, ok := c.indexes.GetIfPresent(of.ID)
	if !ok || cached.version.Load() < of.Line.Version {
		return nil
	}
	if cached.weight.Load() != weightOf(of) {
		c.store(of, cached)
	}
	return cached.Index
}

func withNewestLine(sales []*sale.Sale) *sale.Sale {
	return slices.MaxFunc(sales, func(a, b *sale.Sale) int { return cmp.Compare(a.Line.Version, b.Line.Version) })
}

// load reads the changes that an index lacks. For a new index, it first reads the entries of the draw.
func (c *indexCache) load(ctx context.Context, id sale.ID, asked []*sale.Sale) ([]*lineindex.Index, error) {
	newest := withNewestLine(asked)
	cached, ok := c.indexes.GetIfPresent(id)
	if !ok {
		drawn, err := c.ledger.DrawEntries(ctx, newest)
		if err != nil {
			return nil, err
		}
		cached = &cachedIndex{Index: lineindex.New(newest.Line.Seed, drawn)}
		cached.version.Store(newest.Line.DrawVersion)
	}

	cached.updating.Lock()
	defer cached.updating.Unlock()
	if version := cached.version.Load(); version < newest.Line.Version {
		if err := c.ledger.ScanLineChanges(ctx, id, version, cached.Apply); err != nil {
			return nil, err
		}
		cached.version.Store(newest.Line.Version)
	}
	c.store(newest, cached)
	return slices.Repeat([]*lineindex.Index{cached.Index}, len(asked)), nil
}

func (c *indexCache) store(of *sale.Sale, cached *cachedIndex) {
	cached.weight.Store(weightOf(of))
	c.indexes.Set(of.ID, cached)
}

// addEntries saves a query for entries that this process has just added. It applies them only if they are the very
// next change of the index.
func (c *indexCache) addEntries(id sale.ID, added []*sale.Entry) {
	cached, ok := c.indexes.GetIfPresent(id)
	if !ok || len(added) == 0 || !cached.updating.TryLock() {
		return
	}
	defer cached.updating.Unlock()
	version := added[0].Version
	if cached.version.Load() != version-1 {
		return
	}
	changes := make([]lineindex.Entry, len(added))
	for i, e := range added {
		changes[i] = lineindex.Entry{Number: e.Number, SKU: e.SKU, Quantity: e.Quantity, Status: e.Status}
	}
	cached.Apply(changes)
	cached.version.Store(version)
}
