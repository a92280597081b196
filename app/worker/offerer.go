package worker

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"seckill/app/sale"
)

const maxLinesServed = 64

// offerer holds the draws that are due, and gives units that have come back to the heads of their lines.
// Each sale is served on its own, so that a draw of a million holds up no other.
func (w *worker) offerer(ctx context.Context) {
	var serving errgroup.Group
	serving.SetLimit(maxLinesServed)
	defer func() { _ = serving.Wait() }()

	var busy sync.Map // of sale ids
	complaints := rate.Sometimes{Interval: time.Minute}
	serve := func(id sale.ID) error {
		defer busy.Delete(id)
		if err := w.Checkout.ServeLine(ctx, id); err != nil && ctx.Err() == nil {
			complaints.Do(func() { w.Log.Warn("serving a line failed and will be tried again", "sale_id", id, "error", err) })
		}
		return nil
	}
	w.every(ctx, "offerer", 200*time.Millisecond, func(ctx context.Context) error {
		ids, err := w.Checkout.LinesToServe(ctx)
		for _, id := range ids {
			if _, already := busy.LoadOrStore(id, true); !already {
				serving.Go(func() error { return serve(id) })
			}
		}
		return err
	})
}
