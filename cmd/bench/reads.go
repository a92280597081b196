package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"seckill/app/openapi"
)

// reads compares reading a sale with an Echo handler that does nothing, on net/http and on seckill's own server.
func (b *bench) reads(ctx context.Context) error {
	rates := map[string][]float64{}
	read := func(t *trial, name, path string) error {
		request := t.target.RequestWith(http.MethodGet, path, nil, "")
		rate, err := b.measureRate(ctx, t, slices.Repeat([][]byte{request}, b.Crowd))
		rates[name] = append(rates[name], rate)
		fmt.Printf("%-12s %-9s %6.0f responses/s\n", "reading", name, rate)
		return err
	}
	for range b.Runs {
		err := b.withTrial(ctx, baseline{}, 0, 1, func(t *trial) error { return read(t, "net/http", "/readyz") })
		if err != nil {
			return err
		}
		s := &seckill{}
		err = b.withTrial(ctx, s, 0, 1, func(t *trial) error {
			description := strings.Repeat("word ", 100)
			if err := s.updateSale(ctx, s.saleID, openapi.SaleChange{Description: &description}); err != nil {
				return err
			}
			if err := read(t, "healthz", "/healthz"); err != nil {
				return err
			}
			b.startProfile(t)
			return read(t, "sale", "/v1/sales/"+s.saleID)
		})
		if err != nil {
			return err
		}
	}
	sales, empty, healthz := median(rates["sale"]), median(rates["net/http"]), median(rates["healthz"])
	fmt.Printf("Medians of %d: %.0f reads of a sale a second, %.2fx an empty Echo handler on net/http (%.0f), "+
		"and %.2fx seckill's own /healthz (%.0f)\n", b.Runs, sales, sales/empty, empty, sales/healthz, healthz)
	return nil
}
