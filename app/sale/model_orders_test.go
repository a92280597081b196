package sale_test

import (
	"time"

	"seckill/app/sale"
)

type modelOrder struct {
	shopper  sale.Shopper
	quantity int64
	status   sale.Status
	// firstDeadline is the deadline that the order came with. It never changes.
	firstDeadline time.Time
	grace         time.Duration
	writtenOff    bool
}

func (o *modelOrder) isLive() bool { return o.status == sale.Unpaid || o.status == sale.Paid }

// deadline states the manual's promise: no unpaid order falls due before the sale's extension.
func (m *model) deadline(o *modelOrder) time.Time {
	return later(o.firstDeadline, m.extendedUntil)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (m *model) countUnits(counts func(*modelOrder) bool) (units int64) {
	for _, o := range m.orders {
		if counts(o) {
			units += o.quantity
		}
	}
	return units
}

func (m *model) usedUnits() int64 {
	return m.countUnits(func(o *modelOrder) bool { return o.isLive() || o.writtenOff })
}

func (m *model) liveOrderOf(shopper sale.Shopper) sale.OrderID {
	for id, o := range m.orders {
		if o.shopper == shopper && o.isLive() {
			return id
		}
	}
	return ""
}

func (m *model) hasRoomFor(o *modelOrder) bool {
	return m.liveOrderOf(o.shopper) == "" && m.usedUnits()+o.quantity <= stock
}

// record gives units to the whole batch first. Only then can a stale offer or a refund close an order.
func (m *model) record(queued []*sale.Order) {
	var added []*sale.Order
	for _, order := range queued {
		if m.orders[order.ID] != nil {
			continue
		}
		o := &modelOrder{
			shopper:       order.Shopper,
			quantity:      order.Quantity,
			status:        sale.Rejected,
			firstDeadline: order.ExpiresAt,
		}
		if m.hasRoomFor(o) {
			o.status = sale.Unpaid
		}
		m.orders[order.ID] = o
		added = append(added, order)
	}
	for _, order := range added {
		m.closeEntryFor(order)
		m.matchEarlyPayments(order.ID)
	}
}

// apply returns the code with which the command must be refused, or accepted.
func (m *model) apply(c sale.Command) sale.Code {
	if c.Action == sale.PaymentSucceeded {
		m.reportPayment(c.Payment)
		return accepted
	}
	if c.Action == sale.PaymentWasRefunded {
		m.reportFullRefund(c.Payment)
		return accepted
	}
	o := m.orders[c.OrderID]
	if o == nil || c.Shopper.ID != "" && c.Shopper != o.shopper {
		return sale.CodeNotFound
	}
	switch c.Action {
	case sale.Cancel:
		return o.cancel()
	case sale.StartCheckout:
		return m.startCheckout(o, c.Grace)
	case sale.EndSession:
		o.grace = min(o.grace, time.Minute)
		m.expireIfDue(o)
	case sale.Expire:
		m.expireIfDue(o)
	case sale.Refund:
		return m.refund(c.OrderID, c.Restock)
	case sale.RefuseRevival:
		m.decidePendingPayments(c.OrderID, false)
	case sale.MarkPaid:
		return m.markPaid(c.Payment)
	case sale.MarkRefunded:
		return m.markRefunded(c.Payment)
	default:
		panic("the model does not have this action")
	}
	return accepted
}

func (o *modelOrder) cancel() sale.Code {
	if o.status == sale.Paid || o.status == sale.Refunded {
		return sale.CodeNotCancellable
	}
	if o.status == sale.Unpaid {
		o.status = sale.Cancelled
	}
	return accepted
}

func (m *model) startCheckout(o *modelOrder, grace time.Duration) sale.Code {
	if o.status != sale.Unpaid || !m.now.Before(m.deadline(o)) {
		return sale.CodeNotPayable
	}
	if m.now.After(o.firstDeadline) {
		m.reached["checkout after an extension"] = true
	}
	o.grace = max(o.grace, grace)
	return accepted
}

func (m *model) expireIfDue(o *modelOrder) {
	if o.status == sale.Unpaid && m.now.Sub(m.deadline(o)) >= o.grace {
		o.status = sale.Expired
	}
}

func (m *model) refund(id sale.OrderID, restock bool) sale.Code {
	o := m.orders[id]
	isRepeat := o.status == sale.Refunded
	takesBackRestock := isRepeat && !o.writtenOff && !restock
	if o.status != sale.Paid && !isRepeat || takesBackRestock {
		return sale.CodeNotRefundable
	}
	o.status = sale.Refunded
	o.writtenOff = !restock
	for _, p := range m.paymentsOf(id) {
		if p.status == sale.PaymentApplied {
			p.status = sale.PaymentRefundDue
		}
	}
	return accepted
}
