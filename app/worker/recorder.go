package worker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"seckill/app/checkout"
	"seckill/app/pause"
	"seckill/app/sale"
	"seckill/broker"
)

// Each sale in a transaction costs as much as several orders. So after a round with many, orders are left to gather for longer.
const (
	gatherPerSale = 400 * time.Microsecond
	maxGather     = 250 * time.Millisecond
)

// recorder stores the orders of create messages, merging all that wait.
func (w *worker) recorder(ctx context.Context) {
	w.Broker.Consume(ctx, broker.Consumer{
		Queue: broker.Create, Name: "recorder", Handle: w.record, Pause: 40 * time.Millisecond, OnPark: w.Metrics.Parked.Inc,
	})
}

func (w *worker) record(ctx context.Context, bodies [][]byte) error {
	var orders []*sale.Order
	for _, body := range bodies {
		more, err := checkout.DecodeCreate(body)
		if err != nil {
			return err
		}
		orders = append(orders, more...)
	}
	bySale := sale.BySale(orders)
	if _, err := w.Checkout.Record(ctx, slices.Concat(slices.Collect(maps.Values(bySale))...)); errors.Is(err, checkout.ErrStray) {
		return fmt.Errorf("%w: %w", broker.ErrUnusable, err)
	} else if err != nil {
		return err
	}
	_ = pause.For(ctx, min(maxGather, time.Duration(len(bySale)-1)*gatherPerSale))
	return nil
}
