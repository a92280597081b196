package stripe

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	sdk "github.com/stripe/stripe-go/v85"
	"github.com/stripe/stripe-go/v85/webhook"

	"seckill/app/payments"
	"seckill/app/sale"
)

// Events reads the events that Stripe posts to our webhook. It decodes only the fields that every API version has.
// The SDK would refuse an event from any version but its own.
type Events struct {
	// Secrets are the endpoint's signing secrets. There are two while one is being replaced.
	Secrets      []string
	Installation string
}

type event struct {
	Type    sdk.EventType `json:"type"`
	Created int64         `json:"created"`
	Data    struct {
		Object object `json:"object"`
	} `json:"data"`
}

// Read checks an event's signature, and returns what it says about a payment. It returns nil for an event that does
// not concern us.
func (e *Events) Read(body []byte, signature string) (*payments.Report, error) {
	if err := e.verify(body, signature); err != nil {
		return nil, err
	}
	// The body is decoded only once, before its type is known. An error matters only for a type that we read.
	var received event
	decodeErr := json.Unmarshal(body, &received, lenient)

	var report *payments.Report
	switch received.Type {
	case sdk.EventTypeCheckoutSessionCompleted, sdk.EventTypeCheckoutSessionAsyncPaymentSucceeded:
		report = e.paymentReport(&received)
	case sdk.EventTypeChargeRefunded:
		report = e.refundReport(&received, sale.PaymentWasRefunded, received.Data.Object.AmountRefunded)
	case sdk.EventTypeRefundFailed, sdk.EventTypeRefundUpdated, sdk.EventTypeChargeRefundUpdated:
		report = e.failedRefundReport(&received)
	case "":
		decodeErr = cmp.Or(decodeErr, errors.New("it has no type"))
	default:
		return nil, nil
	}
	if decodeErr != nil {
		return nil, sale.Invalid("body", "is not a Stripe event: "+decodeErr.Error())
	}
	if report == nil {
		return nil, nil
	}
	return report, report.Payment.Validate()
}

func (e *Events) verify(body []byte, signature string) error {
	for _, secret := range e.Secrets {
		err := webhook.ValidatePayload(body, signature, secret)
		if err == nil {
			return nil
		}
		if errors.Is(err, webhook.ErrTooOld) {
			return sale.Refuse(sale.CodeUnauthorized, "the time in Stripe-Signature is more than five minutes old")
		}
	}
	return sale.Refuse(sale.CodeUnauthorized, "Stripe-Signature is missing or does not match")
}

func (e *Events) paymentReport(received *event) *payments.Report {
	payment := received.Data.Object.payment(e.Installation)
	if payment == nil {
		return nil
	}
	return &payments.Report{Action: sale.PaymentSucceeded, Payment: *payment}
}

func (e *Events) failedRefundReport(received *event) *payments.Report {
	refund := &received.Data.Object
	if !hasFailed(sdk.RefundStatus(refund.Status)) {
		return nil
	}
	report := e.refundReport(received, sale.RefundFailed, refund.Amount)
	if report != nil {
		report.Payment.FailedRefund = refund.ID
	}
	return report
}

// refundReport returns nil for a Charge or a Refund with no PaymentIntent, since all our payments have one.
func (e *Events) refundReport(received *event, action sale.Action, amount int64) *payments.Report {
	subject := &received.Data.Object
	if subject.PaymentIntent == "" {
		return nil
	}
	code := strings.ToUpper(subject.Currency)
	report := &payments.Report{
		Action:      action,
		Unconfirmed: true,
		Payment: sale.Payment{
			PaymentKey:      sale.PaymentKey{Provider: sale.ProviderStripe, ID: subject.PaymentIntent},
			Amount:          fromStripe(amount, code),
			Currency:        code,
			RefundUpdatedAt: time.Unix(received.Created, 0).UTC(),
		},
	}
	if subject.Owner.Installation == e.Installation {
		report.Payment.OrderID = subject.Owner.OrderID
	} else {
		// A Refund that was made in Stripe's Dashboard lacks our metadata, but its payment may still be ours.
		report.OnlyIfKnown = true
	}
	return report
}
