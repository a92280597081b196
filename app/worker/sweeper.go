package worker

import (
	"context"
	"errors"
	"time"

	"seckill/app/metrics"
)

// sweeper expires the orders whose alarm is lost or late, or rang while their checkout held them.
func (w *worker) sweeper(ctx context.Context) {
	w.every(ctx, "sweeper", time.Second, func(ctx context.Context) error {
		querying, cancel := context.WithTimeout(ctx, queryTimeout)
		defer cancel()
		sales, err := w.Ledger.SalesWithDue(querying, w.SweepDelay)
		for _, id := range sales {
			expired, expireErr := w.Checkout.ExpireDue(ctx, id, w.SweepDelay)
			w.Metrics.Backstop(metrics.BackstopSweep, expired)
			err = errors.Join(err, expireErr)
		}
		return err
	})
}
