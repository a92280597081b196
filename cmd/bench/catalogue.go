package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"seckill/app/openapi"
)

// reads sets reading a sale beside an Echo handler that does nothing, on net/http and on seckill's own server.
func (b *bench) reads(ctx context.Context) error {
	results := map[string][]result{}
	read := func(t *trial, name, path string) error {
		rate, err := b.rate(ctx, t, slices.Repeat([][]byte{t.target.RequestWith(http.MethodGet, path, nil, "")}, b.Crowd))
		results[name] = append(results[name], result{answered: rate})
		fmt.Printf("%-12s %-9s %6.0f answers/s\n", "reading", name, rate)
		return err
	}
	for range b.Runs {
		if err := b.withTrial(ctx, baseline{}, 0, 1, func(t *trial) error { return read(t, "net/http", "/readyz") }); err != nil {
			return err
		}
		s := &product{}
		if err := b.withTrial(ctx, s, 0, 1, func(t *trial) error {
			if _, err := openapi.Answer[openapi.Sale](s.client.UpdateSale(ctx, s.saleID, openapi.SaleChange{Description: new(strings.Repeat("word ", 100))})); err != nil {
				return err
			}
			if err := read(t, "healthz", "/healthz"); err != nil {
				return err
			}
			b.profile(t)
			return read(t, "sale", "/v1/sales/"+s.saleID)
		}); err != nil {
			return err
		}
	}
	rate := func(name string) float64 { return median(results[name], func(r result) float64 { return r.answered }) }
	fmt.Printf("Medians of %d: %.0f reads of a sale a second, %.2fx an empty Echo handler on net/http (%.0f), and %.2fx seckill's own /healthz (%.0f)\n",
		b.Runs, rate("sale"), rate("sale")/rate("net/http"), rate("net/http"), rate("sale")/rate("healthz"), rate("healthz"))
	return nil
}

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
