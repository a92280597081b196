package worker

import (
	"context"
	"time"
)

// reviver decides the late payments that were stored while the gate could not be asked.
func (w *worker) reviver(ctx context.Context) {
	w.every(ctx, "reviver", 500*time.Millisecond, w.Checkout.ReviveAll)
}
