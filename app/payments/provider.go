package payments

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"seckill/app/sale"
)

// A Provider takes payments and refunds them.
type Provider interface {
	// Begin starts a payment for an order of the given sale.
	Begin(ctx context.Context, order *sale.Order, orderSale *sale.Sale) (sale.Checkout, error)
	// Close ends a session that Begin opened. If the shopper has paid it already, Close returns the payment.
	Close(ctx context.Context, session string) (*sale.Payment, error)
	// Refund asks for the rest of a payment to be refunded, and returns the state of its refunds. An empty state
	// means that the provider will report by itself. Refund is safe to repeat, and tries counts the earlier calls.
	Refund(ctx context.Context, payment *sale.Payment, tries int) (RefundState, error)
	// Refunds returns the state of a payment's refunds.
	Refunds(ctx context.Context, payment *sale.Payment) (RefundState, error)
}

// A RefundState is a provider's summary of all the refunds of one payment.
type RefundState struct {
	// Succeeded has been returned to the shopper. Pending is on its way, and may still fail.
	Succeeded, Pending int64
	// PendingReason tells an operator what the pending amount is waiting for.
	PendingReason string
	// Failure is the newest refund that failed, or nil.
	Failure *RefundFailure
}

// A RefundFailure is a refund that failed or was cancelled.
type RefundFailure struct {
	ID, Reason string
	CreatedAt  time.Time
}

// A ProviderRefusal means that a provider rejected a request. Any other error means that it is down or has failed.
type ProviderRefusal struct {
	// Reason is in the provider's words. It is for the shop, and not for shoppers.
	Reason string
}

func (r *ProviderRefusal) Error() string { return r.Reason }

// IsRefusalStatus reports whether an HTTP status says that the request itself is wrong. A 429 only says to wait.
func IsRefusalStatus(status int) bool {
	isClientError := status >= http.StatusBadRequest && status < http.StatusInternalServerError
	return isClientError && status != http.StatusTooManyRequests
}

// logRefusal logs every refusal, since each can have its own cause. Outages are logged elsewhere, and sampled.
func (s *Service) logRefusal(err error, provider sale.Provider, orderID sale.OrderID, call string) {
	if refusal, ok := errors.AsType[*ProviderRefusal](err); ok {
		s.env.Log.Warn("a payment provider refused",
			"provider", provider, "call", call, "order_id", orderID, "reason", refusal.Reason)
	}
}

func (s *Service) provider(name sale.Provider) (Provider, error) {
	provider := s.providers[name]
	if provider == nil {
		return nil, fmt.Errorf("this process lacks the settings for %s", name)
	}
	return provider, nil
}
