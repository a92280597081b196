package stats

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"seckill/app/platform"
	"seckill/app/platform/database"
	"seckill/app/sale"
)

const flushTimeout = 2 * time.Second

// Start writes the counts at the start of each second. Stop writes the remaining counts, and waits for that.
func (c *Counter) Start() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		c.flushEachSecond(ctx)
	}()
	return func() {
		cancel()
		<-stopped
	}
}

func (c *Counter) flushEachSecond(ctx context.Context) {
	for {
		now := c.env.Now()
		nextSecond := now.Truncate(time.Second).Add(time.Second)
		stopping := c.env.Sleep(ctx, nextSecond.Sub(now)) != nil
		_ = c.env.Metrics.Recover("stats", c.flush) // Counts that cannot be written are dropped.
		if stopping {
			return
		}
	}
}

func (c *Counter) flush() error {
	counts := c.takeUnwritten()
	for key, count := range maps.Clone(counts) {
		key.second = allTime
		counts[key] += count
	}
	// Rows are written in the order of the primary key, so that two processes cannot deadlock.
	keys := slices.SortedFunc(maps.Keys(counts), compareKeys)
	ctx, cancel := c.env.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	for chunk := range slices.Chunk(keys, platform.FullBatch) {
		if err := c.write(ctx, chunk, counts); err != nil {
			return err
		}
	}
	return nil
}

func compareKeys(a, b countKey) int {
	return cmp.Or(cmp.Compare(a.sale, b.sale), cmp.Compare(a.second, b.second), cmp.Compare(a.kind, b.kind))
}

// write adds the counts of some sorted keys to their rows. It skips sales that do not exist.
func (c *Counter) write(ctx context.Context, keys []countKey, counts map[countKey]int64) error {
	existing, err := c.existingSales(ctx, keys)
	if err != nil || len(existing) == 0 {
		return err
	}
	const columns = 4
	var args []any
	for _, key := range keys {
		if _, exists := slices.BinarySearch(existing, key.sale); exists {
			args = append(args, key.sale, key.second, key.kind, counts[key])
		}
	}
	statement := "INSERT INTO pulses (sale_id, second, kind, total) VALUES " +
		database.Tuples(len(args)/columns, columns) + " ON DUPLICATE KEY UPDATE total = total + VALUES(total)"
	_, err = c.db.ExecContext(ctx, statement, args...)
	return err
}

// existingSales returns, in order, the sales of some sorted keys that exist.
func (c *Counter) existingSales(ctx context.Context, keys []countKey) ([]sale.ID, error) {
	ids := make([]sale.ID, len(keys))
	for i, key := range keys {
		ids[i] = key.sale
	}
	list, args := database.In(nil, slices.Compact(ids))
	return database.Select[sale.ID](ctx, c.db, "SELECT id FROM sales WHERE id IN "+list+" ORDER BY id", args...)
}
