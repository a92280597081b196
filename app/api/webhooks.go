package api

import (
	"errors"
	"strings"

	"github.com/labstack/echo/v4"

	"seckill/app/openapi"
	"seckill/app/payments"
	"seckill/app/sale"
)

func (s *server) ReportPayment(c echo.Context) error {
	if s.WebhookSecret == nil {
		return sale.Refuse(sale.CodeNotFound, "the payment webhook is off, because SECKILL_WEBHOOK_SECRET is not set")
	}
	if err := s.WebhookSecret.Verify(bodyOf(c), c.Request().Header); err != nil {
		return err
	}
	report, err := decodeReport(bodyOf(c))
	return s.acknowledge(c, report, err)
}

func (s *server) ReportStripeEvent(c echo.Context) error {
	if len(s.StripeEvents.Secrets) == 0 {
		return sale.Refuse(sale.CodeNotFound, "the Stripe webhook is off, because SECKILL_STRIPE_WEBHOOK_SECRET is not set")
	}
	report, err := s.StripeEvents.Read(bodyOf(c), c.Request().Header.Get("Stripe-Signature"))
	return s.acknowledge(c, report, err)
}

// acknowledge answers once the report, if there is one, is stored.
func (s *server) acknowledge(c echo.Context, report *payments.Report, err error) error {
	if err == nil && report != nil {
		err = s.Payments.Report(requestContext(c), *report)
	}
	if err != nil {
		return err
	}
	return done(c)
}

var reportActions = map[string]sale.Action{
	"payment.succeeded": sale.PaymentSucceeded,
	"payment.refunded":  sale.PaymentWasRefunded,
}

// decodeReport returns nil for a type that is not ours. It lets unknown fields pass:
// a provider that adds one must not have its payments refused.
func decodeReport(body []byte) (*payments.Report, error) {
	var head struct {
		Type string `json:"type"`
	}
	if err := decode(body, &head); err != nil {
		return nil, err
	}
	if head.Type == "" {
		return nil, sale.Invalid("type", "is required")
	}
	action, ours := reportActions[head.Type]
	if !ours {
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
		OrderID:    sale.OrderID(report.Data.OrderID), Amount: *report.Data.Amount, Currency: strings.ToUpper(report.Data.Currency),
	}
	if refusal, bad := errors.AsType[*sale.Error](payment.Validate()); bad {
		return nil, sale.Invalid("data."+refusal.Field, refusal.Reason())
	}
	return &payments.Report{Action: action, Payment: payment}, nil
}
