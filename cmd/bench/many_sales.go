package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
)

// manySales compares a crowd that is spread over many sales with a crowd in one sale. The machine's speed can change
// by more than the difference between them, so it runs many rounds and compares within each.
func (b *bench) manySales(ctx context.Context) error {
	rounds := 3 * b.Runs
	one := make([]result, rounds)
	many := make([]result, rounds)
	for i := range rounds {
		var err error
		if one[i], err = b.measureOrders(ctx, "1 open", &seckill{}, b.Orders, b.Orders); err != nil {
			return err
		}
		s := &seckill{extraSales: b.Sales - 1}
		if many[i], err = b.measureOrders(ctx, fmt.Sprint(b.Sales, " open"), s, b.Orders, b.Orders); err != nil {
			return err
		}
	}
	report := func(name string, rate func(result) float64) {
		fmt.Printf("Medians of %d rounds, orders %s a second: %.0f in one sale, %.0f over %d, "+
			"and %.2fx within a round\n",
			rounds, name, medianOf(one, rate), medianOf(many, rate), b.Sales, medianRatio(many, one, rate))
	}
	report("accepted", acceptedRate)
	report("recorded", recordedRate)
	return nil
}

// spreadOverSales opens the extra sales, and points each shopper's request at a random one of all the sales.
func (b *bench) spreadOverSales(ctx context.Context, s *seckill, t *trial) error {
	saleIDs := []string{s.saleID}
	for range s.extraSales {
		id, err := s.createSale(ctx, newStartedSale(t.stock))
		if err != nil {
			return err
		}
		saleIDs = append(saleIDs, id)
	}
	for i := range t.requests {
		saleID := saleIDs[rand.IntN(len(saleIDs))]
		t.requests[i] = t.target.Request(http.MethodPost, ordersPath(saleID), b.token(i), orderBody)
	}
	return nil
}
