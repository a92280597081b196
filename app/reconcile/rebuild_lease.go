package reconcile

import (
	"context"
	"time"

	"seckill/app/sale"
)

// rebuildLease is how long other processes wait before they take over from one that died during a rebuild.
const rebuildLease = 2 * time.Second

// holdLease renews a rebuild's lease until release is called. The context that it returns ends if a renewal fails.
func (r *Reconciler) holdLease(ctx context.Context, id sale.ID, epoch int64) (_ context.Context, release func()) {
	setLease := func(lease time.Duration) error {
		ctx, cancel := r.env.WithTimeout(context.WithoutCancel(ctx), rebuildLease)
		defer cancel()
		return r.ledger.SetRebuildLease(ctx, id, epoch, lease)
	}

	leaseCtx, cancel := context.WithCancel(ctx)
	released := make(chan struct{})
	go func() {
		defer close(released)
		defer cancel()
		for r.env.Sleep(leaseCtx, rebuildLease/4) == nil {
			if setLease(rebuildLease) != nil {
				break
			}
		}
		_ = setLease(0) // If this fails, the lease runs out by itself.
	}()

	return leaseCtx, func() {
		cancel()
		select {
		case <-released:
		case <-ctx.Done():
		}
	}
}
