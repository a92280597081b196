package checkout

import (
	"context"
	"sync"
	"sync/atomic"

	"seckill/app/line"
	"seckill/app/sale"
)

// A View is what one shopper can know of a sale. Nothing in it may be changed.
type View struct {
	// Sale is the same pointer for as long as nothing that shoppers see of it changes.
	Sale  *sale.Sale
	Place sale.Place
	// Order is the shopper's live order or else their latest, and nil if none is recorded.
	Order *sale.Order
}

// A Watcher follows one sale for one shopper. It keeps only the newest view, so a slow reader costs nothing.
type Watcher struct {
	shopper sale.Shopper
	changed chan struct{}
	view    atomic.Pointer[View]
	ended   atomic.Bool

	// These belong to the audience's goroutine.
	standing
	stale bool
}

// Changed receives when there is a new view, or the watcher has ended.
func (w *Watcher) Changed() <-chan struct{} { return w.changed }

// View returns the newest view, or nil once the watcher has ended.
func (w *Watcher) View() *View {
	if w.ended.Load() {
		return nil
	}
	return w.view.Load()
}

// End stops the watching.
func (w *Watcher) End() {
	w.ended.Store(true)
	w.signal()
}

func (w *Watcher) signal() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// audiences holds one for each sale that is watched in this process.
type audiences struct {
	mu     sync.Mutex
	bySale map[sale.ID]*audience
}

// Watch returns once the watcher has a view that was read after the call. A shopper with no id watches only the sale.
func (s *Service) Watch(ctx context.Context, id sale.ID, shopper sale.Shopper) (*Watcher, error) {
	if _, err := s.VisibleSale(ctx, id, shopper.Source); err != nil {
		return nil, err
	}
	w := &Watcher{shopper: shopper, changed: make(chan struct{}, 1), stale: shopper.ID != ""}
	s.audiences.mu.Lock()
	a := s.audiences.bySale[id]
	if a == nil {
		a = &audience{service: s, id: id, wake: make(chan struct{}, 1)}
		s.audiences.bySale[id] = a
		go a.run()
	}
	a.arrivals = append(a.arrivals, w)
	s.audiences.mu.Unlock()
	select {
	case a.wake <- struct{}{}:
	default:
	}

	select {
	case <-w.changed:
		if w.View() == nil {
			return nil, sale.ErrNoSuchSale
		}
		return w, nil
	case <-ctx.Done():
		w.End()
		return nil, ctx.Err()
	}
}

// show keeps the last position while there is no other to tell.
func (w *Watcher) show(view View, l *line.Line) {
	last := w.view.Load()
	if view.Place.Status == sale.EntryWaiting {
		if l != nil {
			view.Place.Position = l.Position(w.entry.Number)
		}
		if view.Place.Position == 0 && last != nil {
			view.Place.Position = last.Place.Position
		}
	}
	if last == nil || *last != view {
		w.view.Store(new(view))
		w.signal()
	}
}
