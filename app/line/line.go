// Package line puts a sale's entries in order, in memory: who is next, and how far back anyone is. It does no I/O.
package line

import (
	"slices"
	"sync"

	"seckill/app/sale"
)

// blockSize makes a position cost about two thousand additions in a line of a million.
const blockSize = 1024

// An Entry is as much of a sale.Entry as its turn depends on. It names no shopper.
type Entry struct {
	Number   int64
	Ticket   sale.Ticket
	SKU      string
	Quantity int64
	Status   sale.EntryStatus
}

// A Line is safe for concurrent use.
type Line struct {
	mu     sync.RWMutex
	queues []*queue
	bySKU  map[string]int
	// slots is indexed by an entry's number. One that is not in a queue has the zero slot.
	slots []slot
	drawn []drawn
}

// A slot has no pointers, so that a million cost the garbage collector nothing.
type slot struct {
	index, quantity int32
	queue, status   uint8
}

type drawn struct {
	ticket sale.Ticket
	number int32
}

// statuses are numbered as in a slot.
var statuses = []sale.EntryStatus{sale.EntryNone, sale.EntryWaiting, sale.EntryOrdered, sale.EntryLeft, sale.EntryBarred}

const waiting = 1

// A queue is one item's part of the line.
type queue struct {
	sku     string
	numbers []int32
	// wants holds each entry's quantity, and zero once it has closed. Nobody waits before head.
	wants []int32
	head  int
	// The entries that wait are counted for each block, and for each quantity.
	inBlock    []int32
	byQuantity map[int32]int
}

// New returns a line that begins with the entries of a draw, in the order that the seed gives them.
// A race has none. All of them count as waiting until Apply says otherwise.
func New(seed sale.Seed, entrants []Entry) *Line {
	l := &Line{bySKU: map[string]int{}, drawn: make([]drawn, len(entrants))}
	tickets := make([]sale.Ticket, len(entrants))
	for i := range entrants {
		tickets[i] = entrants[i].Ticket
	}
	for rank, i := range Shuffle(seed, tickets) {
		l.add(&entrants[i])
		l.drawn[rank] = drawn{entrants[i].Ticket, int32(entrants[i].Number)}
	}
	return l
}

// Apply takes entries that were added or closed, in the order of those changes. A repeat does no harm.
func (l *Line) Apply(changed []Entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := range changed {
		switch e, known := &changed[i], l.slot(changed[i].Number); {
		case e.Status == sale.EntryWaiting && known == slot{}:
			l.add(e)
		case e.Status != sale.EntryWaiting && known.status == waiting:
			l.slots[e.Number].status = uint8(slices.Index(statuses, e.Status))
			l.queues[known.queue].remove(int(known.index))
		}
	}
}

func (l *Line) slot(number int64) slot {
	if number >= int64(len(l.slots)) {
		return slot{}
	}
	return l.slots[number]
}

func (l *Line) add(e *Entry) {
	at, known := l.bySKU[e.SKU]
	if !known {
		at, l.bySKU[e.SKU] = len(l.queues), len(l.queues)
		l.queues = append(l.queues, &queue{sku: e.SKU, byQuantity: map[int32]int{}})
	}
	q, quantity := l.queues[at], int32(e.Quantity)
	if more := int(e.Number) + 1 - len(l.slots); more > 0 {
		l.slots = append(l.slots, make([]slot, more)...)
	}
	l.slots[e.Number] = slot{int32(len(q.wants)), quantity, uint8(at), waiting}

	if len(q.wants)%blockSize == 0 {
		q.inBlock = append(q.inBlock, 0)
	}
	q.inBlock[len(q.inBlock)-1]++
	q.byQuantity[quantity]++
	q.numbers, q.wants = append(q.numbers, int32(e.Number)), append(q.wants, quantity)
}

func (q *queue) remove(index int) {
	if q.byQuantity[q.wants[index]]--; q.byQuantity[q.wants[index]] == 0 {
		delete(q.byQuantity, q.wants[index])
	}
	q.wants[index] = 0
	q.inBlock[index/blockSize]--
	for q.head < len(q.wants) && q.wants[q.head] == 0 {
		q.head++
	}
}

// Position counts from 1 among those who wait for the same item. It is zero for an entry that does not wait.
func (l *Line) Position(number int64) int64 {
	l.mu.RLock()
	defer l.mu.RUnlock()
	s := l.slot(number)
	if s.status != waiting {
		return 0
	}
	q, block := l.queues[s.queue], int(s.index)/blockSize
	position := int32(1)
	for _, count := range q.inBlock[:block] {
		position += count
	}
	for _, quantity := range q.wants[block*blockSize : s.index] {
		position += min(1, quantity)
	}
	return int64(position)
}

// LeastWanted is the smallest quantity of an item that anyone waits for, or zero.
func (l *Line) LeastWanted(sku string) int64 {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if at, known := l.bySKU[sku]; known {
		return int64(l.queues[at].leastWanted())
	}
	return 0
}

func (q *queue) leastWanted() (least int32) {
	for quantity := range q.byQuantity {
		if least == 0 || quantity < least {
			least = quantity
		}
	}
	return least
}

// Heads returns the numbers of the first entries that wait for no more than so many units of an item.
func (l *Line) Heads(sku string, units int64, limit int) (numbers []int64) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	at, known := l.bySKU[sku]
	if !known || int64(l.queues[at].leastWanted()) > units {
		return nil
	}
	q := l.queues[at]
	for i := q.head; i < len(q.wants) && len(numbers) < limit; i++ {
		if quantity := int64(q.wants[i]); quantity > 0 && quantity <= units {
			numbers = append(numbers, int64(q.numbers[i]))
		}
	}
	return numbers
}

// Drawn returns up to limit entries of the draw from a rank on, counting from 0, and the number of all.
func (l *Line) Drawn(from, limit int) (entries []Entry, size int) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	rest := l.drawn[min(from, len(l.drawn)):]
	for _, d := range rest[:min(limit, len(rest))] {
		s := l.slots[d.number]
		entries = append(entries, Entry{int64(d.number), d.ticket, l.queues[s.queue].sku, int64(s.quantity), statuses[s.status]})
	}
	return entries, len(l.drawn)
}
