package sale_test

import (
	"maps"
	"slices"
	"time"

	"pgregory.net/rapid"

	"seckill/app/sale"
)

// A store holds one sale's rows between transactions. Like the ledger, it saves only what the
// aggregate lists as changed, so a change that is not listed is lost and the test fails.
type store struct {
	sale     sale.Sale
	orders   map[sale.OrderID]sale.Order
	payments []sale.Payment
	entries  []sale.Entry
	events   []sale.Event
}

func (s *store) transact(t *rapid.T, now time.Time, work func(*sale.Aggregate)) {
	orders := make([]sale.Order, 0, len(s.orders))
	for _, order := range s.orders {
		order.Payments = s.paymentsOf(order.ID)
		orders = append(orders, order)
	}
	aggregate := sale.NewAggregate(&s.sale, now, orders, s.payments)
	aggregate.LoadEntries(s.waitingEntries())
	work(aggregate)

	checkLineVersion(t, s.sale.Line.Version, aggregate)
	s.sale = aggregate.Sale
	s.events = append(s.events, aggregate.Events...)
	for _, order := range aggregate.ChangedOrders() {
		s.orders[order.ID] = *order
	}
	s.savePayments(aggregate)
	s.saveEntries(aggregate)
}

func (s *store) savePayments(aggregate *sale.Aggregate) {
	added, changed := aggregate.ChangedPayments()
	for _, payment := range changed {
		i := slices.IndexFunc(s.payments, func(old sale.Payment) bool { return old.PaymentKey == payment.PaymentKey })
		s.payments[i] = payment
	}
	s.payments = append(s.payments, added...)
}

func (s *store) saveEntries(aggregate *sale.Aggregate) {
	added, closed, claimsChanged := aggregate.ChangedEntries()
	for _, entry := range added {
		s.entries = append(s.entries, *entry)
	}
	for _, entry := range slices.Concat(closed, claimsChanged) {
		s.entries[entry.Number-1] = *entry
	}
}

func (s *store) record(t *rapid.T, now time.Time, queued []*sale.Order) (added []*sale.Order) {
	s.transact(t, now, func(aggregate *sale.Aggregate) {
		added = aggregate.AddOrders(queued)
		for _, order := range added {
			s.orders[order.ID] = *order
		}
		aggregate.CloseEntries(added)
		aggregate.MatchEarlyPayments(added, s.payments)
	})
	return added
}

func (s *store) paymentsOf(id sale.OrderID) (payments []sale.Payment) {
	for _, payment := range s.payments {
		if payment.OrderID == id && !payment.Reused() {
			payments = append(payments, payment)
		}
	}
	return payments
}

func (s *store) waitingEntries() (waiting []sale.Entry) {
	for _, entry := range s.entries {
		if entry.Status == sale.EntryWaiting {
			waiting = append(waiting, entry)
		}
	}
	return waiting
}

func (s *store) liveOrderOf(shopper sale.Shopper) sale.OrderID {
	for id, order := range s.orders {
		if order.Shopper == shopper && order.Status.Live() {
			return id
		}
	}
	return ""
}

// orderIDs is sorted, so that a seed always gives the same steps and the same failure.
func (s *store) orderIDs() []sale.OrderID { return slices.Sorted(maps.Keys(s.orders)) }
