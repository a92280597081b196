// Package lineindex keeps the entries of a sale's line in order, in memory. It says who is next, and
// what anyone's position is. It does no I/O.
package lineindex

import (
	"slices"
	"sync"

	"seckill/app/sale"
)

// An Entry is the part of a sale.Entry that decides its turn. It names no shopper.
type Entry struct {
	Number   int64
	Ticket   sale.Ticket
	SKU      string
	Quantity int64
	Status   sale.EntryStatus
}

// An Index is the order of one sale's line. It is safe for concurrent use.
type Index struct {
	mu         sync.RWMutex
	queues     []*itemQueue
	queueBySKU map[string]int
	// slots is indexed by entry number. An entry that was never added has the zero slot.
	slots []slot
	// drawOrder lists the entries of the draw, the first winner first.
	drawOrder []drawnEntry
}

// A slot says where an entry is. It has no pointers, so the garbage collector does not scan slots.
type slot struct {
	// offset is the entry's index in its queue.
	offset   int32
	quantity int32
	// queue is an index into Index.queues, and status is an index into slotStatuses.
	queue  uint8
	status uint8
}

var slotStatuses = []sale.EntryStatus{
	sale.EntryNone, sale.EntryWaiting, sale.EntryOrdered, sale.EntryLeft, sale.EntryBarred,
}

// slotWaiting is the index of sale.EntryWaiting in slotStatuses.
const slotWaiting = 1

type drawnEntry struct {
	ticket sale.Ticket
	number int32
}

// New returns an index that begins with the entrants of a draw, in the order that the seed gives
// them. A race has no entrants. All entrants count as waiting until Apply says otherwise.
func New(seed sale.Seed, entrants []Entry) *Index {
	x := &Index{queueBySKU: map[string]int{}, drawOrder: make([]drawnEntry, len(entrants))}
	tickets := make([]sale.Ticket, len(entrants))
	for i := range entrants {
		tickets[i] = entrants[i].Ticket
	}
	for rank, i := range Shuffle(seed, tickets) {
		entrant := &entrants[i]
		x.add(entrant)
		x.drawOrder[rank] = drawnEntry{ticket: entrant.Ticket, number: int32(entrant.Number)}
	}
	return x
}

// Apply takes entries that were added or closed, in the order of those changes. It ignores repeats.
func (x *Index) Apply(changed []Entry) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for i := range changed {
		entry := &changed[i]
		current := x.slotOf(entry.Number)
		switch {
		case entry.Status == sale.EntryWaiting && current == slot{}:
			x.add(entry)
		case entry.Status != sale.EntryWaiting && current.status == slotWaiting:
			x.slots[entry.Number].status = uint8(slices.Index(slotStatuses, entry.Status))
			x.queues[current.queue].remove(int(current.offset))
		}
	}
}

func (x *Index) slotOf(number int64) slot {
	if number >= int64(len(x.slots)) {
		return slot{}
	}
	return x.slots[number]
}

func (x *Index) add(entry *Entry) {
	queue, known := x.queueBySKU[entry.SKU]
	if !known {
		queue = len(x.queues)
		x.queueBySKU[entry.SKU] = queue
		x.queues = append(x.queues, newItemQueue(entry.SKU))
	}
	missing := int(entry.Number) + 1 - len(x.slots)
	if missing > 0 {
		x.slots = append(x.slots, make([]slot, missing)...)
	}
	quantity := int32(entry.Quantity)
	offset := x.queues[queue].push(int32(entry.Number), quantity)
	x.slots[entry.Number] = slot{offset: int32(offset), quantity: quantity, queue: uint8(queue), status: slotWaiting}
}

// Position counts from 1 among those who wait for the same item. It is zero for an entry that is
// not waiting.
func (x *Index) Position(number int64) int64 {
	x.mu.RLock()
	defer x.mu.RUnlock()
	s := x.slotOf(number)
	if s.status != slotWaiting {
		return 0
	}
	return 1 + x.queues[s.queue].countAhead(int(s.offset))
}

// MinWanted returns the smallest quantity of an item that anyone waits for, or zero.
func (x *Index) MinWanted(sku string) int64 {
	x.mu.RLock()
	defer x.mu.RUnlock()
	queue, known := x.queueBySKU[sku]
	if !known {
		return 0
	}
	return x.queues[queue].minWanted()
}

// FirstWaiting returns the numbers of the first entries, up to limit, that each wait for at most
// the given units of an item.
func (x *Index) FirstWaiting(sku string, units int64, limit int) (numbers []int64) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	queue, known := x.queueBySKU[sku]
	if !known {
		return nil
	}
	return x.queues[queue].firstWaiting(units, limit)
}

// Drawn returns up to limit entries of the draw, and the size of the whole draw. The entries start
// at the rank from, which counts from 0.
func (x *Index) Drawn(from, limit int) (entries []Entry, size int) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	rest := x.drawOrder[min(from, len(x.drawOrder)):]
	for _, drawn := range rest[:min(limit, len(rest))] {
		s := x.slots[drawn.number]
		entries = append(entries, Entry{
			Number:   int64(drawn.number),
			Ticket:   drawn.ticket,
			SKU:      x.queues[s.queue].sku,
			Quantity: int64(s.quantity),
			Status:   slotStatuses[s.status],
		})
	}
	return entries, len(x.drawOrder)
}
