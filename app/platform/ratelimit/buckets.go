// Package ratelimit limits the rate of each of very many callers, in bounded memory.
package ratelimit

import (
	"hash/maphash"
	"sync"
	"time"
)

// maxBucketsPerGeneration bounds the memory at a few megabytes. In a larger crowd, a caller who stops calling gets
// a full bucket back a little early.
const maxBucketsPerGeneration = 1 << 17

// Buckets has a token bucket for each key, and is safe for concurrent use. A rate.Limiter for each key would give the
// garbage collector a million pointers to follow.
//
// A bucket is stored as the time at which it will be full again, and a full bucket need not be stored at all.
// A generation lasts as long as an empty bucket takes to fill. So a bucket that is only in the previous generation is
// full when the current one ends, and can be dropped.
type Buckets[Key comparable] struct {
	timePerToken, timeToFill time.Duration
	seed                     maphash.Seed
	// start is the zero of the times below. A time.Time has a pointer, and a time.Duration does not.
	start time.Time

	mu sync.Mutex
	// current and previous map the hash of a key to the time at which its bucket will be full.
	current, previous map[uint64]time.Duration
	nextRotation      time.Duration
}

// New returns buckets that are full at the start. Each holds burst tokens, and gains perSecond tokens a second.
func New[Key comparable](perSecond float64, burst int, start time.Time) *Buckets[Key] {
	timePerToken := time.Duration(float64(time.Second) / perSecond)
	return &Buckets[Key]{
		timePerToken: timePerToken,
		timeToFill:   timePerToken * time.Duration(burst),
		seed:         maphash.MakeSeed(),
		start:        start,
		current:      map[uint64]time.Duration{},
		previous:     map[uint64]time.Duration{},
	}
}

// Allow takes a token from the key's bucket, and reports whether there was one.
func (b *Buckets[Key]) Allow(key Key, at time.Time) bool {
	hash := maphash.Comparable(b.seed, key)
	now := at.Sub(b.start)

	b.mu.Lock()
	defer b.mu.Unlock()
	if now >= b.nextRotation || len(b.current) >= maxBucketsPerGeneration {
		b.rotate(now)
	}

	fullAt, found := b.current[hash]
	if !found {
		fullAt = b.previous[hash]
	}
	fullAt = max(fullAt, now)
	allowed := fullAt+b.timePerToken <= now+b.timeToFill
	if allowed {
		fullAt += b.timePerToken
	}
	b.current[hash] = fullAt
	return allowed
}

// rotate drops the previous generation, and reuses its map for the next one.
func (b *Buckets[Key]) rotate(now time.Duration) {
	clear(b.previous)
	b.current, b.previous = b.previous, b.current
	b.nextRotation = now + b.timeToFill
}
