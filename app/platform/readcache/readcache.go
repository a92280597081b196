// Package readcache lets many concurrent readers share one load from a store. A value that it returns is always
// less than a second old.
package readcache

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/maypok86/otter/v2"

	"seckill/app/platform/clock"
)

const (
	// A value is fresh for a random time from minFresh to maxFresh, so that values that were loaded together
	// are not reloaded together. The first read after that starts a reload in the background.
	minFresh, maxFresh = 400 * time.Millisecond, 600 * time.Millisecond
	// maxAge is how long readers get the old value while it is being reloaded.
	maxAge = 900 * time.Millisecond

	loadTimeout = time.Second

	// entryBytes is added to each value's size, so that keys without a value also count against the limit.
	entryBytes = 512
)

// Config is what a cache needs from its process.
type Config struct {
	Clock  clock.Clock
	Random rand.Source
	// Guard runs each load and recovers from its panic, since a reload has a goroutine of its own.
	Guard func(load func() error) error
}

// A Load reads the values of some keys, and leaves out those that do not exist.
type Load[K comparable, V any] func(ctx context.Context, keys []K) (map[K]*V, error)

// Each builds a Load from a function that reads one key.
func Each[K comparable, V any](read func(context.Context, K) (V, error)) Load[K, V] {
	return func(ctx context.Context, keys []K) (map[K]*V, error) {
		values := make(map[K]*V, len(keys))
		for _, key := range keys {
			value, err := read(ctx, key)
			if err != nil {
				return nil, err
			}
			values[key] = &value
		}
		return values, nil
	}
}

// A Cache returns shared values, which callers must not change. A nil value means that the key does not exist,
// and that fact is cached too.
type Cache[K comparable, V any] struct {
	entries Store[K, entry[V]]
	loadOne otter.LoaderFunc[K, entry[V]]
	loadAll otter.BulkLoaderFunc[K, entry[V]]
}

type entry[V any] struct {
	value *V
	// loadedAt is when the load began. The value's age counts from then, because it may lack any later edit.
	loadedAt time.Time
}

// New returns a cache of at most size entries.
func New[K comparable, V any](size int, config Config, load Load[K, V]) *Cache[K, V] {
	return newCache(&otter.Options[K, entry[V]]{MaximumSize: size}, config, load)
}

// NewSized is New for values whose sizes differ widely. The cache holds at most maxBytes of them.
func NewSized[K comparable, V any](
	maxBytes uint64, sizeOf func(*V) int, config Config, load Load[K, V],
) *Cache[K, V] {
	weigh := func(_ K, e entry[V]) uint32 {
		if e.value == nil {
			return entryBytes
		}
		return uint32(entryBytes + sizeOf(e.value))
	}
	return newCache(&otter.Options[K, entry[V]]{MaximumWeight: maxBytes, Weigher: weigh}, config, load)
}

func newCache[K comparable, V any](
	options *otter.Options[K, entry[V]], config Config, load Load[K, V],
) *Cache[K, V] {
	jitter := rand.New(config.Random)
	options.Clock = clock.ForOtter(config.Clock)
	options.Logger = &otter.NoopLogger{} // Callers see the error once the old value has expired.
	options.RefreshCalculator = otter.RefreshWritingFunc(func(e otter.Entry[K, entry[V]]) time.Duration {
		freshFor := minFresh + time.Duration(jitter.Int64N(int64(maxFresh-minFresh)))
		return max(time.Millisecond, freshFor-config.Clock.Since(e.Value.loadedAt))
	})
	options.ExpiryCalculator = otter.ExpiryWritingFunc(func(e otter.Entry[K, entry[V]]) time.Duration {
		return max(time.Millisecond, maxAge-config.Clock.Since(e.Value.loadedAt))
	})
	loadAll := bulkLoader(config, load)
	loadOne := func(ctx context.Context, key K) (entry[V], error) {
		entries, err := loadAll(ctx, []K{key})
		return entries[key], err
	}
	return &Cache[K, V]{entries: otter.Must(options), loadOne: loadOne, loadAll: loadAll}
}

// bulkLoader returns an entry for every key, so that otter also caches the keys that do not exist.
func bulkLoader[K comparable, V any](config Config, load Load[K, V]) otter.BulkLoaderFunc[K, entry[V]] {
	return func(ctx context.Context, keys []K) (map[K]entry[V], error) {
		ctx, cancel := config.Clock.WithTimeout(ctx, loadTimeout)
		defer cancel()
		loadedAt := config.Clock.Now()
		var values map[K]*V
		err := config.Guard(func() (err error) {
			values, err = load(ctx, keys)
			return err
		})
		if err != nil {
			return nil, err
		}
		entries := make(map[K]entry[V], len(keys))
		for _, key := range keys {
			entries[key] = entry[V]{value: values[key], loadedAt: loadedAt}
		}
		return entries, nil
	}
}

// Get returns a key's value.
func (c *Cache[K, V]) Get(ctx context.Context, key K) (*V, error) {
	found, err := c.entries.Get(ctx, key, c.loadOne)
	return found.value, err
}

// GetAll returns the values of the keys, in their order. The keys that are not cached share one load.
func (c *Cache[K, V]) GetAll(ctx context.Context, keys []K) ([]*V, error) {
	found, err := c.entries.BulkGet(ctx, keys, c.loadAll)
	values := make([]*V, len(keys))
	for i, key := range keys {
		values[i] = found[key].value
	}
	return values, err
}

// Forget drops a key's value, so that the process that made an edit shows that edit at once.
func (c *Cache[K, V]) Forget(key K) { c.entries.Invalidate(key) }

// ForgetAll is Forget for every key.
func (c *Cache[K, V]) ForgetAll() { c.entries.InvalidateAll() }
