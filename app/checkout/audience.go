package checkout

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/line"
	"seckill/app/sale"
)

const (
	watchInterval = 250 * time.Millisecond
	// maxWatchersEach is a shopper's share of one sale in one process. One more ends their oldest.
	maxWatchersEach = 8
)

// An audience is the watchers of one sale in this process. It learns of changes from the stores, whoever made them,
// at a cost that is bounded by the number of changes and by the number of watchers alike.
type audience struct {
	service *Service
	id      sale.ID
	wake    chan struct{}
	// arrivals is guarded by the lock of all audiences.
	arrivals []*Watcher

	watchers []*Watcher
	sale     *sale.Sale
	state    sale.State
	// cursor and activity are how far the ledger and the gate have been followed.
	cursor   *ledger.Cursor
	activity gateActivity
}

type gateActivity struct{ epoch, count int64 }

// run ends when nobody watches. Between passes it only greets arrivals, so that they do not multiply what the rest are sent.
func (a *audience) run() {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for everyone := true; ; {
		arrivals, watched := a.admit()
		if !watched {
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), stepTimeout)
		var err error
		if everyone {
			err = a.pass(ctx)
		} else if len(arrivals) > 0 {
			err = a.update(ctx, arrivals, nil)
		}
		cancel()
		if errors.Is(err, sale.ErrNoSuchSale) {
			for _, w := range a.watchers {
				w.End()
			}
		}
		select {
		case <-ticker.C:
			everyone = true
		case <-a.wake:
			everyone = false
		}
	}
}

func (a *audience) admit() (arrivals []*Watcher, watched bool) {
	a.watchers = slices.DeleteFunc(a.watchers, func(w *Watcher) bool { return w.ended.Load() })
	all := &a.service.audiences
	all.mu.Lock()
	defer all.mu.Unlock()
	arrivals, a.arrivals = a.arrivals, nil
	if len(arrivals) > 0 {
		a.watchers, a.activity = append(a.watchers, arrivals...), gateActivity{} // one may have an order that is still queued
	}
	if len(a.watchers) == 0 {
		delete(all.bySale, a.id)
	}
	return arrivals, len(a.watchers) > 0
}

// pass finds whose standing has changed, and updates everyone.
func (a *audience) pass(ctx context.Context) error {
	byShopper := map[sale.Shopper][]*Watcher{}
	for _, w := range slices.Backward(a.watchers) {
		if w.shopper.ID == "" {
			continue
		}
		if byShopper[w.shopper] = append(byShopper[w.shopper], w); len(byShopper[w.shopper]) > maxWatchersEach {
			w.End()
		}
	}
	status, _ := a.service.gate.Status(ctx, a.id) // without Redis there are no new orders, and the ledger's counts stand
	if len(byShopper) > 0 {
		a.markNewOrders(ctx, &status, byShopper)
		if err := a.markChanged(ctx, byShopper); err != nil {
			return err
		}
	}
	return a.update(ctx, a.watchers, &status)
}

func (a *audience) markChanged(ctx context.Context, byShopper map[sale.Shopper][]*Watcher) error {
	stored, err := a.service.storedSale(ctx, a.id)
	if err != nil {
		return err
	}
	now, err := a.service.ledger.Cursor(ctx, &stored.Sale)
	if err != nil {
		return err
	}
	var changed []sale.Shopper
	everyone := a.cursor == nil
	if !everyone {
		if changed, everyone, err = a.service.ledger.Changed(ctx, a.id, *a.cursor, now, max(len(byShopper), ledger.MaxBatch)); err != nil {
			return err
		}
	}
	if a.cursor = &now; everyone {
		changed = slices.Collect(maps.Keys(byShopper))
	}
	for _, shopper := range changed {
		for _, w := range byShopper[shopper] {
			w.stale = true
		}
	}
	return nil
}

// markNewOrders asks the gate, since a new order leaves no event. It asks again until the ledger has each.
func (a *audience) markNewOrders(ctx context.Context, status *gate.Status, byShopper map[sale.Shopper][]*Watcher) {
	activity := gateActivity{status.Epoch, status.Activity}
	if !status.Open || activity == a.activity {
		return
	}
	a.activity = activity
	for shoppers := range slices.Chunk(slices.Collect(maps.Keys(byShopper)), gate.MaxBatch) {
		holds, err := a.service.gate.HoldsOf(ctx, a.id, shoppers)
		if err != nil {
			a.activity = gateActivity{}
			return
		}
		for _, hold := range holds {
			for _, w := range byShopper[hold.Shopper] {
				if hold.OrderID != "" && (w.order == nil || w.order.ID != hold.OrderID) {
					w.stale, a.activity = true, gateActivity{}
				}
			}
		}
	}
}

// update reads the standings that are stale, and then the sale, and shows the watchers what is new to them.
func (a *audience) update(ctx context.Context, watchers []*Watcher, status *gate.Status) error {
	if err := a.refresh(ctx, watchers); err != nil {
		return err
	}
	stored, err := a.service.storedSale(ctx, a.id)
	if err != nil {
		return err
	}
	if status == nil {
		fresh, _ := a.service.gate.Status(ctx, a.id)
		status = &fresh
	}
	current, now := &stored.Sale, time.Now()
	countFromGate(current, status)
	if state := current.State(now); a.sale == nil || state != a.state || !looksAlike(a.sale, current) {
		a.sale, a.state = current, state
	}

	var l *line.Line
	if !current.AwaitsDraw() && slices.ContainsFunc(watchers, func(w *Watcher) bool { return w.entry != nil && w.entry.Status == sale.EntryWaiting }) {
		waiting, cancel := context.WithTimeout(ctx, watchInterval)
		l, _ = a.service.lines.current(waiting, current) // a long line takes seconds to read at first, and all else goes on
		cancel()
	}
	for _, w := range watchers {
		if current.VisibleTo(w.shopper.Source, now) {
			w.show(View{a.sale, w.place(current, now), w.order}, l)
		} else {
			w.End()
		}
	}
	return nil
}

func (a *audience) refresh(ctx context.Context, watchers []*Watcher) error {
	stale := slices.DeleteFunc(slices.Clone(watchers), func(w *Watcher) bool { return !w.stale })
	for chunk := range slices.Chunk(stale, ledger.MaxBatch) {
		shoppers := make([]sale.Shopper, len(chunk))
		for i, w := range chunk {
			shoppers[i] = w.shopper
		}
		standings, err := a.service.standingsOf(ctx, a.id, shoppers)
		if err != nil {
			return err
		}
		for i, w := range chunk {
			if was, is := w.order, standings[i].order; was != nil && is != nil && was.ID == is.ID && was.Version == is.Version {
				standings[i].order = was
			}
			w.standing, w.stale = standings[i], false
		}
	}
	return nil
}

func looksAlike(a, b *sale.Sale) bool {
	return a.Version == b.Version && a.Line.Drawn == b.Line.Drawn && slices.EqualFunc(a.Items, b.Items, func(x, y sale.Item) bool {
		return x.Available() == y.Available() && x.Waiting == y.Waiting
	})
}
