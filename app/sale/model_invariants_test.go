package sale_test

import (
	"slices"

	"pgregory.net/rapid"

	"seckill/app/sale"
)

// same is require.Equal without the reflection, since the invariants are checked very often.
func same[T comparable, S any](t *rapid.T, want, got T, what string, subject S) {
	if want != got {
		t.Helper()
		t.Fatalf("%s %v: want %v, got %v", what, subject, want, got)
	}
}

// Check runs after every step.
func (x *machine) Check(t *rapid.T) {
	x.checkOrders(t)
	x.checkUnits(t)
	x.checkPayments(t)
	x.checkMoney(t)
	x.checkEntries(t)
	x.checkEvents(t)
}

func (x *machine) checkOrders(t *rapid.T) {
	same(t, len(x.model.orders), len(x.store.orders), "the number of", "orders")
	hasLiveOrder := map[sale.Shopper]bool{}
	for _, id := range x.store.orderIDs() {
		order := x.store.orders[id]
		want := x.model.orders[id]
		same(t, want.status, order.Status, "the status of", id)
		same(t, want.writtenOff, order.WrittenOff, "the write-off of", id)
		if order.Status.Live() {
			same(t, false, hasLiveOrder[order.Shopper], "a second live order of", order.Shopper)
			hasLiveOrder[order.Shopper] = true
		}
	}
}

// checkDeadline is called when the rules have just looked at an order's deadline. At other times
// the order may not show the sale's extension yet.
func (x *machine) checkDeadline(t *rapid.T, order *sale.Order) {
	same(t, x.model.deadline(x.model.orders[order.ID]), order.ExpiresAt, "the deadline of", order.ID)
}

func (x *machine) checkUnits(t *rapid.T) {
	item := x.store.sale.Items[0]
	sold := x.model.countUnits(func(o *modelOrder) bool { return o.status == sale.Paid })
	lost := x.model.countUnits(func(o *modelOrder) bool { return o.writtenOff })
	same(t, false, item.Used > stock, "overselling of", sku)
	same(t, x.model.usedUnits(), item.Used, "the used units of", sku)
	same(t, sold, item.Sold, "the sold units of", sku)
	same(t, lost, item.Lost, "the lost units of", sku)
}

func (x *machine) checkPayments(t *rapid.T) {
	same(t, len(x.model.payments), len(x.store.payments), "the number of", "payments")
	for i, p := range x.store.payments {
		got := modelPayment{id: p.ID, order: p.OrderID, amount: p.Amount, status: p.Status, reused: p.Reused()}
		same(t, *x.model.payments[i], got, "payment", p.ID)
	}
}

// checkMoney is the audit that the manual describes. It does not use the model.
func (x *machine) checkMoney(t *rapid.T) {
	var applied int64
	appliedByOrder := map[sale.OrderID]int{}
	isApplied := map[string]bool{}
	for _, p := range x.store.payments {
		order := x.store.orders[p.OrderID]
		switch p.Status {
		case sale.PaymentApplied:
			same(t, order.Amount, p.Amount, "the amount of", p.ID)
			same(t, false, isApplied[p.ID], "a second order paid by", p.ID)
			isApplied[p.ID] = true
			appliedByOrder[p.OrderID]++
			applied += p.Amount
		case sale.PaymentPending:
			same(t, sale.Expired, order.Status, "the order of the pending payment", p.ID)
			same(t, false, x.store.sale.Settled, "a settled sale with the pending payment", p.ID)
		case sale.PaymentRefunded:
			same(t, p.Amount, p.Refunded, "the refunded amount of", p.ID)
		default:
		}
	}
	for _, id := range x.store.orderIDs() {
		want := 0
		if x.store.orders[id].Status == sale.Paid {
			want = 1
		}
		same(t, want, appliedByOrder[id], "the applied payments of", id)
	}
	item := x.store.sale.Items[0]
	same(t, applied, item.Revenue, "the revenue of", sku)
	same(t, item.Sold*price, item.Revenue, "the price of the sold units of", sku)
}

func (x *machine) checkEntries(t *rapid.T) {
	s := &x.store.sale
	same(t, len(x.model.entries), len(x.store.entries), "the number of", "entries")
	same(t, int64(len(x.model.entries)), s.Line.Length, "the length of", "the line")
	same(t, x.model.awaitsDraw, s.AwaitsDraw(), "the wait for", "the draw")
	isWaiting := map[sale.Shopper]bool{}
	for i := range x.store.entries {
		e := &x.store.entries[i]
		got := modelEntry{
			number:   e.Number,
			shopper:  e.Shopper,
			quantity: e.Quantity,
			isMember: e.Claims.Has(memberClaim),
			status:   e.Status,
			order:    e.OrderID,
			inDraw:   s.Line.WasInDraw(e),
		}
		same(t, *x.model.entries[i], got, "entry", e.Number)
		same(t, price, *e.Price, "the price of entry", e.Number)
		if e.Status == sale.EntryWaiting {
			same(t, false, isWaiting[e.Shopper], "a second waiting entry of", e.Shopper)
			isWaiting[e.Shopper] = true
		}
	}
	same(t, int64(len(isWaiting)), s.Waiting(), "the number of", "waiting entries")
}

// checkLineVersion checks one transaction. Every process follows the line by these versions.
func checkLineVersion(t *rapid.T, before int64, aggregate *sale.Aggregate) {
	added, closed, _ := aggregate.ChangedEntries()
	want := before
	for _, entry := range slices.Concat(added, closed) {
		want = before + 1
		same(t, want, entry.Version, "the version of entry", entry.Number)
	}
	same(t, want, aggregate.Sale.Line.Version, "the version of", "the line")
}

// A history is what the shop and the gate have learnt from the events so far.
type history struct {
	eventsRead int
	versions   map[sale.OrderID]int64
	released   map[hold]bool
	refundsDue map[orderPayment]bool
	offered    map[sale.OrderID]bool
}

type hold struct {
	order      sale.OrderID
	generation int64
}

type orderPayment struct {
	order   sale.OrderID
	payment string
}

func newHistory() history {
	return history{
		versions:   map[sale.OrderID]int64{},
		released:   map[hold]bool{},
		refundsDue: map[orderPayment]bool{},
		offered:    map[sale.OrderID]bool{},
	}
}

func (h *history) read(t *rapid.T, event *sale.Event) {
	h.eventsRead++
	id := event.Order.ID
	rise := event.Order.Version - max(1, h.versions[id])
	same(t, true, rise == 0 || rise == 1, "consecutive versions of", id)
	h.versions[id] = event.Order.Version
	if event.NeedsRelease && event.Type != sale.OrderRestocked {
		released := hold{id, event.Order.Generation}
		same(t, false, h.released[released], "a second release of", released)
		h.released[released] = true
	}
	if event.Type == sale.RefundIsDue {
		h.refundsDue[orderPayment{id, event.PaymentID}] = true
	}
	if event.Type == sale.OrderOffered {
		h.offered[id] = true
	}
}

func (x *machine) checkEvents(t *rapid.T) {
	h := &x.history
	for _, event := range x.store.events[h.eventsRead:] {
		h.read(t, &event)
		x.model.reached[string(event.Type)] = true
	}
	for _, id := range x.store.orderIDs() {
		order := x.store.orders[id]
		same(t, max(1, h.versions[id]), order.Version, "the version of", id)
		// An expired order's generation also rises with each revival that fails.
		if order.Status != sale.Expired {
			same(t, !order.Status.Live(), h.released[hold{id, order.Generation}], "the release of", id)
		}
	}
	for _, p := range x.store.payments {
		if p.Status == sale.PaymentRefundDue {
			same(t, true, h.refundsDue[orderPayment{p.OrderID, p.ID}], "the refund_due event of", p.ID)
		}
	}
	for _, offer := range x.offers {
		closedItsEntry := x.model.entries[offer.Entry-1].order == offer.ID
		same(t, closedItsEntry, h.offered[offer.ID], "the offered event of", offer.ID)
	}
}
