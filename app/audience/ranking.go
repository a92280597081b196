package audience

import (
	"context"

	"seckill/app/sale"
)

const maxRanked = 100

// A Wanted is an upcoming sale in the ranking.
type Wanted struct {
	SaleID sale.ID `db:"id"`
	Likes  int64
	// Followers counts the followers of the sale's shop.
	Followers int64
}

// MostWanted ranks the visible sales that have likes and have not started. The result is up to a
// second old, and callers share it, so they must not change it.
func (a *Audience) MostWanted(ctx context.Context) (*[]Wanted, error) {
	return a.ranking.Get(ctx, struct{}{})
}

func (a *Audience) readRanking(ctx context.Context, _ struct{}) ([]Wanted, error) {
	const query = `SELECT s.id, l.total AS likes, COALESCE(f.total, 0) AS followers
		FROM sales s STRAIGHT_JOIN mark_counts l ON l.kind = 'like' AND l.subject = s.id
		LEFT JOIN mark_counts f ON f.kind = 'follow' AND f.subject = s.shop_id
		WHERE s.settled = FALSE AND s.starts_at > UTC_TIMESTAMP(3) AND l.total > 0 AND ` + saleIsVisible + `
		ORDER BY l.total DESC, s.starts_at, s.id LIMIT ?`
	var ranking []Wanted
	err := a.db.SelectContext(ctx, &ranking, query, maxRanked)
	return ranking, err
}
