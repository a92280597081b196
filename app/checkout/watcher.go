package checkout

import (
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
	notify  func()
	view    atomic.Pointer[View]
	ended   atomic.Bool

	// These belong to the gallery's goroutine.
	standing
	stale bool
}

// View returns the newest view, which is nil until the first has been read, and whether the watching goes on.
func (w *Watcher) View() (view *View, watching bool) { return w.view.Load(), !w.ended.Load() }

// End stops the watching.
func (w *Watcher) End() {
	w.ended.Store(true)
	w.notify()
}

// galleries holds one for each sale that is watched in this process.
type galleries struct {
	mu     sync.Mutex
	bySale map[sale.ID]*gallery
}

// Watch calls notify, which must not block, at each new view and at the end. The first view is read after this call.
// A shopper with no id watches only the sale.
func (s *Service) Watch(id sale.ID, shopper sale.Shopper, notify func()) *Watcher {
	w := &Watcher{shopper: shopper, notify: notify, stale: shopper.ID != ""}
	s.galleries.mu.Lock()
	g := s.galleries.bySale[id]
	if g == nil {
		g = &gallery{service: s, id: id, wake: make(chan struct{}, 1)}
		s.galleries.bySale[id] = g
		go g.run()
	}
	g.arrivals = append(g.arrivals, w)
	s.galleries.mu.Unlock()
	select {
	case g.wake <- struct{}{}:
	default:
	}
	return w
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
		w.notify()
	}
}
