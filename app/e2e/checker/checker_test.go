package checker

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// A history has Ann leave the line and join again behind Bob. Bob is served first, and then Ann.
type history struct {
	journal             *Journal
	left, bob, rejoined *entryRow
	orders              map[string]*orderRow
}

func second(n int64) time.Time { return time.Unix(n, 0) }

func newHistory() *history {
	h := &history{journal: NewJournal(), orders: map[string]*orderRow{}}
	join := func(number int64, shopper string, label Label) *entryRow {
		who := Joiner{"sale_1", shopper}
		h.journal.visits[label] = &Visit{
			Joiner: who, Label: label, AskedAt: second(10 * number), placedAt: second(10*number + 1),
		}
		return &entryRow{Joiner: who, Number: number, Label: label, SKU: "42", Quantity: 1, Version: number}
	}
	h.left, h.bob, h.rejoined = join(1, "ann", "left"), join(2, "bob", "bob"), join(3, "ann", "rejoined")
	h.left.Status = "left"
	h.journal.visits["left"].leavingAt = second(15)
	h.journal.visits["left"].hasLeft = true
	for _, e := range []*entryRow{h.bob, h.rejoined} {
		e.Status = "ordered"
		e.OrderID = string(e.Label)
		order := h.addOrder(e.OrderID, second(40+e.Number))
		order.Shopper, order.Label, order.Offered = e.Shopper, e.Label, true
	}
	return h
}

func (h *history) addOrder(id string, at time.Time) *orderRow {
	h.orders[id] = &orderRow{
		Order: Order{ID: id, SaleID: "sale_1", SKU: "42", Quantity: 1, Status: "expired"}, CreatedAt: at,
	}
	return h.orders[id]
}

func (h *history) broken() []Promise {
	var v Verdict
	entries := []*entryRow{h.left, h.bob, h.rejoined}
	slices.SortFunc(entries, func(a, b *entryRow) int { return int(a.Number - b.Number) })
	c := Checker{Journal: h.journal}
	c.checkEntries(&v, entries, h.orders, []itemRow{{Item: Item{"sale_1", "42"}}})
	c.checkKeys(&v, h.orders)
	return slices.Sorted(maps.Keys(v.Broken))
}

func TestCheckerJudgesEachEntryAndKey(t *testing.T) {
	unfair, lost, unsafe := []Promise{LineIsFair}, []Promise{NeverLost}, []Promise{RepeatsAreSafe}
	for name, c := range map[string]struct {
		change func(*history)
		want   []Promise
	}{
		"a fair history":                  {func(*history) {}, nil},
		"a newcomer buys after she left":  {func(h *history) { h.addOrder("direct", second(16)) }, nil},
		"a newcomer buys before she left": {func(h *history) { h.addOrder("direct", second(14)) }, unfair},
		"a rejoiner is served first":      {func(h *history) { h.bob.Version = 9 }, unfair},
		"a rejoiner is numbered first": {func(h *history) {
			h.bob.Number, h.rejoined.Number, h.bob.Version = 3, 2, 9
		}, unfair},
		"an old offer closes the new entry": {func(h *history) { h.orders["rejoined"].Label = "left" }, unfair},
		"an offer closes no entry": {func(h *history) {
			h.addOrder("stray", second(50)).Offered = true
		}, unfair},
		"a rejoiner gets no entry": {func(h *history) {
			h.journal.visits["third"] = &Visit{Joiner: h.left.Joiner}
		}, lost},
		"a place is left unasked": {func(h *history) {
			h.journal.visits["left"].leavingAt = time.Time{}
		}, lost},
		"a key makes two orders": {func(h *history) {
			h.journal.RecordKey("key")
			h.addOrder("first", second(1)).Label = "key"
			h.addOrder("second", second(2)).Label = "key"
		}, unsafe},
		"a key gets another's closed order": {func(h *history) {
			h.journal.RecordPurchase(Purchase{Key: "key"}, h.orders["bob"].Order, false)
		}, unsafe},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHistory()
			c.change(h)
			assert.Equal(t, c.want, h.broken())
		})
	}
}
