package main

import (
	"context"
	"fmt"
)

func (b *bench) orders(ctx context.Context) error {
	ample, err := b.compare(ctx, "ample stock", b.Orders, b.Orders)
	if err != nil {
		return err
	}
	scarce, err := b.compare(ctx, fmt.Sprintf("%d units", b.Units), b.Crowd, b.Units)
	if err != nil {
		return err
	}
	var million result
	if b.Million > 0 {
		if million, err = b.measure(ctx, "memory", &product{}, b.Million, b.Million); err != nil {
			return err
		}
	}
	b.report(ample, scarce, million)
	return b.overload(ctx, median(ample.product, func(r result) float64 { return r.accepted }))
}

type comparison struct{ baseline, product []result }

// compare lets the two take turns, so that a drift in the machine's speed falls on both.
func (b *bench) compare(ctx context.Context, name string, shoppers, stock int) (c comparison, err error) {
	for range b.Runs {
		if !b.SkipBaseline {
			r, err := b.measure(ctx, name, baseline{}, shoppers, stock)
			if err != nil {
				return c, err
			}
			c.baseline = append(c.baseline, r)
		}
		r, err := b.measure(ctx, name, &product{}, shoppers, stock)
		if err != nil {
			return c, err
		}
		c.product = append(c.product, r)
	}
	return c, nil
}
