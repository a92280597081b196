package stats

import (
	"context"
	"time"

	"seckill/app/platform"
	"seckill/app/platform/database"
)

const retention = 24 * time.Hour

// Prune deletes a batch of the rows that are over a day old, and returns how many. A sale's totals stay.
func (c *Counter) Prune(ctx context.Context) (int, error) {
	const statement = "DELETE FROM pulses WHERE second > ? AND second < ? ORDER BY second LIMIT ?"
	cutoff := c.env.Now().Add(-retention).Unix()
	deleted, err := database.Exec(ctx, c.db, statement, allTime, cutoff, platform.FullBatch)
	return int(deleted), err
}
