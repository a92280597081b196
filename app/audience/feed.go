package audience

import (
	"context"
	"math"

	"seckill/app/sale"
)

// A FeedEntry is a sale in a shopper's feed. An entry that arrives later has a higher number.
type FeedEntry struct {
	Number int64
	SaleID sale.ID `db:"sale_id"`
}

// Feed reads a page of a shopper's feed, newest first. Below is the last number of the previous page,
// or zero for the first page.
func (a *Audience) Feed(ctx context.Context, shopper sale.Shopper, below int64, limit int) ([]FeedEntry, error) {
	if below == 0 {
		below = math.MaxInt64
	}
	// Visibility follows this process's clock and not MySQL's, so that the catalogue agrees with the feed.
	const query = `SELECT f.push_id AS number, p.sale_id
		FROM feeds f STRAIGHT_JOIN pushes p ON p.id = f.push_id STRAIGHT_JOIN sales s ON s.id = p.sale_id
		WHERE f.shopper = ? AND f.push_id < ? AND NOT s.deleted AND s.visible_at <= ?
		ORDER BY f.push_id DESC LIMIT ?`
	var entries []FeedEntry
	err := a.db.SelectContext(ctx, &entries, query, shopper.Key(), below, a.env.Now(), limit)
	return entries, err
}
