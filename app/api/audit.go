package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/reconcile"
	"seckill/app/sale"
)

func (s *server) AuditSale(c echo.Context, id string) error {
	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	audit, err := s.Auditor.Audit(requestContext(c), saleID)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, auditOf(audit))
}

func (s *server) RepairSale(c echo.Context, id string) error {
	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	if err := s.Reconciler.Repair(requestContext(c), saleID); err != nil {
		return err
	}
	audit, err := s.RepairAuditor.Audit(requestContext(c), saleID)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, auditOf(audit))
}

func auditOf(audit *reconcile.Audit) openapi.Audit {
	return openapi.Audit{
		OK:              len(audit.Problems) == 0,
		Problems:        audit.Problems,
		Stock:           audit.Stock,
		Available:       audit.Available,
		Queued:          audit.Queued,
		Unpaid:          audit.Unpaid,
		Paid:            audit.Paid,
		WrittenOff:      audit.WrittenOff,
		Waiting:         audit.Waiting,
		Money:           moneyOf(&audit.Money),
		OtherCurrencies: convertAll(audit.OtherCurrencies, moneyOf),
		Unmatched:       convertAll(audit.Unmatched, convert.ListedPayment),
	}
}

func moneyOf(money *ledger.Money) openapi.Money {
	return openapi.Money{
		Currency: money.Currency,
		Received: money.Received,
		Applied:  money.Applied,
		Owed:     money.Owed,
		Pending:  money.Pending,
		Refunded: money.Refunded,
	}
}
