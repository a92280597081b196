package sale

import (
	"fmt"
	"time"
)

// An Action is something that can be done to a recorded order.
type Action int

// The actions. Each is safe to repeat.
const (
	// Cancel closes an unpaid order.
	Cancel Action = iota + 1
	// StartCheckout keeps an unpaid order open past its deadline.
	StartCheckout
	// EndSession says that the order's checkout session can no longer be paid. It then acts as Expire.
	EndSession
	// Expire gives an unpaid order the sale's extension, if any, and closes the order if it is still due.
	Expire
	// Refund closes a paid order, and makes its payment due for a refund.
	Refund
	// RefuseRevival says that the gate will not give an expired order its units again.
	RefuseRevival
	// MarkPaid says, for the shop, that the full amount arrived.
	MarkPaid
	// MarkRefunded says, for the shop, that the whole of a payment was refunded.
	MarkRefunded

	// PaymentSucceeded is a provider's report that money arrived.
	PaymentSucceeded
	// PaymentWasRefunded is a provider's report of a refund. Amount is the total refunded so far.
	PaymentWasRefunded
	// RefundFailed is a provider's report that a refund of Amount failed. Refunded is the total that
	// has been refunded without it.
	RefundFailed
	// RefundPending is a provider's report that refunds of Amount have begun. Refunded is the part
	// that has been completed.
	RefundPending
)

func (a Action) isProviderReport() bool {
	return a == PaymentSucceeded || a == PaymentWasRefunded || a == RefundFailed || a == RefundPending
}

// A Command is an action on one order.
type Command struct {
	Action  Action
	OrderID OrderID
	// Shopper is set if a shopper sent the command. The order must be theirs.
	Shopper Shopper
	// Payment is what a provider reported. MarkPaid and MarkRefunded need only its key.
	Payment Payment
	// Restock says whether a Refund puts the units back on sale.
	Restock bool
	// Grace is how long a StartCheckout holds the order past its deadline.
	Grace time.Duration
	// Generation names the hold that the gate refused, in a RefuseRevival.
	Generation int64
}

func (c *Command) isFromShopper() bool { return c.Shopper != Shopper{} }

// mayAccess reports whether the order exists for whoever sent the command.
func (c *Command) mayAccess(order *Order) bool {
	return order != nil && (!c.isFromShopper() || order.Shopper == c.Shopper)
}

// Apply carries out a command, or refuses it and changes nothing.
// A provider's report is never refused, and does not need its order to exist.
func (a *Aggregate) Apply(c Command) error {
	order := a.orders[c.OrderID]
	if !c.Action.isProviderReport() && !c.mayAccess(order) {
		return ErrNoSuchOrder
	}
	switch c.Action {
	case Cancel:
		return a.cancel(order, c.isFromShopper())
	case StartCheckout:
		return a.startCheckout(order, c.Grace)
	case EndSession:
		a.endSession(order)
	case Expire:
		a.expireIfDue(order)
	case Refund:
		return a.refund(order, c.Restock)
	case RefuseRevival:
		a.refuseRevival(order, c.Generation)
	case MarkPaid:
		return a.markPaid(order, c.Payment.PaymentKey)
	case MarkRefunded:
		return a.markRefunded(order, c.Payment.ID)
	case PaymentSucceeded:
		a.receivePayment(c.Payment, Actor(c.Payment.Provider))
	case PaymentWasRefunded:
		a.applyCompletedRefund(c.Payment, Actor(c.Payment.Provider))
	case RefundFailed:
		a.applyFailedRefund(c.Payment)
	case RefundPending:
		a.applyPendingRefund(c.Payment)
	}
	return nil
}

func (a *Aggregate) cancel(order *Order, byShopper bool) error {
	event := Event{Type: OrderCancelled, Actor: ByAdmin}
	if byShopper {
		event.Actor = ByShopper
	}
	switch order.Status {
	case Unpaid:
		a.setStatus(order, Cancelled, event)
	case Paid, Refunded:
		return Refuse(CodeNotCancellable, fmt.Sprintf("the order is %s", order.Status))
	default: // The order has already closed without payment, which is what the caller wants.
	}
	return nil
}
