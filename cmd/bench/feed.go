package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"seckill/app/openapi"
)

// feed times a sale's way into the feeds of a shop's followers.
func (b *bench) feed(ctx context.Context) error {
	s := &product{}
	return b.withTrial(ctx, s, 0, 1, func(t *trial) error {
		shop, err := openapi.Answer[openapi.Shop](s.client.CreateShop(ctx, openapi.ShopChange{Name: new("Benchmark")}))
		if err != nil {
			return err
		}
		following, err := b.rate(ctx, t, t.each(b.Followers, http.MethodPut, "/v1/shops/"+shop.ID+"/follow", b.token, ""))
		if err != nil {
			return err
		}
		var slowest time.Duration
		for pushes := 1; pushes <= b.Runs; pushes++ {
			change, began := newSale(time.Now(), 1), time.Now()
			change.ShopID = &shop.ID
			if _, err := openapi.Answer[openapi.Sale](s.client.CreateSale(ctx, &openapi.CreateSaleParams{}, change)); err != nil {
				return err
			}
			if err := awaitRows(ctx, t.db, "SELECT COUNT(*) FROM pushes WHERE reached IS NULL", pushes); err != nil {
				return err
			}
			slowest = max(slowest, time.Since(began))
		}
		var entries int
		if err := t.db.QueryRowContext(ctx, "SELECT COUNT(*) FROM feeds").Scan(&entries); err != nil || entries != b.Runs*b.Followers {
			return fmt.Errorf("the feeds have %d entries: %w", entries, err)
		}
		reading, err := b.rate(ctx, t, t.each(b.Followers/5, http.MethodGet, "/v1/feed?limit=1", b.token, ""))
		fmt.Printf("%d shoppers followed a shop at %.0f a second. The slowest of %d sales was in all their feeds after %.1f s. Feeds were read at %.0f a second.\n",
			b.Followers, following, b.Runs, slowest.Seconds(), reading)
		return err
	})
}
