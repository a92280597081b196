package sale_test

import "seckill/app/sale"

type modelEntry struct {
	number   int64
	shopper  sale.Shopper
	quantity int64
	isMember bool
	status   sale.EntryStatus
	order    sale.OrderID
	inDraw   bool
}

func (m *model) waitingEntryOf(shopper sale.Shopper) *modelEntry {
	for _, e := range m.entries {
		if e.shopper == shopper && e.status == sale.EntryWaiting {
			return e
		}
	}
	return nil
}

// holdDrawIfDue enters exactly those who are waiting at this moment.
func (m *model) holdDrawIfDue() {
	if !m.awaitsDraw || m.now.Before(m.startsAt) {
		return
	}
	m.awaitsDraw = false
	for _, e := range m.entries {
		e.inDraw = e.status == sale.EntryWaiting
		if !e.inDraw {
			m.reached["entry closed before the draw"] = true
		}
	}
}

func (m *model) join(shopper sale.Shopper, quantity int64, isMember bool) sale.Code {
	if e := m.waitingEntryOf(shopper); e != nil {
		e.isMember = isMember // An offer goes by the token with which the shopper last joined.
		if e.quantity != quantity {
			return sale.CodeAlreadyInLine
		}
		return accepted
	}
	switch {
	case m.membersOnly && !isMember:
		return sale.CodeNotEligible
	case quantity > m.maxQuantity:
		return sale.CodeInvalid
	case !m.now.Before(m.endsAt):
		return sale.CodeEnded
	}
	if len(m.entries) > 0 && m.entries[0].inDraw {
		m.reached["entry added after the draw"] = true
	}
	m.entries = append(m.entries, &modelEntry{
		number:   int64(len(m.entries) + 1),
		shopper:  shopper,
		quantity: quantity,
		isMember: isMember,
		status:   sale.EntryWaiting,
	})
	return accepted
}

func (m *model) leave(shopper sale.Shopper) {
	if e := m.waitingEntryOf(shopper); e != nil {
		e.status = sale.EntryLeft
	}
}

// allocate returns the numbers of the entries that get an offer. An offer leaves its entry waiting
// until the order is recorded.
func (m *model) allocate(shoppers []sale.Shopper, facts map[sale.Shopper]sale.ShopperFacts) (numbers []int64) {
	left := stock - m.usedUnits()
	for _, shopper := range shoppers {
		e := m.waitingEntryOf(shopper)
		live := m.liveOrderOf(shopper)
		mayOrder := !facts[shopper].Blocked && facts[shopper].Lapses < maxLapses*sale.OneLapse
		meetsTerms := e.quantity <= m.maxQuantity && (e.isMember || !m.membersOnly)
		switch {
		case e.quantity > left:
			m.reached["entry skipped for its quantity"] = true
		case live != "":
			e.status = sale.EntryOrdered
			e.order = live
		case mayOrder && meetsTerms:
			numbers = append(numbers, e.number)
			left -= e.quantity
		default:
			m.reached["entry barred"] = true
			e.status = sale.EntryBarred
		}
	}
	return numbers
}

// closeEntryFor states that a new order ends its shopper's wait, and that an offer is good only
// while the very entry that it was made for is waiting.
func (m *model) closeEntryFor(order *sale.Order) {
	o := m.orders[order.ID]
	if o.status != sale.Unpaid {
		return
	}
	waiting := m.waitingEntryOf(order.Shopper)
	if order.Offered {
		madeFor := m.entries[order.Entry-1]
		if madeFor.status == sale.EntryLeft && waiting == nil {
			m.reached["offer for an entry that was left"] = true
		} else if madeFor.status == sale.EntryLeft && waiting.quantity == madeFor.quantity {
			m.reached["offer for an entry that was left and rejoined"] = true
		}
		if madeFor.status != sale.EntryWaiting {
			o.status = sale.Cancelled
			return
		}
	}
	if waiting != nil {
		waiting.status = sale.EntryOrdered
		waiting.order = order.ID
	}
}
