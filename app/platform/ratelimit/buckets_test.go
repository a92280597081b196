package ratelimit

import (
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"
)

var start = time.Date(2020, time.March, 1, 10, 0, 0, 0, time.UTC)

func TestBucketsAgreeWithALimiterForEachKey(t *testing.T) {
	// Steps of 1/64 s keep the limiters' floating point exact.
	const tick = time.Second / 64
	random := rand.New(rand.NewPCG(1, 2))
	buckets := New[int](4, 8, start)
	limiters := []*rate.Limiter{rate.NewLimiter(4, 8), rate.NewLimiter(4, 8), rate.NewLimiter(4, 8)}

	now := start
	counts := map[bool]int{}
	for step := range 20_000 {
		ticks := random.IntN(3)
		if random.IntN(100) == 0 {
			ticks += random.IntN(400) // A long pause lets whole generations pass.
		}
		now = now.Add(time.Duration(ticks) * tick)
		key := random.IntN(len(limiters))

		allowed := buckets.Allow(key, now)
		require.Equal(t, limiters[key].AllowN(now, 1), allowed, "step %d", step)
		counts[allowed]++
	}
	assert.Greater(t, counts[true], 1000)
	assert.Greater(t, counts[false], 1000)
}

func TestACrowdTakesBoundedMemoryAndDoesNotRefillABusyKey(t *testing.T) {
	buckets := New[string](5, 10, start)
	allowed := 0
	for i := range 1_000_000 {
		buckets.Allow(strconv.Itoa(i), start)
		if i%10_000 == 0 && buckets.Allow("script", start) {
			allowed++
		}
	}
	assert.Equal(t, 10, allowed)
	assert.LessOrEqual(t, len(buckets.current)+len(buckets.previous), 2*maxBucketsPerGeneration)
}

// limiterPerKey is the usual design, which Buckets replaces. It never forgets a key.
type limiterPerKey struct {
	mu       sync.Mutex
	limiters map[string]*rate.Limiter
}

func (l *limiterPerKey) Allow(key string, at time.Time) bool {
	l.mu.Lock()
	limiter := l.limiters[key]
	if limiter == nil {
		limiter = rate.NewLimiter(5, 10)
		l.limiters[key] = limiter
	}
	l.mu.Unlock()
	return limiter.AllowN(at, 1)
}

// BenchmarkCrowd has a million callers arrive in ten seconds. It also reports the memory that they leave behind.
func BenchmarkCrowd(b *testing.B) {
	keys := make([]string, 1_000_000)
	for i := range keys {
		keys[i] = "shopper-" + strconv.Itoa(i)
	}
	run := func(b *testing.B, allow func(string, time.Time) bool) {
		before := liveHeap()
		b.ReportAllocs()
		for i := 0; b.Loop(); i++ {
			allow(keys[i%len(keys)], start.Add(time.Duration(i)*10*time.Microsecond))
		}
		b.ReportMetric((liveHeap()-before)/(1<<20), "live-MiB")
		runtime.KeepAlive(allow)
	}
	b.Run("buckets", func(b *testing.B) {
		run(b, New[string](5, 10, start).Allow)
	})
	b.Run("rate.Limiter for each key", func(b *testing.B) {
		limiters := &limiterPerKey{limiters: map[string]*rate.Limiter{}}
		run(b, limiters.Allow)
	})
	runtime.KeepAlive(keys)
}

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
