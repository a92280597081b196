package api

import (
	"context"

	"github.com/labstack/echo/v4"

	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/reconcile"
	"seckill/app/sale"
)

func (s *server) AuditSale(c echo.Context, id string) error {
	return answerAbout(c, id, s.Auditor.Audit, auditOf)
}

func (s *server) RepairSale(c echo.Context, id string) error {
	return answerAbout(c, id, s.repairAndAudit, auditOf)
}

func auditOf(a *reconcile.Audit) openapi.Audit {
	return openapi.Audit{
		OK: len(a.Problems) == 0, Problems: a.Problems, Stock: a.Stock,
		Available: a.Available, Queued: a.Queued, Unpaid: a.Unpaid, Paid: a.Paid, WrittenOff: a.WrittenOff, Waiting: a.Waiting,
		Money: moneyOf(&a.Money), OtherCurrencies: each(a.OtherCurrencies, moneyOf), Unmatched: each(a.Unmatched, convert.ListedPayment),
	}
}

func moneyOf(m *ledger.Money) openapi.Money {
	return openapi.Money{Currency: m.Currency, Received: m.Received, Applied: m.Applied, Owed: m.Owed, Pending: m.Pending, Refunded: m.Refunded}
}

func (s *server) repairAndAudit(ctx context.Context, id sale.ID) (*reconcile.Audit, error) {
	if err := s.Reconciler.Repair(ctx, id); err != nil {
		return nil, err
	}
	return s.Auditor.Audit(ctx, id)
}
