// Package stream gives shoppers live updates of a sale, of their place in its line, and of their order.
//
// It polls the stores, so it sees the changes made by every process. Each sale that is watched has one poller in
// each process, however many shoppers are watching it.
package stream

import (
	"sync"

	"seckill/app/line"
	"seckill/app/platform"
	"seckill/app/sale"
)

// A Hub has all the watchers of one process. It is safe for concurrent use.
type Hub struct {
	env    platform.Env
	ledger Ledger
	gate   Gate
	lines  *line.Reader

	mu      sync.Mutex
	pollers map[sale.ID]*poller
}

// NewHub returns a hub without watchers.
func NewHub(env platform.Env, ledger Ledger, gate Gate, lines *line.Reader) *Hub {
	return &Hub{env: env, ledger: ledger, gate: gate, lines: lines, pollers: map[sale.ID]*poller{}}
}

// Watch starts to follow a sale for a shopper. A shopper without an id follows only the sale itself.
// Notify is called at each new view and at the end, and must not block. The first view is read after this call.
func (h *Hub) Watch(id sale.ID, shopper sale.Shopper, notify func()) *Watcher {
	w := &Watcher{shopper: shopper, notify: notify, isStale: shopper.ID != ""}

	h.mu.Lock()
	p := h.pollers[id]
	if p == nil {
		p = &poller{Hub: h, id: id, wake: make(chan struct{}, 1)}
		h.pollers[id] = p
		go p.run()
	}
	p.newWatchers = append(p.newWatchers, w)
	h.mu.Unlock()

	select {
	case p.wake <- struct{}{}:
	default: // It has been woken already.
	}
	return w
}
