package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
)

// sales sets a crowd that is spread over many sales beside one that is not.
func (b *bench) sales(ctx context.Context) error {
	var results [2][]result
	for range b.Runs {
		for i, count := range []int{1, b.Sales} {
			r, err := b.measure(ctx, fmt.Sprint(count, " open"), &product{moreSales: count - 1}, b.Orders, b.Orders)
			if err != nil {
				return err
			}
			results[i] = append(results[i], r)
		}
	}
	report := func(what string, rate func(result) float64) {
		one, many := median(results[0], rate), median(results[1], rate)
		fmt.Printf("Medians of %d, orders %s a second: %.0f in one sale, %.0f over %d (%.2fx)\n", b.Runs, what, one, many, b.Sales, many/one)
	}
	report("accepted", func(r result) float64 { return r.accepted })
	report("recorded", func(r result) float64 { return r.recorded })
	return nil
}

func (b *bench) spread(ctx context.Context, p *product, t *trial) error {
	ids := []string{p.saleID}
	for range p.moreSales {
		id, err := p.openSale(ctx, t.stock)
		if err != nil {
			return err
		}
		ids = append(ids, id)
	}
	for i := range t.requests {
		t.requests[i] = t.target.Request(http.MethodPost, "/v1/sales/"+ids[rand.IntN(len(ids))]+"/orders", b.token(i), orderBody)
	}
	return nil
}
