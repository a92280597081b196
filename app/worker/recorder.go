package worker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"seckill/app/checkout"
	"seckill/app/sale"
	"seckill/broker"
)

// Each sale in a transaction costs as much as several orders. So after a round with many, orders are left to gather for longer.
const (
	minGather     = 40 * time.Millisecond
	gatherPerSale = 400 * time.Microsecond
	maxGather     = 250 * time.Millisecond
)

// recorder stores the orders of create messages, merging all that wait.
func (w *worker) recorder(ctx context.Context) {
	var sales int
	w.Broker.Consume(ctx, broker.Consumer{
		Queue: broker.Create, Name: "recorder", OnPark: w.Metrics.Parked.Inc,
		Handle: func(ctx context.Context, bodies [][]byte) (err error) {
			sales, err = w.record(ctx, bodies)
			return err
		},
		Gather: func() time.Duration { return min(maxGather, minGather+time.Duration(sales)*gatherPerSale) },
	})
}

// record returns how many sales the orders were of.
func (w *worker) record(ctx context.Context, bodies [][]byte) (sales int, err error) {
	var orders []*sale.Order
	for _, body := range bodies {
		more, err := checkout.DecodeCreate(body)
		if err != nil {
			return 0, err
		}
		orders = append(orders, more...)
	}
	bySale := sale.BySale(orders)
	if _, err = w.Checkout.Record(ctx, slices.Concat(slices.Collect(maps.Values(bySale))...)); errors.Is(err, checkout.ErrStray) {
		err = fmt.Errorf("%w: %w", broker.ErrUnusable, err)
	}
	return len(bySale), err
}
