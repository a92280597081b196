package sale

import (
	"maps"
	"slices"
	"time"
)

// An Aggregate is the part of one sale's data that a transaction works on. The ledger loads it,
// the rules change it, and the ledger saves what changed, under the sale's lock.
type Aggregate struct {
	Sale Sale
	Now  time.Time

	// Events lists the changes to orders, oldest first.
	Events []Event

	orders       map[OrderID]*Order
	payments     map[PaymentKey]Payment
	hasLiveOrder map[Shopper]bool
	entries      lineEntries

	changedOrders   map[OrderID]bool
	addedPayments   []PaymentKey
	changedPayments map[PaymentKey]bool
}

// NewAggregate starts from a copy of the sale and of some of its stored orders and payments.
func NewAggregate(s *Sale, now time.Time, orders []Order, payments []Payment) *Aggregate {
	a := &Aggregate{
		Sale:            s.Clone(),
		Now:             now,
		Events:          make([]Event, 0, len(orders)),
		orders:          make(map[OrderID]*Order, len(orders)),
		payments:        map[PaymentKey]Payment{},
		hasLiveOrder:    make(map[Shopper]bool, len(orders)),
		changedOrders:   make(map[OrderID]bool, len(orders)),
		changedPayments: map[PaymentKey]bool{},
	}
	for _, payment := range payments {
		a.payments[payment.PaymentKey] = payment
	}
	for _, order := range orders {
		a.orders[order.ID] = &order
		if order.Status.Live() {
			a.hasLiveOrder[order.Shopper] = true
		}
		for _, payment := range order.Payments {
			a.payments[payment.PaymentKey] = payment
		}
	}
	return a
}

// Order returns the aggregate's own copy of an order, which later commands change, or nil.
func (a *Aggregate) Order(id OrderID) *Order { return a.orders[id] }

// ChangedOrders returns the orders that changed after they were loaded or added.
func (a *Aggregate) ChangedOrders() (orders []*Order) {
	for id := range a.changedOrders {
		orders = append(orders, a.orders[id])
	}
	return orders
}

// ChangedPayments returns the new payments, oldest first, and the loaded payments that changed.
func (a *Aggregate) ChangedPayments() (added, changed []Payment) {
	loaded := maps.Clone(a.changedPayments)
	for _, key := range a.addedPayments {
		added = append(added, a.payments[key])
		delete(loaded, key)
	}
	for key := range loaded {
		changed = append(changed, a.payments[key])
	}
	return added, changed
}

// setStatus is the only place where a stored order changes its status, so it also keeps the item's
// counters. The first event must be the one that describes the change of status.
func (a *Aggregate) setStatus(order *Order, to Status, events ...Event) {
	item := a.Sale.Item(order.SKU)
	wasLive := order.Status.Live()
	switch {
	case wasLive && !to.Live():
		item.Closed++
		if order.WrittenOff {
			item.Lost += order.Quantity
		} else {
			item.Used -= order.Quantity
		}
		delete(a.hasLiveOrder, order.Shopper)
		events[0].NeedsRelease = true
	case !wasLive && to.Live():
		item.Recorded++
		item.Used += order.Quantity
		a.hasLiveOrder[order.Shopper] = true
	}
	if to == Paid {
		item.Sold += order.Quantity
		item.Revenue += order.Amount
	} else if order.Status == Paid {
		item.Sold -= order.Quantity
		item.Revenue -= order.Amount
	}
	if to == Cancelled {
		order.CancelledAt = a.Now
	}
	order.Status = to
	a.addVersion(order, events...)
}

// addVersion makes one new version of an order, and adds the events that describe that version.
func (a *Aggregate) addVersion(order *Order, events ...Event) {
	order.Version++
	a.changedOrders[order.ID] = true
	for _, event := range events {
		event.At = a.Now
		event.Order = *order
		a.Events = append(a.Events, event)
	}
}

// putPayment adds or replaces a payment, both in the aggregate and on the payment's order.
func (a *Aggregate) putPayment(payment Payment) {
	key := payment.PaymentKey
	if _, known := a.payments[key]; !known {
		a.addedPayments = append(a.addedPayments, key)
	}
	a.payments[key] = payment
	a.changedPayments[key] = true

	order := a.orderOf(&payment)
	if order == nil {
		return
	}
	order.Payments = slices.Clone(order.Payments) // Earlier events share the old slice.
	i := slices.IndexFunc(order.Payments, func(p Payment) bool { return p.PaymentKey == key })
	if i >= 0 {
		order.Payments[i] = payment
	} else {
		order.Payments = append(order.Payments, payment)
	}
}

// putPaymentWithEvent is putPayment, and adds an event to the history of the order, if there is one.
func (a *Aggregate) putPaymentWithEvent(payment Payment, event Event) {
	a.putPayment(payment)
	if order := a.orderOf(&payment); order != nil {
		event.PaymentID = payment.ID
		a.addVersion(order, event)
	}
}

// orderOf returns a payment's order, or nil. A payment with a reused id belongs to no order.
func (a *Aggregate) orderOf(payment *Payment) *Order {
	if payment.Reused() {
		return nil
	}
	return a.orders[payment.OrderID]
}
