package sale

import (
	"fmt"
	"time"
)

const (
	// CheckoutGrace is how long past its deadline an order waits for a payment callback, once its
	// checkout has started.
	CheckoutGrace = time.Minute
	// SessionGrace is the longest that an order waits for its provider to say whether its checkout
	// session was paid.
	SessionGrace = 5 * time.Minute
)

func (a *Aggregate) startCheckout(order *Order, grace time.Duration) error {
	if order.Status != Unpaid {
		return Refuse(CodeNotPayable, fmt.Sprintf("the order is %s", order.Status))
	}
	inTime := a.Now.Before(order.ExpiresAt) || a.Now.Before(a.Sale.ExtendedUntil)
	if !inTime {
		return Refuse(CodeNotPayable, "the order's time to pay is over")
	}
	a.setGrace(order, max(order.Grace, grace))
	a.applyExtension(order)
	return nil
}

func (a *Aggregate) endSession(order *Order) {
	if order.Status == Unpaid {
		a.setGrace(order, min(order.Grace, CheckoutGrace))
	}
	a.expireIfDue(order)
}

func (a *Aggregate) expireIfDue(order *Order) {
	if order.Status != Unpaid {
		return
	}
	a.applyExtension(order)
	dueAt := order.ExpiresAt.Add(order.Grace)
	if !a.Now.Before(dueAt) {
		a.setStatus(order, Expired, Event{Type: OrderExpired, Actor: ByDeadline})
	}
}

// applyExtension moves an order's deadline to the sale's ExtendedUntil, if that gives it more time.
func (a *Aggregate) applyExtension(order *Order) {
	until := a.Sale.ExtendedUntil
	if order.ExpiresAt.Before(until) && a.Now.Before(until.Add(order.Grace)) {
		order.ExpiresAt = until
		a.addVersion(order, Event{Type: OrderExtended, Actor: ByAdmin})
	}
}

// setGrace makes no new version of the order, because the API does not show the grace.
func (a *Aggregate) setGrace(order *Order, grace time.Duration) {
	if order.Grace != grace {
		order.Grace = grace
		a.changedOrders[order.ID] = true
	}
}
