package worker

import (
	"context"
	"time"

	"seckill/app/metrics"
)

// sweeper expires the orders whose alarm rang while something held them, and those whose alarm is lost or late.
func (w *worker) sweeper(ctx context.Context) {
	w.every(ctx, "sweeper", 500*time.Millisecond, func(ctx context.Context) error {
		expired, err := w.Checkout.ExpireDue(ctx, w.SweepDelay)
		if w.Metrics.Backstop(metrics.BackstopSweep, expired); err != nil {
			return err
		}
		querying, cancel := context.WithTimeout(ctx, queryTimeout)
		defer cancel()
		moved, err := w.Ledger.MovedDeadlineIsDue(querying)
		if moved {
			_, err = w.Checkout.ExpireDue(ctx, 0)
		}
		return err
	})
}
