package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"seckill/app/checkout"
	"seckill/app/sale"
	"seckill/broker"
)

// recorder stores the orders of create messages, merging all that wait into one transaction a sale.
func (w *worker) recorder(ctx context.Context) {
	w.Broker.Consume(ctx, broker.Consumer{
		Queue: broker.Create, Name: "recorder", Handle: w.record, Pause: 40 * time.Millisecond, OnPark: w.Metrics.Parked.Inc,
	})
}

func (w *worker) record(ctx context.Context, bodies [][]byte) error {
	bySale := map[sale.ID][]*sale.Order{}
	for _, body := range bodies {
		id, orders, err := checkout.DecodeCreate(body)
		if err != nil {
			return err
		}
		bySale[id] = append(bySale[id], orders...)
	}
	for id, orders := range bySale {
		if _, err := w.Checkout.Record(ctx, id, orders); errors.Is(err, sale.ErrNoSuchSale) {
			return fmt.Errorf("%w: %s is not in the ledger", broker.ErrUnusable, id)
		} else if err != nil {
			return err
		}
	}
	return nil
}
