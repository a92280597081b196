package stripe

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	sdk "github.com/stripe/stripe-go/v85"
	"github.com/stripe/stripe-go/v85/webhook"

	"seckill/app/payments"
	"seckill/app/sale"
)

// lenient reads on past a field of another shape, and lets a payment through in spite of half a character in an address.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), jsonv1.ReportErrorsWithLegacySemantics(true))

// Events reads Stripe's callbacks. It decodes only the fields that every API version has, where the SDK
// would refuse an event from any version but its own.
type Events struct {
	// Secrets are the endpoint's, of which there are two while one is being replaced.
	Secrets      []string
	Installation string
}

// Read returns what an authentic event says of one of our payments, or nil.
func (e *Events) Read(body []byte, signature string) (*payments.Report, error) {
	if err := e.verify(body, signature); err != nil {
		return nil, err
	}
	// One pass, though the type comes last. What does not fit is a fault only in a type that we read.
	var event struct {
		Type    sdk.EventType `json:"type"`
		Created int64         `json:"created"`
		Data    struct {
			Object stripeObject `json:"object"`
		} `json:"data"`
	}
	misfit := json.Unmarshal(body, &event, lenient)

	var report *payments.Report
	switch object := &event.Data.Object; event.Type {
	case sdk.EventTypeCheckoutSessionCompleted, sdk.EventTypeCheckoutSessionAsyncPaymentSucceeded:
		if payment := object.payment(e.Installation); payment != nil {
			report = &payments.Report{Action: sale.PaymentSucceeded, Payment: *payment}
		}
	case sdk.EventTypeChargeRefunded:
		report = object.refundNews(sale.PaymentWasRefunded, object.AmountRefunded, event.Created, e.Installation)
	case sdk.EventTypeRefundFailed, sdk.EventTypeRefundUpdated, sdk.EventTypeChargeRefundUpdated:
		if hasBounced(sdk.RefundStatus(object.Status)) && object.PaymentIntent != "" {
			report = object.refundNews(sale.RefundFailed, object.Amount, event.Created, e.Installation)
			report.Payment.FailedRefund = object.ID
		}
	case "":
		misfit = cmp.Or(misfit, errors.New("it has no type"))
	default:
		return nil, nil
	}
	if misfit != nil {
		return nil, sale.Invalid("body", "is not a Stripe event: "+misfit.Error())
	}
	if report == nil {
		return nil, nil
	}
	return report, report.Payment.Validate()
}

func (e *Events) verify(body []byte, signature string) error {
	for _, secret := range e.Secrets {
		switch err := webhook.ValidatePayload(body, signature, secret); {
		case err == nil:
			return nil
		case errors.Is(err, webhook.ErrTooOld):
			return sale.Refuse(sale.CodeUnauthorized, "the time in Stripe-Signature is more than five minutes old")
		}
	}
	return sale.Refuse(sale.CodeUnauthorized, "Stripe-Signature is missing or does not match")
}

// A stamp is the metadata that marks an object as ours. Unlike client_reference_id, a shopper cannot set it.
type stamp struct {
	Installation string       `json:"seckill_installation"`
	Order        sale.OrderID `json:"seckill_order"`
}

// A stripeObject is a Session, a Charge or a Refund.
type stripeObject struct {
	ID            string `json:"id"`
	Status        string `json:"status"`
	PaymentIntent string `json:"payment_intent"`
	Currency      string `json:"currency"`
	Stamp         stamp  `json:"metadata"`

	Amount         int64 `json:"amount"`
	AmountRefunded int64 `json:"amount_refunded"`

	AmountTotal   int64                            `json:"amount_total"`
	PaymentStatus sdk.CheckoutSessionPaymentStatus `json:"payment_status"`
	Customer      sale.Shipping                    `json:"customer_details"`
	// The address has moved twice between API versions.
	Collected struct {
		Shipping sale.Shipping `json:"shipping_details"`
	} `json:"collected_information"`
	OlderShipping  sale.Shipping `json:"shipping_details"`
	OldestShipping sale.Shipping `json:"shipping"`
}

// payment returns nil unless the Session is ours and paid.
func (s *stripeObject) payment(installation string) *sale.Payment {
	free := s.PaymentStatus == sdk.CheckoutSessionPaymentStatusNoPaymentRequired && s.Status == string(sdk.CheckoutSessionStatusComplete)
	if s.Stamp.Installation != installation || s.PaymentStatus != sdk.CheckoutSessionPaymentStatusPaid && !free {
		return nil
	}
	// The customer's own address is for billing, so only a shipping address is passed on.
	shipping := cmp.Or(s.Collected.Shipping, s.OlderShipping, s.OldestShipping)
	shipping.Name, shipping.Email, shipping.Phone = cmp.Or(shipping.Name, s.Customer.Name), s.Customer.Email, cmp.Or(shipping.Phone, s.Customer.Phone)
	code := strings.ToUpper(s.Currency)
	return &sale.Payment{
		PaymentKey: sale.PaymentKey{Provider: sale.ProviderStripe, ID: cmp.Or(s.PaymentIntent, s.ID)}, // a free one has no intent
		OrderID:    s.Stamp.Order, Amount: fromStripe(s.AmountTotal, code), Currency: code, Shipping: shipping,
	}
}

func (s *stripeObject) refundNews(action sale.Action, amount, at int64, installation string) *payments.Report {
	if s.PaymentIntent == "" {
		return nil
	}
	code := strings.ToUpper(s.Currency)
	isOurs := s.Stamp.Installation == installation
	report := &payments.Report{Action: action, OnlyIfKnown: !isOurs, Unconfirmed: true, Payment: sale.Payment{
		PaymentKey: sale.PaymentKey{Provider: sale.ProviderStripe, ID: s.PaymentIntent},
		Amount:     fromStripe(amount, code), Currency: code, RefundUpdatedAt: time.Unix(at, 0).UTC(),
	}}
	if isOurs {
		report.Payment.OrderID = s.Stamp.Order
	}
	return report
}
