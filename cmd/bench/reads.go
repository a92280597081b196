package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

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
