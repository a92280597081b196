package sale

import "slices"

// MatchEarlyPayments gives orders that were just added the payments that arrived before them.
func (a *Aggregate) MatchEarlyPayments(added []*Order, early []Payment) {
	for _, payment := range early {
		order := a.orderOf(&payment)
		if order == nil || !slices.Contains(added, order) {
			continue
		}
		a.payments[payment.PaymentKey] = payment // The payment is stored already, so it is not new.
		by := Actor(payment.Provider)
		if payment.Status == PaymentRefunded {
			a.reversePayment(payment, PaymentRefunded, Event{Type: RefundWasMade, Actor: by})
		} else {
			a.matchPayment(payment, by)
		}
	}
}

// PayFreeOrders pays those of the orders just added that cost nothing. Each gets a payment of 0,
// so the accounts need no special case.
func (a *Aggregate) PayFreeOrders(added []*Order) {
	for _, order := range added {
		if order.Amount != 0 || order.Status != Unpaid {
			continue
		}
		payment := Payment{
			PaymentKey: PaymentKey{Provider: ProviderShop, ID: "free_" + string(order.ID)},
			OrderID:    order.ID,
			Currency:   order.Currency,
			ReceivedAt: a.Now,
		}
		a.payOrder(order, payment, ByLedger)
	}
}

// storageKey returns the key under which a report is stored. A payment id that another order has
// used cannot pay for this order. But money may have moved, so the report gets a key of its own,
// and a person can look at it.
func (a *Aggregate) storageKey(report *Payment) PaymentKey {
	key := report.PaymentKey
	if first, known := a.payments[key]; known && first.OrderID != report.OrderID {
		key.Reuse = ReuseFor(report.OrderID)
	}
	return key
}

func (a *Aggregate) markPaid(order *Order, key PaymentKey) error {
	if first, known := a.payments[key]; known && first.OrderID != order.ID {
		return Refuse(CodePaymentInUse, "that payment_id was already reported for another order")
	}
	report := Payment{PaymentKey: key, OrderID: order.ID, Amount: order.Amount, Currency: order.Currency}
	a.receivePayment(report, ByAdmin)
	return nil
}

// receivePayment handles a report that money arrived, which may come twice, or after its refund.
func (a *Aggregate) receivePayment(report Payment, by Actor) {
	report.PaymentKey = a.storageKey(&report)
	report.ReceivedAt = a.Now
	stored, known := a.payments[report.PaymentKey]
	switch {
	case !known:
		a.matchPayment(report, by)
	case !stored.Provisional:
		// The report is a repeat.
	case stored.Refunded < report.Amount:
		// The refund that was reported first was only a partial one, so the payment still counts.
		report.Refunded = stored.Refunded
		report.RefundUpdatedAt = stored.RefundUpdatedAt
		report.FailedRefund = stored.FailedRefund
		a.matchPayment(report, by)
	default:
		// The refund that was reported first was of the whole payment.
		stored.Provisional = false
		a.putPayment(stored)
	}
}

// matchPayment gives a payment its first status. An unpaid order can be paid even past its
// deadline, because it still holds its units.
func (a *Aggregate) matchPayment(payment Payment, by Actor) {
	order := a.orderOf(&payment)
	switch {
	case order == nil:
		payment.Status = PaymentUnmatched
		a.putPayment(payment)
	case !payment.hasAmountOf(order):
		a.declinePayment(order, payment, by)
	case order.Status == Unpaid:
		a.payOrder(order, payment, by)
	case order.Status == Expired:
		a.matchLatePayment(order, payment, by)
	default:
		a.declinePayment(order, payment, by)
	}
}

func (p *Payment) hasAmountOf(order *Order) bool {
	return p.Amount == order.Amount && p.Currency == order.Currency
}

func (a *Aggregate) payOrder(order *Order, payment Payment, by Actor) {
	payment.Status = PaymentApplied
	a.putPayment(payment)
	a.setStatus(order, Paid, Event{Type: OrderPaid, Actor: by, PaymentID: payment.ID})
}

// declinePayment asks for the refund of a payment that cannot pay for its order.
func (a *Aggregate) declinePayment(order *Order, payment Payment, by Actor) {
	payment.Shipping = Shipping{}
	event := a.requestRefund(payment, by)
	a.addVersion(order, event)
}
