package stripe

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	sdk "github.com/stripe/stripe-go/v85"

	"seckill/app/sale"
)

// lenient keeps decoding after a field of an unexpected type. It also accepts invalid UTF-8, so that half
// a character in an address cannot block a payment.
var lenient = json.JoinOptions(
	jsontext.AllowInvalidUTF8(true),
	jsontext.AllowDuplicateNames(true),
	jsonv1.ReportErrorsWithLegacySemantics(true),
)

// An object has the fields that we read from a Session, a Charge or a Refund.
type object struct {
	ID            string    `json:"id"`
	Status        string    `json:"status"`
	PaymentIntent string    `json:"payment_intent"`
	Currency      string    `json:"currency"`
	Owner         ownership `json:"metadata"`

	// Amount is read from a Refund, and AmountRefunded from a Charge.
	Amount         int64 `json:"amount"`
	AmountRefunded int64 `json:"amount_refunded"`

	// The rest is read from a Session.
	AmountTotal   int64                            `json:"amount_total"`
	PaymentStatus sdk.CheckoutSessionPaymentStatus `json:"payment_status"`
	Customer      sale.Shipping                    `json:"customer_details"`
	// The shipping address has moved twice between API versions.
	Collected struct {
		Shipping sale.Shipping `json:"shipping_details"`
	} `json:"collected_information"`
	OlderShipping  sale.Shipping `json:"shipping_details"`
	OldestShipping sale.Shipping `json:"shipping"`
}

// payment returns nil unless the Session is ours and is paid.
func (o *object) payment(installation string) *sale.Payment {
	if o.Owner.Installation != installation || !o.isPaid() {
		return nil
	}
	id := cmp.Or(o.PaymentIntent, o.ID) // A free Session has no PaymentIntent.
	code := strings.ToUpper(o.Currency)
	return &sale.Payment{
		PaymentKey: sale.PaymentKey{Provider: sale.ProviderStripe, ID: id},
		OrderID:    o.Owner.OrderID,
		Amount:     fromStripe(o.AmountTotal, code),
		Currency:   code,
		Shipping:   o.shipping(),
	}
}

func (o *object) isPaid() bool {
	if o.PaymentStatus == sdk.CheckoutSessionPaymentStatusNoPaymentRequired {
		return o.Status == string(sdk.CheckoutSessionStatusComplete)
	}
	return o.PaymentStatus == sdk.CheckoutSessionPaymentStatusPaid
}

// shipping never uses the customer's own address, which is for billing.
func (o *object) shipping() sale.Shipping {
	shipping := cmp.Or(o.Collected.Shipping, o.OlderShipping, o.OldestShipping)
	shipping.Name = cmp.Or(shipping.Name, o.Customer.Name)
	shipping.Phone = cmp.Or(shipping.Phone, o.Customer.Phone)
	shipping.Email = o.Customer.Email
	return shipping
}
