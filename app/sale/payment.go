package sale

import (
	"cmp"
	"fmt"
	"time"

	"github.com/bojanz/currency"
)

// A Provider is whoever takes the money.
type Provider string

// The providers.
const (
	// ProviderShop is the shop's own gateway, whether it reports by webhook or by the admin API.
	ProviderShop   Provider = "shop"
	ProviderStripe Provider = "stripe"
)

const (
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
	// PaymentPending is a late payment. It waits for the gate to say whether the expired order can
	// have its units again.
	PaymentPending PaymentStatus = "pending"
)

// A PaymentKey is what makes two reports the same payment.
type PaymentKey struct {
	Provider Provider
	ID       string
	// Reuse is empty for the first order that the id was reported for, and differs for each later order.
	Reuse string
}

// ReuseFor returns the Reuse of a payment id that is reported again for this order. The result is
// never empty, even if the order's id is.
func ReuseFor(order OrderID) string { return "for " + string(order) }

// Reused reports whether the id was first reported for another order.
func (k PaymentKey) Reused() bool { return k.Reuse != "" }

// Validate checks the provider's id for the payment.
func (k PaymentKey) Validate() error { return checkLength("payment_id", k.ID, maxReferenceBytes) }

// A Payment is money that a provider says it took.
type Payment struct {
	PaymentKey
	// OrderID is as the provider gave it, and may name no order.
	OrderID  OrderID
	Amount   int64
	Currency string
	// Refunded is the total that has been refunded.
	Refunded   int64
	Status     PaymentStatus
	ReceivedAt time.Time
	// Shipping is kept only for a payment that pays its order, or still may.
	Shipping Shipping

	// Provisional means that only a refund has been reported so far. Amount is the refund's amount.
	Provisional bool
	// RefundUpdatedAt is the provider's time in its latest report of a refund, if it gives one.
	RefundUpdatedAt time.Time
	// FailedRefund is the provider's id for a refund that failed. It is cleared when a later
	// refund starts, or a partial one succeeds.
	FailedRefund string
	// Problem says why our last attempt to refund the payment failed.
	Problem string
}

// AwaitsRefund reports whether the provider should be asked for a refund. After one refund has
// failed, another would fail in the same way, so a person must handle the payment.
func (p *Payment) AwaitsRefund() bool { return p.Status == PaymentRefundDue && p.FailedRefund == "" }

// Validate refuses only what cannot be stored: a payment that matches no order is still money.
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

// FormatAmount writes minor units as a person reads them, such as "799.00 CNY".
func FormatAmount(minorUnits int64, code string) string {
	amount, err := currency.NewAmountFromInt64(minorUnits, code)
	if err != nil {
		return fmt.Sprintf("%d minor units of %q", minorUnits, code)
	}
	return amount.String()
}
