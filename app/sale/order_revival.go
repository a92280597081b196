package sale

// matchLatePayment handles a payment of the right amount for an expired order.
func (a *Aggregate) matchLatePayment(order *Order, payment Payment, by Actor) {
	if !a.Sale.Settled {
		// Only the gate can decide: it may have granted these units to an order that is still queued.
		payment.Status = PaymentPending
		a.putPaymentWithEvent(payment, Event{Type: PaymentIsLate, Actor: by})
		return
	}
	// A settled sale has no gate and no queued orders, so the ledger decides alone.
	if !a.canTakeUnits(order, a.Sale.Item(order.SKU)) {
		a.declinePayment(order, payment, by)
		return
	}
	order.Generation++
	a.payOrder(order, payment, by)
}

// Revive handles the gate's grant of a new hold to an expired order. Each generation counts only
// once, so that the release of an unused hold cannot free a later hold. A grant is not trusted if a
// rebuild of the gate has dropped it. The order's payment then waits for another grant.
func (a *Aggregate) Revive(grant *Order, trusted bool) {
	order := a.orders[grant.ID]
	if !order.acceptsGeneration(grant.Generation) {
		return
	}
	a.setGeneration(order, grant.Generation)
	if trusted {
		a.decideLatePayments(order, true)
	}
}

func (a *Aggregate) refuseRevival(order *Order, generation int64) {
	if !order.acceptsGeneration(generation) {
		return
	}
	a.setGeneration(order, generation)
	a.decideLatePayments(order, false)
}

// IsRevival reports whether a queued order is a new hold for an order that has expired. The first hold is generation 1.
func (o *Order) IsRevival() bool { return o.Generation > 1 }

// acceptsGeneration reports whether the gate's decision on this hold is new, and still matters.
func (o *Order) acceptsGeneration(generation int64) bool {
	return o.Status == Expired && generation > o.Generation
}

func (a *Aggregate) setGeneration(order *Order, generation int64) {
	order.Generation = generation
	a.changedOrders[order.ID] = true
}

// decideLatePayments lets at most one pending payment revive the order, and declines the others.
func (a *Aggregate) decideLatePayments(order *Order, granted bool) {
	for _, payment := range order.Payments {
		if payment.Status != PaymentPending {
			continue
		}
		if granted && a.canTakeUnits(order, a.Sale.Item(order.SKU)) {
			a.payOrder(order, payment, Actor(payment.Provider))
		} else {
			a.declinePayment(order, payment, ByLedger)
		}
	}
}
