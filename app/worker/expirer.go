package worker

import (
	"context"
	"time"

	"seckill/app/checkout"
	"seckill/app/sale"
	"seckill/broker"
)

// An alarm arrives a little before the deadline that it names. maxEarliness bounds the wait, in case clocks differ.
const maxEarliness = time.Second

// expirer closes unpaid orders when their delay message has dead-lettered.
func (w *worker) expirer(ctx context.Context) {
	w.Broker.Consume(ctx, broker.Consumer{
		Queue: broker.Timeout, Name: "expirer", Handle: w.expire, Pause: 50 * time.Millisecond, OnPark: w.Metrics.Parked.Inc,
	})
}

func (w *worker) expire(ctx context.Context, bodies [][]byte) error {
	sales := map[sale.ID]bool{}
	var early time.Duration
	for _, body := range bodies {
		id, deadline, err := checkout.DecodeAlarm(body)
		if err != nil {
			return err
		}
		sales[id], early = true, max(early, time.Until(deadline))
	}
	time.Sleep(min(early, maxEarliness))
	for id := range sales {
		if _, err := w.Checkout.ExpireDue(ctx, id, 0); err != nil {
			return err
		}
	}
	return nil
}
