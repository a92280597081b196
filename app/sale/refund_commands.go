package sale

import (
	"fmt"
	"slices"
	"time"
)

// This file has the refunds that we start or confirm. The providers' reports are in refund_reports.go.

func (a *Aggregate) refund(order *Order, restock bool) error {
	if order.Status == Refunded {
		return a.refundAgain(order, restock)
	}
	applied := slices.IndexFunc(order.Payments, func(p Payment) bool { return p.Status == PaymentApplied })
	if applied < 0 {
		return Refuse(CodeNotRefundable, fmt.Sprintf("the order is %s, not paid", order.Status))
	}
	payment := order.Payments[applied]
	payment.FailedRefund = ""
	order.WrittenOff = !restock
	paymentEvent := a.requestRefund(payment, ByAdmin)
	a.setStatus(order, Refunded, Event{Type: OrderRefunded, Actor: ByAdmin, PaymentID: payment.ID}, paymentEvent)
	return nil
}

// refundAgain applies only the choice to restock, since the order is refunded already. An operator
// needs this after a refund made at the provider, which writes the units off.
func (a *Aggregate) refundAgain(order *Order, restock bool) error {
	switch {
	case restock && order.WrittenOff:
		item := a.Sale.Item(order.SKU)
		item.Lost -= order.Quantity
		item.Used -= order.Quantity
		item.Closed++
		order.WrittenOff = false
		a.addVersion(order, Event{Type: OrderRestocked, Actor: ByAdmin, NeedsRelease: true})
	case !restock && !order.WrittenOff:
		return Refuse(CodeNotRefundable,
			"the order is refunded already, and its units went back on sale; cut the stock to take them off")
	}
	return nil
}

// requestRefund makes a payment due for a refund, and returns the event for the caller to add.
// A payment of 0 is refunded at once, so no provider is asked.
func (a *Aggregate) requestRefund(payment Payment, by Actor) Event {
	event := Event{Type: RefundIsDue, Actor: by, PaymentID: payment.ID}
	payment.Status = PaymentRefundDue
	if payment.Amount == 0 {
		payment.Status = PaymentRefunded
		event.Type = RefundWasMade
	}
	a.putPayment(payment)
	return event
}

func (a *Aggregate) markRefunded(order *Order, paymentID string) error {
	i := slices.IndexFunc(order.Payments, func(p Payment) bool { return p.ID == paymentID })
	if i < 0 {
		return Invalid("payment_id", "is not a payment of this order")
	}
	report := order.Payments[i]
	// The operator's report must be the newest one, even if the provider's clock is ahead of ours.
	report.RefundUpdatedAt = report.RefundUpdatedAt.Add(time.Second)
	if !a.Now.Before(report.RefundUpdatedAt) {
		report.RefundUpdatedAt = a.Now
	}
	a.applyCompletedRefund(report, ByAdmin)
	return nil
}
