package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
)

// sales sets a crowd that is spread over many sales beside one that is not. The machine's speed can change by more
// than the difference between them, so it runs many rounds and compares within each.
func (b *bench) sales(ctx context.Context) error {
	type round struct{ one, many result }
	rounds := make([]round, 3*b.Runs)
	for i := range rounds {
		var err error
		if rounds[i].one, err = b.measure(ctx, "1 open", &product{}, b.Orders, b.Orders); err != nil {
			return err
		}
		if rounds[i].many, err = b.measure(ctx, fmt.Sprint(b.Sales, " open"), &product{moreSales: b.Sales - 1}, b.Orders, b.Orders); err != nil {
			return err
		}
	}
	report := func(what string, rate func(result) float64) {
		fmt.Printf("Medians of %d rounds, orders %s a second: %.0f in one sale, %.0f over %d, and %.2fx within a round\n", len(rounds), what,
			median(rounds, func(r round) float64 { return rate(r.one) }), median(rounds, func(r round) float64 { return rate(r.many) }),
			b.Sales, median(rounds, func(r round) float64 { return rate(r.many) / rate(r.one) }))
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
