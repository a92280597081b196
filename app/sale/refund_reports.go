package sale

// This file handles what providers report about refunds. Reports may come twice and in any order.
// So each one carries the total refunded so far, and the provider's time (RefundUpdatedAt) says
// which one is newer. A provider that gives no time can only raise the total of completed refunds.

// applyCompletedRefund handles a report whose Amount is the total refunded so far.
func (a *Aggregate) applyCompletedRefund(report Payment, by Actor) {
	report.PaymentKey = a.storageKey(&report)
	payment, known := a.payments[report.PaymentKey]
	if !known {
		// The refund was reported before its payment.
		payment = Payment{
			PaymentKey:  report.PaymentKey,
			OrderID:     report.OrderID,
			Currency:    report.Currency,
			ReceivedAt:  a.Now,
			Provisional: true,
		}
	}
	if !payment.acceptsRefundReport(&report) {
		return
	}
	isNewer := report.RefundUpdatedAt.After(payment.RefundUpdatedAt)
	if isNewer {
		payment.RefundUpdatedAt = report.RefundUpdatedAt
	}
	if payment.Provisional {
		payment.Amount = max(payment.Amount, report.Amount)
	}

	wasFullyRefunded := payment.Status == PaymentRefunded
	previousTotal := payment.Refunded
	reportedTotal := min(report.Amount, payment.Amount)
	totalRises := reportedTotal > previousTotal
	// A newer report with a lower total means that a refund has failed in between.
	totalMayFall := isNewer && !wasFullyRefunded
	if totalRises || totalMayFall {
		payment.Refunded = reportedTotal
	}
	if payment.Refunded < payment.Amount {
		payment.FailedRefund = "" // A partial refund has succeeded, so refunds work again.
	}

	// A provisional payment can be completed more than once, since its amount rises with the total.
	completesRefund := payment.Refunded == payment.Amount && (!wasFullyRefunded || totalRises)
	switch {
	case completesRefund:
		a.reversePayment(payment, PaymentRefunded, Event{Type: RefundWasMade, Actor: by})
	case payment.Refunded != previousTotal:
		a.putPaymentWithEvent(payment, Event{Type: RefundWasPartly, Actor: by})
	case isNewer:
		a.putPayment(payment)
	}
}

// applyPendingRefund keeps a payment due for a refund while that refund is in progress. A refund
// of the whole payment closes the order at once, so that the shop does not ship it meanwhile.
func (a *Aggregate) applyPendingRefund(report Payment) {
	payment, known := a.payments[report.PaymentKey]
	if !known || payment.Status == PaymentRefunded || !payment.acceptsRefundReport(&report) {
		return
	}
	totalChanges := report.Refunded != payment.Refunded
	retriesFailedRefund := payment.FailedRefund != ""
	payment.Refunded = report.Refunded
	payment.FailedRefund = ""
	if !report.RefundUpdatedAt.IsZero() {
		payment.RefundUpdatedAt = report.RefundUpdatedAt
	}

	by := Actor(report.Provider)
	switch {
	case payment.Status != PaymentRefundDue:
		a.reversePayment(payment, PaymentRefundDue, Event{Type: RefundIsDue, Actor: by})
	case totalChanges:
		a.putPaymentWithEvent(payment, Event{Type: RefundWasPartly, Actor: by})
	case retriesFailedRefund:
		a.putPayment(payment)
	}
}

// applyFailedRefund handles a report that a refund of Amount failed. It takes the new total from
// the report and does not subtract, because the failure may be reported before the refund itself.
func (a *Aggregate) applyFailedRefund(report Payment) {
	payment, known := a.payments[report.PaymentKey]
	if !known {
		return
	}
	wasFullyRefunded := payment.Status == PaymentRefunded
	isRepeat := report.FailedRefund == payment.FailedRefund
	isOlder := report.RefundUpdatedAt.Before(payment.RefundUpdatedAt)
	// An older failure no longer matters if the whole payment has been refunded since, perhaps by
	// other means, or if the total already allows for the failure.
	isSuperseded := isOlder && (wasFullyRefunded || report.Refunded == payment.Refunded)
	if isRepeat || isSuperseded {
		return
	}

	by := Actor(report.Provider)
	otherRefundsCoverPayment := report.Refunded >= payment.Amount
	if otherRefundsCoverPayment {
		report.Amount = report.Refunded
		a.applyCompletedRefund(report, by)
		return
	}

	payment.Refunded = report.Refunded
	if !isOlder {
		payment.FailedRefund = report.FailedRefund
		payment.RefundUpdatedAt = report.RefundUpdatedAt
	}
	wouldHaveCompletedRefund := report.Refunded+report.Amount >= payment.Amount
	fullRefundFailed := !isOlder && (wasFullyRefunded || wouldHaveCompletedRefund)
	switch {
	case a.orderOf(&payment) == nil:
		payment.Status = PaymentUnmatched
		a.putPayment(payment)
	case fullRefundFailed && payment.Status != PaymentRefundDue:
		a.reversePayment(payment, PaymentRefundDue, Event{Type: RefundIsDue, Actor: by})
	default:
		a.putPaymentWithEvent(payment, Event{Type: RefundHasFailed, Actor: by})
	}
}

// acceptsRefundReport reports whether a report is about this payment, and is not out of date.
func (p *Payment) acceptsRefundReport(report *Payment) bool {
	if p.OrderID != report.OrderID || p.Currency != report.Currency {
		return false
	}
	if p.FailedRefund != "" {
		// A report that is no newer than the failure may be about the very refund that failed.
		return report.RefundUpdatedAt.After(p.RefundUpdatedAt)
	}
	return report.RefundUpdatedAt.IsZero() || !report.RefundUpdatedAt.Before(p.RefundUpdatedAt)
}

// reversePayment makes a payment refunded, or due for a refund. It closes the order that the
// payment paid, or would have paid if the reports had come in order.
func (a *Aggregate) reversePayment(payment Payment, to PaymentStatus, event Event) {
	order := a.orderOf(&payment)
	paidOrder := payment.Status == PaymentApplied
	wouldHavePaidOrder := order != nil && order.Status == Unpaid && payment.hasAmountOf(order)
	if payment.Status == PaymentPending {
		payment.Shipping = Shipping{} // The late payment can no longer revive its order.
	}
	payment.Status = to
	if !paidOrder && !wouldHavePaidOrder {
		a.putPaymentWithEvent(payment, event)
		return
	}
	a.putPayment(payment)
	order.WrittenOff = true // Nobody said that the goods came back, so they are not sold again.
	event.PaymentID = payment.ID
	a.setStatus(order, Refunded, Event{Type: OrderRefunded, Actor: event.Actor, PaymentID: payment.ID}, event)
}
