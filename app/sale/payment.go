package sale

import (
	"cmp"
	"time"
)

const (
	// ProviderShop is the shop's own gateway, whether it reports by webhook or by the admin API.
	ProviderShop = "shop"

	maxReferenceBytes = 255
	maxCurrencyBytes  = 16
)

// A PaymentStatus says what became of money that arrived.
type PaymentStatus string

// The statuses of a payment.
const (
	PaymentApplied   PaymentStatus = "applied"
	PaymentRefundDue PaymentStatus = "refund_due"
	PaymentRefunded  PaymentStatus = "refunded"
	PaymentUnmatched PaymentStatus = "unmatched"
)

// A PaymentKey is what makes two reports the same payment.
type PaymentKey struct {
	Provider string
	ID       string
}

// Validate checks the provider's id for the payment.
func (k PaymentKey) Validate() error { return checkLength("payment_id", k.ID, maxReferenceBytes) }

// A Checkout tells a shopper's app how to go on with a payment, as the provider gave it.
type Checkout struct {
	URL string
	// Params is a JSON value for an in-app wallet, or empty.
	Params []byte
}

// A Payment is money that a provider says it took.
type Payment struct {
	PaymentKey
	// OrderID is as the provider gave it, and may name no order.
	OrderID  OrderID
	Amount   int64
	Currency string
	// Refunded is the largest refund that the provider has reported.
	Refunded   int64
	Status     PaymentStatus
	ReceivedAt time.Time
}

// Validate refuses only what cannot be stored: a payment that fits no order is still money.
func (p *Payment) Validate() error {
	if len(p.OrderID) > maxReferenceBytes {
		return checkLength("order_id", string(p.OrderID), maxReferenceBytes)
	}
	return cmp.Or(
		p.PaymentKey.Validate(),
		checkRange("amount", p.Amount, 0, MaxAmount),
		checkLabel("currency", p.Currency, maxCurrencyBytes),
	)
}
