package api

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/sale"
)

var reportActions = map[string]sale.Action{
	"payment.succeeded": sale.PaymentSucceeded,
	"payment.refunded":  sale.PaymentWasRefunded,
}

func (s *server) StartCheckout(c echo.Context, id string) error {
	shopper, err := s.shopper(c)
	if err != nil {
		return err
	}
	checkout, err := s.Checkout.StartCheckout(answering(), shopper, sale.OrderID(id))
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, openapi.Checkout{CheckoutURL: checkout.URL, Params: checkout.Params})
}

func (s *server) MarkPaid(c echo.Context, id string) error {
	var request openapi.PaidNotice
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	order, err := s.Checkout.MarkPaid(answering(), sale.OrderID(id), request.PaymentID)
	return answerOrder(c, order, err)
}

func (s *server) ReportPayment(c echo.Context) error {
	if s.WebhookSecret == nil {
		return sale.Refuse(sale.CodeNotFound, "the payment webhook is off, because SECKILL_WEBHOOK_SECRET is not set")
	}
	body := bodyOf(c)
	if err := s.WebhookSecret.Verify(body, c.Request().Header); err != nil {
		return err
	}
	action, payment, err := decodeReport(body)
	if err == nil && action != 0 {
		err = s.Checkout.ReportPayment(answering(), action, payment)
	}
	if err != nil {
		return err
	}
	return done(c)
}

// decodeReport returns no action for a type that is not ours. It lets unknown fields pass:
// a provider that adds one must not have its payments refused.
func decodeReport(body []byte) (action sale.Action, payment sale.Payment, err error) {
	var head struct {
		Type string `json:"type"`
	}
	if err := decode(body, &head); err != nil {
		return 0, payment, err
	}
	if head.Type == "" {
		return 0, payment, sale.Invalid("type", "is required")
	}
	if action = reportActions[head.Type]; action == 0 {
		return 0, payment, nil
	}

	var report openapi.PaymentReport
	if err := decode(body, &report); err != nil {
		return 0, payment, err
	}
	if report.Data.Amount == nil {
		return 0, payment, sale.Invalid("data.amount", "is required")
	}
	payment = sale.Payment{
		PaymentKey: sale.PaymentKey{Provider: sale.ProviderShop, ID: report.Data.PaymentID},
		OrderID:    sale.OrderID(report.Data.OrderID), Amount: *report.Data.Amount, Currency: strings.ToUpper(report.Data.Currency),
	}
	if refusal, bad := errors.AsType[*sale.Error](payment.Validate()); bad {
		return 0, payment, sale.Invalid("data."+refusal.Field, strings.TrimPrefix(refusal.Detail, refusal.Field+" "))
	}
	return action, payment, nil
}

func (s *server) ListPayments(c echo.Context, params openapi.ListPaymentsParams) error {
	status := valueOf(params.Status)
	known := []sale.PaymentStatus{"", sale.PaymentApplied, sale.PaymentRefundDue, sale.PaymentRefunded, sale.PaymentUnmatched}
	if !slices.Contains(known, status) {
		return sale.Invalid("status", "must be applied, refund_due, refunded or unmatched")
	}
	return answerPage(c, params.Limit, func(limit int) ([]sale.Payment, error) {
		return s.Checkout.Payments(answering(), ledger.PaymentQuery{Status: status, After: valueOf(params.StartingAfter), Limit: limit})
	}, openapi.ListedPaymentOf)
}
