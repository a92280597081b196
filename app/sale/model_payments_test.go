package sale_test

import (
	"slices"

	"seckill/app/sale"
)

// A modelPayment is one payment id as reported for one order. The model has only full refunds:
// refund_reports_test.go covers those that are partial, pending or failed.
type modelPayment struct {
	id     string
	order  sale.OrderID
	amount int64
	status sale.PaymentStatus
	// reused says that the id was reported for another order first.
	reused bool
}

func (m *model) findPayment(id string, order sale.OrderID) *modelPayment {
	for _, p := range m.payments {
		if p.id == id && p.order == order {
			return p
		}
	}
	return nil
}

// belongsToAnotherOrder states that a payment id belongs to the first order that it was reported for.
func (m *model) belongsToAnotherOrder(report sale.Payment) bool {
	first := slices.IndexFunc(m.payments, func(p *modelPayment) bool { return p.id == report.ID })
	return first >= 0 && m.payments[first].order != report.OrderID
}

func (m *model) paymentsOf(order sale.OrderID) (payments []*modelPayment) {
	for _, p := range m.payments {
		if p.order == order && !p.reused {
			payments = append(payments, p)
		}
	}
	return payments
}

func (m *model) addPayment(report sale.Payment) *modelPayment {
	p := &modelPayment{
		id:     report.ID,
		order:  report.OrderID,
		amount: report.Amount,
		status: sale.PaymentUnmatched,
		reused: m.belongsToAnotherOrder(report),
	}
	m.payments = append(m.payments, p)
	return p
}

func (m *model) reportPayment(report sale.Payment) {
	if m.findPayment(report.ID, report.OrderID) != nil {
		return
	}
	p := m.addPayment(report)
	if p.reused {
		m.reached["payment id reused"] = true
	} else if m.orders[p.order] != nil {
		m.match(p)
	}
}

// match starts from the rule that money is paid back, and lists the exceptions.
func (m *model) match(p *modelPayment) {
	o := m.orders[p.order]
	p.status = sale.PaymentRefundDue
	if p.amount != o.quantity*price {
		return
	}
	switch {
	case o.status == sale.Unpaid:
		m.pay(p)
	case o.status == sale.Expired && !m.settled:
		p.status = sale.PaymentPending
	case o.status == sale.Expired && m.hasRoomFor(o):
		m.reached["revival in a settled sale"] = true
		m.pay(p)
	case o.status == sale.Expired:
		m.reached["no revival in a settled sale"] = true
	}
}

func (m *model) pay(p *modelPayment) {
	p.status = sale.PaymentApplied
	m.orders[p.order].status = sale.Paid
}

func (m *model) matchEarlyPayments(order sale.OrderID) {
	for _, p := range m.paymentsOf(order) {
		if p.status == sale.PaymentUnmatched {
			m.match(p)
		} else {
			m.refundInFull(p)
		}
	}
}

// decidePendingPayments takes the gate's decision on whether an expired order may have its units.
func (m *model) decidePendingPayments(order sale.OrderID, granted bool) {
	for _, p := range m.paymentsOf(order) {
		if p.status != sale.PaymentPending {
			continue
		}
		p.status = sale.PaymentRefundDue
		if granted && m.hasRoomFor(m.orders[order]) {
			m.reached["revival by the gate"] = true
			m.pay(p)
		}
	}
}

func (m *model) reportFullRefund(report sale.Payment) {
	p := m.findPayment(report.ID, report.OrderID)
	if p == nil {
		p = m.addPayment(report)
	}
	m.refundInFull(p)
}

// refundInFull writes off the order that the payment paid, or would have paid.
func (m *model) refundInFull(p *modelPayment) {
	wasApplied := p.status == sale.PaymentApplied
	p.status = sale.PaymentRefunded
	if p.reused {
		m.reached["reused payment id refunded"] = true
		return
	}
	o := m.orders[p.order]
	wouldHavePaid := o != nil && o.status == sale.Unpaid && p.amount == o.quantity*price
	if wasApplied || wouldHavePaid {
		o.status = sale.Refunded
		o.writtenOff = true
	}
}

func (m *model) markPaid(report sale.Payment) sale.Code {
	if m.belongsToAnotherOrder(report) {
		return sale.CodePaymentInUse
	}
	m.reportPayment(report)
	return accepted
}

func (m *model) markRefunded(report sale.Payment) sale.Code {
	p := m.findPayment(report.ID, report.OrderID)
	if p == nil || p.reused {
		return sale.CodeInvalid
	}
	m.refundInFull(p)
	return accepted
}
