package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"seckill/app/openapi"
)

// feed times following a shop, putting its new sales in the followers' feeds, and reading the feeds.
func (b *bench) feed(ctx context.Context) error {
	s := &seckill{}
	return b.withTrial(ctx, s, 0, 1, func(t *trial) error {
		shop, err := openapi.Decode[openapi.Shop](s.client.CreateShop(ctx, openapi.ShopChange{Name: new("Benchmark")}))
		if err != nil {
			return err
		}
		follows := t.buildRequests(b.Followers, http.MethodPut, "/v1/shops/"+shop.ID+"/follow", b.token, "")
		followRate, err := b.measureRate(ctx, t, follows)
		if err != nil {
			return err
		}
		slowest, err := b.timeFanOut(ctx, s, t, shop.ID)
		if err != nil {
			return err
		}
		reads := t.buildRequests(b.Followers/5, http.MethodGet, "/v1/feed?limit=1", b.token, "")
		readRate, err := b.measureRate(ctx, t, reads)
		if err != nil {
			return err
		}
		fmt.Printf("%d shoppers followed a shop at %.0f a second. "+
			"The slowest of %d sales was in all their feeds after %.1f s. Feeds were read at %.0f a second.\n",
			b.Followers, followRate, b.Runs, slowest.Seconds(), readRate)
		return nil
	})
}

// timeFanOut creates sales one at a time, and returns the longest that one took to reach every feed.
func (b *bench) timeFanOut(ctx context.Context, s *seckill, t *trial, shopID string) (time.Duration, error) {
	var slowest time.Duration
	for sales := 1; sales <= b.Runs; sales++ {
		began := time.Now()
		terms := newSale(began, 1)
		terms.ShopID = &shopID
		if _, err := s.createSale(ctx, terms); err != nil {
			return 0, err
		}
		if err := t.awaitCount(ctx, "SELECT COUNT(*) FROM pushes WHERE reached IS NULL", sales); err != nil {
			return 0, err
		}
		slowest = max(slowest, time.Since(began))
	}

	var entries int
	if err := t.db.QueryRowContext(ctx, "SELECT COUNT(*) FROM feeds").Scan(&entries); err != nil {
		return 0, err
	}
	if want := b.Runs * b.Followers; entries != want {
		return 0, fmt.Errorf("the feeds have %d entries, not %d", entries, want)
	}
	return slowest, nil
}
