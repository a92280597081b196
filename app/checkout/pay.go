package checkout

import (
	"context"

	"seckill/app/ledger"
	"seckill/app/sale"
)

// A Provider asks whoever takes the money to begin a payment for an order.
type Provider func(context.Context, *sale.Order) (sale.Checkout, error)

var errNoProvider = sale.Refuse(sale.CodeNoProvider, "no payment provider is set up for this order")

// StartCheckout holds an order for a little past its deadline, and then begins its payment.
func (s *Service) StartCheckout(ctx context.Context, shopper sale.Shopper, orderID sale.OrderID) (sale.Checkout, error) {
	// The shop's systems never see a rehearsal.
	if s.provider == nil || shopper.Source == sale.SourceTest {
		if _, err := s.OwnOrder(ctx, shopper, orderID); err != nil {
			return sale.Checkout{}, err
		}
		return sale.Checkout{}, errNoProvider
	}
	order, err := s.command(ctx, sale.Command{Action: sale.StartCheckout, OrderID: orderID, Shopper: shopper})
	if err != nil {
		return sale.Checkout{}, err
	}
	return s.provider(ctx, order)
}

// MarkPaid takes the shop's word that an order's full amount arrived.
func (s *Service) MarkPaid(ctx context.Context, orderID sale.OrderID, paymentID string) (*sale.Order, error) {
	key := sale.PaymentKey{Provider: sale.ProviderShop, ID: paymentID}
	if err := key.Validate(); err != nil {
		return nil, err
	}
	return s.command(ctx, sale.Command{Action: sale.MarkPaid, OrderID: orderID, Payment: sale.Payment{PaymentKey: key}})
}

// ReportPayment stores a provider's valid report, PaymentSucceeded or PaymentWasRefunded, whatever became of its order.
func (s *Service) ReportPayment(ctx context.Context, action sale.Action, payment sale.Payment) error {
	outcome, err := s.commands.Do(ctx, payment.OrderID.Sale(), sale.Command{Action: action, OrderID: payment.OrderID, Payment: payment})
	if err == nil && outcome.Order == nil {
		// Recording an order applies its payments, whoever does it. Doing it now only spares the shopper a wait.
		_ = s.ensureRecorded(ctx, payment.OrderID)
	}
	return err
}

// Payments reads a page of payments.
func (s *Service) Payments(ctx context.Context, query ledger.PaymentQuery) ([]sale.Payment, error) {
	return s.ledger.Payments(ctx, query)
}
