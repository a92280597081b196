// Package stats counts what happens in each sale, second by second, and sums the counts of all processes in MySQL.
// The counts are only shown and decide nothing, so those that cannot be written are dropped.
package stats

import (
	"sync"

	"seckill/app/platform"
	"seckill/app/platform/database"
	"seckill/app/sale"
)

const (
	// maxKeys bounds the memory that callers can use up by naming sales that do not exist.
	maxKeys = 50_000
	// allTime is the second under which a sale's totals are stored.
	allTime = 0
)

// The kinds of thing that are counted, besides the code of each refusal. The first three, like the
// refusals, are outcomes of attempts.
const (
	Accepted = "accepted"
	Repeated = "repeated"
	Joined   = "joined"
	Offered  = "offered"
	Paid     = "paid"
)

// A Counter is safe for concurrent use.
type Counter struct {
	env platform.Env
	db  *database.DB

	mu        sync.Mutex
	unwritten map[countKey]int64
}

// A countKey is the primary key of a row in the table pulses, which stores the counts.
type countKey struct {
	sale   sale.ID
	second int64
	kind   string
}

// New returns a counter that writes nothing until Start is called.
func New(env platform.Env, db *database.DB) *Counter {
	return &Counter{env: env, db: db, unwritten: map[countKey]int64{}}
}

// Count notes that something has just happened in a sale.
func (c *Counter) Count(id sale.ID, kind string) {
	key := countKey{sale: id, second: c.env.Now().Unix(), kind: kind}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.unwritten) < maxKeys || c.unwritten[key] > 0 {
		c.unwritten[key]++
	}
}

func (c *Counter) takeUnwritten() map[countKey]int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	counts := c.unwritten
	c.unwritten = make(map[countKey]int64, len(counts))
	return counts
}
