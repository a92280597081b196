package sale

import (
	"fmt"
	"slices"
)

// An Action is something that can be done to a recorded order.
type Action int

// The actions. Each is safe to repeat.
const (
	// Cancel closes an unpaid order for its shopper.
	Cancel Action = iota + 1
	// StartCheckout holds an unpaid order past its deadline for its shopper.
	StartCheckout
	// Expire closes an unpaid order if it is due.
	Expire
	// MarkPaid takes the shop's word that the full amount arrived.
	MarkPaid
	// Refund closes a paid order, and owes its payment back.
	Refund
	// PaymentSucceeded takes a provider's word that money arrived.
	PaymentSucceeded
	// PaymentWasRefunded takes a provider's word that money went back.
	PaymentWasRefunded
)

// A Command is an action on one order.
type Command struct {
	Action  Action
	OrderID OrderID
	// Shopper is who asks, for Cancel and StartCheckout.
	Shopper Shopper
	// Payment is what a provider reported. MarkPaid needs only its key.
	Payment Payment
	// Restock says whether a Refund puts the units back on sale.
	Restock bool
}

// Apply carries out a command, or refuses it and changes nothing.
// A provider's report is stored even without its order, and is never refused.
func (b *Book) Apply(c Command) error {
	order := b.orders[c.OrderID]
	switch c.Action {
	case PaymentSucceeded:
		b.receive(c.Payment, ByProvider)
		return nil
	case PaymentWasRefunded:
		b.confirmRefund(c.Payment)
		return nil
	case Cancel, StartCheckout:
		if order != nil && order.Shopper != c.Shopper {
			return ErrNoSuchOrder
		}
	case Expire, MarkPaid, Refund:
	}

	switch {
	case order == nil:
		return ErrNoSuchOrder
	case c.Action == Cancel:
		return b.cancel(order)
	case c.Action == StartCheckout:
		return b.startCheckout(order)
	case c.Action == MarkPaid:
		return b.markPaid(order, c.Payment.PaymentKey)
	case c.Action == Refund:
		return b.refund(order, c.Restock)
	case order.Status == Unpaid && !b.Now.Before(order.ExpiresAt.Add(order.Grace)):
		b.move(order, Expired, ByDeadline)
	}
	return nil
}

// MatchEarly gives just-placed orders the payments that arrived before them.
func (b *Book) MatchEarly(unmatched []Payment) {
	for _, payment := range unmatched {
		if b.orders[payment.OrderID] != nil {
			b.payments[payment.PaymentKey] = payment
			b.match(payment, ByProvider)
		}
	}
}

func (b *Book) cancel(order *Order) error {
	switch order.Status {
	case Unpaid:
		b.move(order, Cancelled, ByShopper)
	case Paid, Refunded:
		return Refuse(CodeNotCancellable, fmt.Sprintf("the order is %s", order.Status))
	default: // already closed without payment, which is all that the shopper asks
	}
	return nil
}

func (b *Book) startCheckout(order *Order) error {
	if order.Status != Unpaid {
		return Refuse(CodeNotPayable, fmt.Sprintf("the order is %s", order.Status))
	}
	if !b.Now.Before(order.ExpiresAt) {
		return Refuse(CodeNotPayable, "the order's time to pay is over")
	}
	if order.Grace != CheckoutGrace {
		order.Grace = CheckoutGrace
		b.changedOrders[order.ID] = true
	}
	return nil
}

func (b *Book) markPaid(order *Order, key PaymentKey) error {
	if known, ok := b.payments[key]; ok && known.OrderID != order.ID {
		return Refuse(CodePaymentInUse, "that payment_id was already reported for another order")
	}
	b.receive(Payment{PaymentKey: key, OrderID: order.ID, Amount: order.Amount, Currency: order.Currency}, ByAdmin)
	return nil
}

func (b *Book) refund(order *Order, restock bool) error {
	if order.Status == Refunded {
		return nil
	}
	if order.Status != Paid {
		return Refuse(CodeNotRefundable, fmt.Sprintf("the order is %s, not paid", order.Status))
	}
	for _, payment := range slices.Clone(order.Payments) {
		if payment.Status == PaymentApplied {
			payment.Status = PaymentRefundDue
			b.store(payment)
		}
	}
	order.WrittenOff = !restock
	b.move(order, Refunded, ByAdmin)
	return nil
}

func (b *Book) receive(payment Payment, by Actor) {
	payment.ReceivedAt = b.Now
	if known, ok := b.payments[payment.PaymentKey]; ok {
		// A partial refund that overtook its payment was stored as if it were the whole of it.
		overtaken := known.Status == PaymentRefunded && known.OrderID == payment.OrderID && known.Amount < payment.Amount
		if !overtaken {
			return
		}
		payment.Refunded = known.Refunded
	}
	b.match(payment, by)
}

// match decides what a payment is: an overdue order that still holds its units can still be paid.
func (b *Book) match(payment Payment, by Actor) {
	switch order := b.orders[payment.OrderID]; {
	case order == nil:
		payment.Status = PaymentUnmatched
		b.store(payment)
	case order.Status == Unpaid && payment.Amount == order.Amount && payment.Currency == order.Currency:
		payment.Status = PaymentApplied
		b.store(payment)
		b.move(order, Paid, by)
	default:
		payment.Status = PaymentRefundDue
		b.store(payment)
		b.note(order, Event{Type: "payment." + string(payment.Status), Actor: by})
	}
}

func (b *Book) confirmRefund(report Payment) {
	payment, known := b.payments[report.PaymentKey]
	if !known {
		payment = report
		payment.ReceivedAt = b.Now
	} else if payment.OrderID != report.OrderID || payment.Currency != report.Currency || payment.Status == PaymentRefunded {
		return
	}
	payment.Refunded = max(payment.Refunded, min(report.Amount, payment.Amount))
	if payment.Refunded < payment.Amount {
		b.store(payment)
		return
	}

	paidTheOrder := payment.Status == PaymentApplied
	payment.Status = PaymentRefunded
	b.store(payment)
	switch order := b.orders[payment.OrderID]; {
	case paidTheOrder:
		// Nobody said that the goods came back, so they are not sold again.
		order.WrittenOff = true
		b.move(order, Refunded, ByProvider)
	case order != nil:
		b.note(order, Event{Type: "payment." + string(payment.Status), Actor: ByProvider})
	}
}
