package stream

import (
	"sync/atomic"

	"seckill/app/line"
	"seckill/app/line/lineindex"
	"seckill/app/sale"
)

// A View is what one shopper can know of a sale. Nothing in it may be changed.
type View struct {
	// Sale stays the same pointer until something changes that shoppers can see.
	Sale  *sale.Sale
	Place sale.Place
	// Order is the shopper's live order, or else her latest. It is nil if she has no recorded order.
	Order *sale.Order
}

// A Watcher follows one sale for one shopper. It keeps only the newest view, so a slow reader costs nothing.
type Watcher struct {
	shopper sale.Shopper
	notify  func()
	view    atomic.Pointer[View]
	ended   atomic.Bool

	// Only the poller's goroutine uses these.
	state   line.ShopperState
	isStale bool
}

// View returns the newest view, which is nil until the first has been read. It also says whether more will come.
func (w *Watcher) View() (view *View, watching bool) { return w.view.Load(), !w.ended.Load() }

// End stops the updates.
func (w *Watcher) End() {
	w.ended.Store(true)
	w.notify()
}

func (w *Watcher) isInLine() bool {
	return w.state.Entry != nil && w.state.Entry.Status == sale.EntryWaiting
}

// setState keeps the pointer to an order that has not changed, since views are compared by their pointers.
func (w *Watcher) setState(state line.ShopperState) {
	old, current := w.state.Order, state.Order
	if old != nil && current != nil && old.ID == current.ID && old.Version == current.Version {
		state.Order = old
	}
	w.state = state
	w.isStale = false
}

// show notifies the watcher if the view is new. Without an index of the line, it repeats the last position.
func (w *Watcher) show(view View, index *lineindex.Index) {
	last := w.view.Load()
	if view.Place.Status == sale.EntryWaiting {
		if index != nil {
			view.Place.Position = index.Position(w.state.Entry.Number)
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
