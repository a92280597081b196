package api

import (
	"hash/maphash"
	"sync"
	"time"
)

// maxBucketsPerGeneration bounds the memory at a few megabytes. In a crowd that outruns it,
// a shopper who falls silent gets a full bucket back a little early.
const maxBucketsPerGeneration = 1 << 17

// buckets is a token bucket for each key. A bucket is stored as the time at which it will be
// full again, and a full one need not be stored, so dropping the older of two generations forgets nothing.
// A rate.Limiter each would give the garbage collector a million pointers to follow.
type buckets[Key comparable] struct {
	perToken, capacity time.Duration
	seed               maphash.Seed
	epoch              time.Time

	mu           sync.Mutex
	young, old   map[uint64]time.Duration
	nextRotation time.Duration
}

func newBuckets[Key comparable](perSecond float64, burst int) *buckets[Key] {
	perToken := time.Duration(float64(time.Second) / perSecond)
	return &buckets[Key]{
		perToken: perToken, capacity: perToken * time.Duration(burst), seed: maphash.MakeSeed(), epoch: time.Now(),
		young: map[uint64]time.Duration{}, old: map[uint64]time.Duration{},
	}
}

// allow takes a token from a bucket, if there is one.
func (b *buckets[Key]) allow(whose Key, at time.Time) bool {
	key, now := maphash.Comparable(b.seed, whose), at.Sub(b.epoch)
	b.mu.Lock()
	defer b.mu.Unlock()
	if now >= b.nextRotation || len(b.young) >= maxBucketsPerGeneration {
		clear(b.old)
		b.young, b.old, b.nextRotation = b.old, b.young, now+b.capacity
	}

	fullAt, seen := b.young[key]
	if !seen {
		fullAt = b.old[key]
	}
	fullAt = max(fullAt, now)
	allowed := fullAt+b.perToken <= now+b.capacity
	if allowed {
		fullAt += b.perToken
	}
	b.young[key] = fullAt
	return allowed
}
