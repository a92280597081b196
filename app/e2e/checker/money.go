package checker

type paymentRow struct {
	Payment
	Refunded int64  `db:"refunded"`
	Status   string `db:"status"`
}

// checkPayments balances the money: each payment pays for a paid order, has gone back, or matches no order.
func (c Checker) checkPayments(v *Verdict, orders map[string]*orderRow, payments []paymentRow) {
	stored, applied, returned := map[Payment]bool{}, map[string]int{}, map[string]int{}
	for _, p := range payments {
		if _, sent := c.Journal.payments[p.Payment]; !sent || stored[p.Payment] {
			v.addViolation(RepeatsAreSafe, "payment %+v is stored more often than it was made", p)
		}
		stored[p.Payment] = true
		order, paidBack := orders[p.OrderID], c.Journal.paidBack[p.ID]
		switch {
		case order == nil && p.Status == "unmatched" && !paidBack:
		case order != nil && p.Status == "applied" && !paidBack && p.Amount == order.Amount:
			applied[p.OrderID]++
		case order != nil && p.Status == "refunded" && paidBack && p.Refunded == p.Amount:
			returned[p.OrderID]++
			v.Refunds++
		default:
			v.addViolation(MoneyAccounted, "payment %+v of order %+v; its provider has paid it back: %t", p,
				order, paidBack)
		}
	}
	for p, acknowledged := range c.Journal.payments {
		if acknowledged {
			v.Payments++
		}
		if acknowledged && !stored[p] {
			v.Unstored++
			v.addViolation(MoneyAccounted, "payment %+v was made and is not stored", p)
		}
	}
	for id, order := range orders {
		wantApplied := 0
		if order.Status == "paid" {
			wantApplied = 1
		}
		if applied[id] != wantApplied || order.Status == "refunded" && returned[id] == 0 {
			v.addViolation(MoneyAccounted, "order %s is %s, with %d payments applied and %d paid back", id,
				order.Status, applied[id], returned[id])
		}
	}
}
