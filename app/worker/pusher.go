package worker

import (
	"context"
	"time"
)

// pusher puts the sales that have become visible into feeds.
func (w *worker) pusher(ctx context.Context) {
	w.every(ctx, "pusher", 500*time.Millisecond, w.Audience.Push)
}
