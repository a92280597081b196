package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

var errPayingTooFast = sale.Refuse(sale.CodeRateLimited, "you are starting payments too often")

func (s *server) StartCheckout(c echo.Context, id string) error {
	shopper, err := s.shopper(c)
	if err != nil {
		return err
	}
	if !s.checkouts.allow(shopper, time.Now()) {
		return errPayingTooFast
	}
	var request openapi.CheckoutRequest
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	with := valueOf(request.Provider)
	if err := checkChoice("provider", with, sale.ProviderShop, sale.ProviderStripe); err != nil {
		return err
	}
	checkout, err := s.Payments.StartCheckout(requestContext(c), shopper, sale.OrderID(id), with)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, openapi.Checkout{CheckoutURL: checkout.URL, Params: checkout.Params})
}

func (s *server) MarkPaid(c echo.Context, id string) error {
	return markPayment(c, id, s.Payments.MarkPaid)
}

func (s *server) MarkRefunded(c echo.Context, id string) error {
	return markPayment(c, id, s.Payments.MarkRefunded)
}

func markPayment(c echo.Context, id string, mark func(context.Context, sale.OrderID, string) (*sale.Order, error)) error {
	var request openapi.PaymentNotice
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	order, err := mark(requestContext(c), sale.OrderID(id), request.PaymentID)
	return answerOrder(c, order, err)
}

func (s *server) ListPayments(c echo.Context, params openapi.ListPaymentsParams) error {
	query := ledger.PaymentQuery{
		Status: valueOf(params.Status),
		After:  valueOf(params.StartingAfter), AfterProvider: valueOf(params.StartingAfterProvider), AfterOrder: params.StartingAfterOrder,
	}
	if err := cmp.Or(
		checkChoice("status", query.Status, sale.PaymentApplied, sale.PaymentRefundDue, sale.PaymentRefunded, sale.PaymentUnmatched, sale.PaymentPending),
		parseTime("from", params.From, &query.From), parseTime("before", params.Before, &query.Before),
	); err != nil {
		return err
	}
	return answerPage(c, params.Limit, func(limit int) ([]sale.Payment, error) {
		query.Limit = limit
		return s.ReadLedger.Payments(requestContext(c), query)
	}, convert.ListedPayment)
}
