package checkout

import (
	"context"
	"slices"

	"seckill/app/ledger"
	"seckill/app/sale"
)

const maxUnmatchedShown = 100

func (s *Service) auditMoney(ctx context.Context, audit *Audit, of *sale.Sale) (err error) {
	if audit.OtherCurrencies, err = s.ledger.Money(ctx, of.ID); err != nil {
		return err
	}
	audit.Money.Currency = of.Currency
	if i := slices.IndexFunc(audit.OtherCurrencies, func(m ledger.Money) bool { return m.Currency == of.Currency }); i >= 0 {
		audit.Money = audit.OtherCurrencies[i]
		audit.OtherCurrencies = slices.Delete(audit.OtherCurrencies, i, i+1)
	}
	for _, m := range append([]ledger.Money{audit.Money}, audit.OtherCurrencies...) {
		if accounted := m.Applied + m.Owed + m.Pending + m.Refunded; accounted != m.Received {
			audit.complain("%d minor units of %q were received, but %d are accounted for", m.Received, m.Currency, accounted)
		}
	}

	mispaid, err := s.ledger.Mispaid(ctx, of.ID, maxProblems)
	if err != nil {
		return err
	}
	for _, order := range mispaid {
		audit.complain("order %s is %s, which its %d applied payments do not bear out", order.OrderID, order.Status, order.Applied)
	}
	audit.Unmatched, err = s.ledger.Payments(ctx, ledger.PaymentQuery{Status: sale.PaymentUnmatched, Limit: maxUnmatchedShown})
	return err
}
