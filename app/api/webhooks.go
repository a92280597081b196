package api

import (
	"errors"
	"strings"

	"github.com/labstack/echo/v4"

	"seckill/app/openapi"
	"seckill/app/payments"
	"seckill/app/sale"
)

var (
	errPaymentWebhookOff = sale.Refuse(sale.CodeNotFound,
		"the payment webhook is off, because SECKILL_WEBHOOK_SECRET is not set")
	errStripeWebhookOff = sale.Refuse(sale.CodeNotFound,
		"the Stripe webhook is off, because SECKILL_STRIPE_WEBHOOK_SECRET is not set")
)

func (s *server) ReportPayment(c echo.Context) error {
	if s.WebhookSecret == nil {
		return errPaymentWebhookOff
	}
	if err := s.WebhookSecret.Verify(bodyOf(c), c.Request().Header); err != nil {
		return err
	}
	report, err := decodeReport(bodyOf(c))
	if err != nil {
		return err
	}
	if report == nil {
		return respondOK(c) // An error would make the sender retry a type that we ignore.
	}
	return s.storeReport(c, report)
}

func (s *server) ReportStripeEvent(c echo.Context) error {
	if len(s.StripeEvents.Secrets) == 0 {
		return errStripeWebhookOff
	}
	report, err := s.StripeEvents.Read(bodyOf(c), c.Request().Header.Get("Stripe-Signature"))
	if err != nil {
		return err
	}
	if report == nil {
		return respondOK(c) // The event is not about one of our payments.
	}
	return s.storeReport(c, report)
}

// storeReport responds only once the report is stored, so that the sender retries until it is.
func (s *server) storeReport(c echo.Context, report *payments.Report) error {
	if err := s.Payments.Report(requestContext(c), *report); err != nil {
		return err
	}
	return respondOK(c)
}

var reportActions = map[string]sale.Action{
	"payment.succeeded": sale.PaymentSucceeded,
	"payment.refunded":  sale.PaymentWasRefunded,
}

// decodeReport returns nil for an unknown type. It ignores unknown fields, because a provider that adds one must not
// have its payments refused.
func decodeReport(body []byte) (*payments.Report, error) {
	var envelope struct {
		Type string `json:"type"`
	}
	if err := decode(body, &envelope); err != nil {
		return nil, err
	}
	if envelope.Type == "" {
		return nil, sale.Invalid("type", "is required")
	}
	action, isKnown := reportActions[envelope.Type]
	if !isKnown {
		return nil, nil
	}

	var report openapi.PaymentReport
	if err := decode(body, &report); err != nil {
		return nil, err
	}
	if report.Data.Amount == nil {
		return nil, sale.Invalid("data.amount", "is required")
	}
	payment := sale.Payment{
		PaymentKey: sale.PaymentKey{Provider: sale.ProviderShop, ID: report.Data.PaymentID},
		OrderID:    sale.OrderID(report.Data.OrderID),
		Amount:     *report.Data.Amount,
		Currency:   strings.ToUpper(report.Data.Currency),
	}
	if refusal, ok := errors.AsType[*sale.Error](payment.Validate()); ok {
		return nil, sale.Invalid("data."+refusal.Field, refusal.Reason())
	}
	return &payments.Report{Action: action, Payment: payment}, nil
}
