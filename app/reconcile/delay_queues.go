package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"seckill/app/sale"
)

// PrepareDelayQueues declares the queues for a sale's timeout messages, so that its first order need not.
func (r *Reconciler) PrepareDelayQueues(ctx context.Context, of *sale.Sale) error {
	windows := []time.Duration{of.PaymentWindow, cmp.Or(of.OfferWindow, of.PaymentWindow)}
	var errs []error
	for _, window := range slices.Compact(windows) {
		errs = append(errs, r.ledger.SaveDelay(ctx, window), r.broker.PrepareDelay(ctx, window))
	}
	return errors.Join(errs...)
}

// PruneDelayQueues deletes the empty delay queues that no sale uses any more.
func (r *Reconciler) PruneDelayQueues(ctx context.Context) error {
	ctx, cancel := r.env.WithTimeout(ctx, time.Minute)
	defer cancel()
	windows, err := r.ledger.UnusedDelays(ctx)
	for _, window := range windows {
		gone, dropErr := r.broker.DropDelay(ctx, window)
		if gone {
			dropErr = r.ledger.DeleteDelay(ctx, window)
		}
		err = errors.Join(err, dropErr)
	}
	return err
}
