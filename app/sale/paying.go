package sale

import "slices"

// This file decides what money that arrives is for.

// MatchEarly gives just-placed orders the payments that arrived before them.
func (b *Book) MatchEarly(placed []*Order, early []Payment) {
	for _, payment := range early {
		order := b.orders[payment.OrderID]
		if order == nil || !slices.Contains(placed, order) {
			continue
		}
		b.payments[payment.PaymentKey] = payment
		if by := Actor(payment.Provider); payment.Status == PaymentRefunded {
			b.takeBack(payment, PaymentRefunded, Event{Type: RefundWasMade, Actor: by})
		} else {
			b.match(payment, by)
		}
	}
}

func (b *Book) markPaid(order *Order, key PaymentKey) error {
	if known, ok := b.payments[key]; ok && known.OrderID != order.ID {
		return Refuse(CodePaymentInUse, "that payment_id was already reported for another order")
	}
	b.receive(Payment{PaymentKey: key, OrderID: order.ID, Amount: order.Amount, Currency: order.Currency}, ByAdmin)
	return nil
}

func (b *Book) receive(report Payment, by Actor) {
	report.ReceivedAt = b.Now
	known, ok := b.payments[report.PaymentKey]
	switch {
	case !ok:
		b.match(report, by)
	case !known.Provisional || known.OrderID != report.OrderID:
	case known.Refunded < report.Amount:
		report.Refunded, report.RefundNewsAt, report.FailedRefund = known.Refunded, known.RefundNewsAt, known.FailedRefund
		b.match(report, by)
	default:
		known.Provisional = false
		b.store(known)
	}
}

// match decides what a payment is. An overdue order that still holds its units can still be paid.
func (b *Book) match(payment Payment, by Actor) {
	switch order := b.orders[payment.OrderID]; {
	case order == nil:
		payment.Status = PaymentUnmatched
		b.store(payment)
	case !payment.covers(order):
		b.oweBack(order, payment, by)
	case order.Status == Unpaid:
		b.pay(order, payment, by)
	case order.Status == Expired && b.Sale.Settled && b.fits(order, b.Sale.Item(order.SKU)):
		order.Generation++
		b.pay(order, payment, by)
	case order.Status == Expired && !b.Sale.Settled:
		// The gate may have granted these units to an order that the ledger has yet to see.
		payment.Status = PaymentPending
		b.store(payment)
		b.note(order, Event{Type: PaymentIsLate, Actor: by, PaymentID: payment.ID})
	default:
		b.oweBack(order, payment, by)
	}
}

func (p *Payment) covers(order *Order) bool {
	return p.Amount == order.Amount && p.Currency == order.Currency
}

func (b *Book) pay(order *Order, payment Payment, by Actor) {
	payment.Status = PaymentApplied
	b.store(payment)
	b.move(order, Paid, Event{Type: OrderPaid, Actor: by, PaymentID: payment.ID})
}

func (b *Book) oweBack(order *Order, payment Payment, by Actor) {
	payment.Status, payment.Shipping = PaymentRefundDue, Shipping{}
	b.store(payment)
	b.note(order, Event{Type: RefundIsDue, Actor: by, PaymentID: payment.ID})
}

// Revive takes the gate's grant of a new hold to an expired order. Each generation is heard once, so that
// the release of a hold that came to nothing cannot free a later one. A grant that a rebuild has dropped
// is not trusted, and its payment waits for another.
func (b *Book) Revive(grant *Order, trusted bool) {
	order := b.orders[grant.ID]
	if order.Status != Expired || grant.Generation <= order.Generation {
		return
	}
	b.setGeneration(order, grant.Generation)
	if trusted {
		b.decideLatePayments(order, true)
	}
}

func (b *Book) setGeneration(order *Order, generation int64) {
	order.Generation, b.changedOrders[order.ID] = generation, true
}

func (b *Book) decideLatePayments(order *Order, granted bool) {
	for _, payment := range order.Payments {
		switch {
		case payment.Status != PaymentPending:
		case granted && b.fits(order, b.Sale.Item(order.SKU)):
			b.pay(order, payment, Actor(payment.Provider))
		default:
			b.oweBack(order, payment, ByLedger)
		}
	}
}
