// Package audience stores what shoppers do between sales: follows and their feeds, likes, and check-ins.
// All of it is in MySQL, and taking an order depends on none of it.
package audience

import (
	"time"

	"seckill/app/platform"
	"seckill/app/platform/batch"
	"seckill/app/platform/database"
	"seckill/app/platform/readcache"
)

const (
	maxCachedCounts = 10_000
	maxBatch        = 1000
	batchTimeout    = 2 * time.Second
)

// saleIsVisible is the SQL condition under which real shoppers see the sale s.
const saleIsVisible = "NOT s.deleted AND NOT s.test AND s.visible_at <= UTC_TIMESTAMP(3)"

// An Audience is safe for concurrent use, and any number of processes may run one on the same database.
type Audience struct {
	env        platform.Env
	db         *database.DB
	zone       *time.Location
	reactions  *batch.Group[subject, reaction, int64]
	likeCounts *readcache.Cache[subject, int64]
	ranking    *readcache.Cache[struct{}, []Wanted]
}

// New returns an Audience whose check-in days begin at midnight in the given zone.
func New(env platform.Env, db *database.DB, zone *time.Location) *Audience {
	a := &Audience{env: env, db: db, zone: zone}
	a.reactions = batch.New(env.Batching("mark", maxBatch, batchTimeout), a.saveReactions)
	a.likeCounts = readcache.New(maxCachedCounts, env.Caching("likes"), readcache.Each(a.readCount))
	a.ranking = readcache.New(1, env.Caching("ranking"), readcache.Each(a.readRanking))
	return a
}
