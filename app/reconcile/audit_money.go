package reconcile

import (
	"context"

	"seckill/app/ledger"
	"seckill/app/sale"
)

const maxUnmatchedShown = 100

func (a *Auditor) checkMoney(ctx context.Context, audit *Audit, of *sale.Sale) error {
	byCurrency, err := a.ledger.Money(ctx, of.ID)
	if err != nil {
		return err
	}
	audit.Money.Currency = of.Currency
	for _, money := range byCurrency {
		if money.Currency == of.Currency {
			audit.Money = money
		} else {
			audit.OtherCurrencies = append(audit.OtherCurrencies, money)
		}
		if accounted := money.Applied + money.Owed + money.Pending + money.Refunded; accounted != money.Received {
			audit.addProblem("%d minor units of %q were received, but %d are accounted for",
				money.Received, money.Currency, accounted)
		}
	}

	mismatches, err := a.ledger.PaymentMismatches(ctx, of.ID, maxProblems)
	if err != nil {
		return err
	}
	for _, order := range mismatches {
		audit.addProblem("order %s is %s, which its %d applied payments do not bear out",
			order.OrderID, order.Status, order.Applied)
	}

	unmatched := ledger.PaymentQuery{Status: sale.PaymentUnmatched, Limit: maxUnmatchedShown}
	audit.Unmatched, err = a.ledger.Payments(ctx, unmatched)
	return err
}
