package main

import (
	"context"
	"fmt"

	"seckill/app/sale"
)

// line compares the rate of joining a line, in each mode, with the rate of ordering.
func (b *bench) line(ctx context.Context) error {
	var orderRates []float64
	joinRates := map[sale.Mode][]float64{}
	for range b.Runs {
		r, err := b.measureOrders(ctx, "ample stock", &seckill{}, b.Orders, b.Orders)
		if err != nil {
			return err
		}
		orderRates = append(orderRates, r.responses)

		for _, mode := range []sale.Mode{sale.Race, sale.Draw} {
			err := b.withTrial(ctx, &seckill{lineMode: mode}, b.Orders, b.Units, func(t *trial) error {
				b.startProfile(t)
				rate, err := b.measureJoins(ctx, t, mode)
				joinRates[mode] = append(joinRates[mode], rate)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	orders, race, draw := median(orderRates), median(joinRates[sale.Race]), median(joinRates[sale.Draw])
	fmt.Printf("Medians of %d, a second: %.0f orders, %.0f joins of a race (%.2fx), %.0f joins of a draw (%.2fx)\n",
		b.Runs, orders, race, race/orders, draw, draw/orders)
	return nil
}

// measureJoins sends the trial's requests, checks that each was stored, and returns their rate.
func (b *bench) measureJoins(ctx context.Context, t *trial, mode sale.Mode) (float64, error) {
	tally, err := b.sendExpecting(ctx, t, t.requests, "200")
	if err != nil {
		return 0, err
	}
	// In a race, the first shoppers get orders instead of entries.
	const query = "SELECT (SELECT COUNT(*) FROM entries) + (SELECT COUNT(*) FROM orders)"
	var stored int
	if err := t.db.QueryRowContext(ctx, query).Scan(&stored); err != nil {
		return 0, err
	}
	if stored != len(t.requests) {
		return 0, fmt.Errorf("%d of %d joins were stored  [%s]", stored, len(t.requests), tally)
	}
	rate := float64(stored) / tally.Elapsed.Seconds()
	fmt.Printf("%-12s %-9s %6.0f responses/s  p99 %5.1f ms  checked  [%s]\n",
		"joining", mode, rate, millis(tally.Percentile(99)), tally)
	return rate, nil
}
