package payments

import (
	"context"

	"seckill/app/sale"
)

// A Report is an authentic message from a provider: that a payment succeeded, or how its refund went.
type Report struct {
	Action  sale.Action
	Payment sale.Payment
	// OnlyIfKnown is set if the report does not show that the payment is ours. It then counts only if that payment
	// is stored.
	OnlyIfKnown bool
	// Unconfirmed is set if the provider must be asked for the state of the payment's refunds.
	Unconfirmed bool
}

// Report stores a provider's report, whatever has become of its order.
func (s *Service) Report(ctx context.Context, report Report) error {
	isOurs, err := s.completeReport(ctx, &report)
	if err != nil || !isOurs {
		return err
	}
	return s.orders.ApplyReport(ctx, report.Action, report.Payment)
}

// MarkPaid stores the shop's statement that an order's full amount has arrived.
func (s *Service) MarkPaid(ctx context.Context, orderID sale.OrderID, paymentID string) (*sale.Order, error) {
	payment := sale.Payment{PaymentKey: sale.PaymentKey{Provider: sale.ProviderShop, ID: paymentID}}
	if err := payment.PaymentKey.Validate(); err != nil {
		return nil, err
	}
	order, err := s.orders.Apply(ctx, sale.Command{Action: sale.MarkPaid, OrderID: orderID, Payment: payment})
	if err != nil {
		return nil, err
	}
	return s.orders.Reviver.ReviveIfPaidLate(ctx, order), nil
}
