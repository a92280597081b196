package worker

import (
	"context"
	"time"
)

// janitor removes what has outlived its use.
func (w *worker) janitor(ctx context.Context) {
	w.every(ctx, "janitor", time.Minute, func(ctx context.Context) error { return w.Checkout.Prune(ctx, w.DeliveryRetention) })
}
