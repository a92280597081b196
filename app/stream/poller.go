package stream

import (
	"context"
	"errors"
	"slices"
	"time"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/sale"
)

const (
	pollInterval = 250 * time.Millisecond
	// maxWatchersPerShopper applies to one sale in one process. One more ends the shopper's oldest.
	maxWatchersPerShopper = 8
)

// A poller serves the watchers of one sale. The cost of a poll is bounded by the number of changes, and also by the
// number of watchers.
type poller struct {
	*Hub
	id   sale.ID
	wake chan struct{}
	// newWatchers is guarded by the hub's lock. The other fields belong to the poller's goroutine.
	newWatchers []*Watcher

	watchers []*Watcher
	// shownSale and shownState are what the watchers were last shown.
	shownSale  *sale.Sale
	shownState sale.State
	// ledgerCursor and gateCursor say up to where the stores' changes have been seen.
	ledgerCursor *ledger.Cursor
	gateCursor   gateCursor
}

type gateCursor struct{ epoch, activity int64 }

// run returns when nobody is watching. Between polls it updates only new watchers, so that a stream of arrivals does
// not multiply the updates that everyone else gets.
func (p *poller) run() {
	nextPoll := p.env.Now()
	for {
		added, isWatched := p.takeNewWatchers()
		if !isWatched {
			return
		}
		if now := p.env.Now(); !now.Before(nextPoll) {
			nextPoll = now.Add(pollInterval)
			p.step(p.poll)
		} else if len(added) > 0 {
			p.step(func(ctx context.Context) error { return p.welcome(ctx, added) })
		}

		untilPoll, cancel := p.env.WithDeadline(context.Background(), nextPoll)
		select {
		case <-untilPoll.Done():
		case <-p.wake:
		}
		cancel()
	}
}

// step ends all the streams if the sale is gone. After any other error, the next poll tries again.
func (p *poller) step(work func(context.Context) error) {
	ctx, cancel := p.env.StepContext(context.Background())
	defer cancel()
	err := p.env.Metrics.Recover("streams", func() error { return work(ctx) })
	if errors.Is(err, sale.ErrNoSuchSale) {
		for _, w := range p.watchers {
			w.End()
		}
	}
}

// takeNewWatchers also drops the watchers that have ended. If none is left, it removes the poller from the hub.
func (p *poller) takeNewWatchers() (added []*Watcher, isWatched bool) {
	p.watchers = slices.DeleteFunc(p.watchers, func(w *Watcher) bool { return w.ended.Load() })

	p.mu.Lock()
	defer p.mu.Unlock()
	added, p.newWatchers = p.newWatchers, nil
	if len(added) > 0 {
		p.watchers = append(p.watchers, added...)
		p.gateCursor = gateCursor{} // A new watcher may have an order that is still queued.
	}
	if len(p.watchers) == 0 {
		delete(p.pollers, p.id)
	}
	return added, len(p.watchers) > 0
}

// poll finds out whose state has changed, and updates all the watchers.
func (p *poller) poll(ctx context.Context) error {
	byShopper := p.groupByShopper()
	status, _ := p.gate.Status(ctx, p.id) // While Redis is down there are no new orders, and the ledger's counts hold.
	if len(byShopper) > 0 {
		p.markNewOrders(ctx, &status, byShopper)
		if err := p.markLedgerChanges(ctx, byShopper); err != nil {
			return err
		}
	}
	return p.update(ctx, p.watchers, func() *gate.Status { return &status })
}

// welcome gives new watchers their first view.
func (p *poller) welcome(ctx context.Context, added []*Watcher) error {
	return p.update(ctx, added, func() *gate.Status {
		status, _ := p.gate.Status(ctx, p.id)
		return &status
	})
}

// groupByShopper also ends a shopper's oldest watchers if she has too many.
func (p *poller) groupByShopper() map[sale.Shopper][]*Watcher {
	byShopper := map[sale.Shopper][]*Watcher{}
	for _, w := range slices.Backward(p.watchers) {
		if w.shopper.ID == "" {
			continue
		}
		byShopper[w.shopper] = append(byShopper[w.shopper], w)
		if len(byShopper[w.shopper]) > maxWatchersPerShopper {
			w.End()
		}
	}
	return byShopper
}
