package readcache_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/platform/clock"
	"seckill/app/platform/random"
	"seckill/app/platform/readcache"
)

// A manualClock moves only when the test advances it.
type manualClock struct {
	clock.Clock
	elapsed atomic.Int64
}

func (c *manualClock) Now() time.Time { return time.Unix(1e9, c.elapsed.Load()) }

func (c *manualClock) Since(earlier time.Time) time.Duration { return c.Now().Sub(earlier) }

func (c *manualClock) advance(by time.Duration) { c.elapsed.Add(int64(by)) }

func newConfig() (readcache.Config, *manualClock) {
	manual := &manualClock{Clock: clock.System}
	guard := func(load func() error) error { return load() }
	return readcache.Config{Clock: manual, Random: random.Seeded(1), Guard: guard}, manual
}

func get(t *testing.T, cache *readcache.Cache[string, int64]) int64 {
	t.Helper()
	value, err := cache.Get(t.Context(), "key")
	require.NoError(t, err)
	return *value
}

func TestConcurrentReadersShareOneLoad(t *testing.T) {
	config, _ := newConfig()
	var loads atomic.Int64
	cache := readcache.New(10, config, readcache.Each(func(context.Context, string) (int, error) {
		loads.Add(1)
		return 7, nil
	}))
	var readers sync.WaitGroup
	for range 200 {
		readers.Go(func() {
			value, err := cache.Get(t.Context(), "key")
			assert.NoError(t, err)
			assert.Equal(t, new(7), value)
		})
	}
	readers.Wait()
	// A reader that misses just before the first load ends can start another.
	assert.Less(t, loads.Load(), int64(10))
}

func TestGetAllLoadsOnlyUncachedKeysAndCachesTheMissingOnes(t *testing.T) {
	config, _ := newConfig()
	var loaded [][]string
	cache := readcache.New(10, config, func(_ context.Context, keys []string) (map[string]*int, error) {
		loaded = append(loaded, keys)
		return map[string]*int{"a": new(1), "b": new(2)}, nil
	})
	_, err := cache.Get(t.Context(), "a")
	require.NoError(t, err)
	for range 2 {
		values, err := cache.GetAll(t.Context(), []string{"b", "missing", "a"})
		require.NoError(t, err)
		assert.Equal(t, []*int{new(2), nil, new(1)}, values)
	}
	require.Len(t, loaded, 2)
	assert.ElementsMatch(t, []string{"b", "missing"}, loaded[1])
}

func TestTheOldValueIsServedDuringAReloadButNeverForASecond(t *testing.T) {
	config, manual := newConfig()
	var loads atomic.Int64
	errDown := errors.New("the store is down")
	failReload := make(chan struct{})
	cache := readcache.New(10, config, readcache.Each(func(context.Context, string) (int64, error) {
		if loads.Add(1) == 1 {
			return 1, nil
		}
		<-failReload
		return 0, errDown
	}))
	require.EqualValues(t, 1, get(t, cache))

	manual.advance(601 * time.Millisecond)
	require.EqualValues(t, 1, get(t, cache))
	require.Eventually(t, func() bool { return loads.Load() == 2 }, 10*time.Second, time.Millisecond)
	require.EqualValues(t, 1, get(t, cache))

	close(failReload)
	manual.advance(300 * time.Millisecond)
	_, err := cache.Get(t.Context(), "key")
	assert.ErrorIs(t, err, errDown)
}

func TestAValuesAgeCountsFromTheStartOfItsLoad(t *testing.T) {
	config, manual := newConfig()
	var loads atomic.Int64
	cache := readcache.New(10, config, readcache.Each(func(context.Context, string) (int64, error) {
		manual.advance(800 * time.Millisecond)
		return loads.Add(1), nil
	}))
	require.EqualValues(t, 1, get(t, cache))
	manual.advance(101 * time.Millisecond)
	assert.EqualValues(t, 2, get(t, cache))
}

func TestForgettingAKeyMakesTheNextReadLoadIt(t *testing.T) {
	config, _ := newConfig()
	var loads atomic.Int64
	cache := readcache.New(10, config, readcache.Each(func(context.Context, string) (int64, error) {
		return loads.Add(1), nil
	}))
	require.EqualValues(t, 1, get(t, cache))
	cache.Forget("another key")
	assert.EqualValues(t, 1, get(t, cache))
	cache.Forget("key")
	assert.EqualValues(t, 2, get(t, cache))
	cache.ForgetAll()
	assert.EqualValues(t, 3, get(t, cache))
}

func TestASizedCacheDropsWhatItCannotHold(t *testing.T) {
	const keys, valueBytes, capacity = 1000, 1 << 20, 10
	config, _ := newConfig()
	var loads atomic.Int64
	load := readcache.Each(func(_ context.Context, key int) (int, error) {
		loads.Add(1)
		return key, nil
	})
	cache := readcache.NewSized(capacity*valueBytes, func(*int) int { return valueBytes }, config, load)
	for i := range 2 * keys {
		value, err := cache.Get(t.Context(), i%keys)
		require.NoError(t, err)
		require.Equal(t, i%keys, *value)
	}
	assert.Greater(t, loads.Load(), int64(keys*3/2), "most keys were loaded twice")
}
