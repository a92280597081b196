package readcache

import (
	"context"

	"github.com/maypok86/otter/v2"
)

// A Store is an *otter.Cache. Use it as the type of a field: with otter's own type there, the compiler builds otter's
// generic code again in every package that imports yours, which takes seconds each time.
type Store[K comparable, V any] interface {
	GetIfPresent(key K) (V, bool)
	Get(ctx context.Context, key K, loader otter.Loader[K, V]) (V, error)
	BulkGet(ctx context.Context, keys []K, loader otter.BulkLoader[K, V]) (map[K]V, error)
	Set(key K, value V) (V, bool)
	Invalidate(key K) (V, bool)
	InvalidateAll()
}
