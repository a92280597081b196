package checkout

import (
	"context"
	"errors"

	"seckill/app/ledger"
	"seckill/app/sale"
)

// Refund closes a paid order, and either restocks its units or writes them off. Its payment is then owed back.
func (s *Service) Refund(ctx context.Context, orderID sale.OrderID, restock bool) (*sale.Order, error) {
	return s.command(ctx, sale.Command{Action: sale.Refund, OrderID: orderID, Restock: restock})
}

// MarkRefunded takes the shop's word that the whole of one of an order's payments went back.
func (s *Service) MarkRefunded(ctx context.Context, orderID sale.OrderID, paymentID string) (*sale.Order, error) {
	return s.command(ctx, sale.Command{Action: sale.MarkRefunded, OrderID: orderID, Payment: sale.Payment{PaymentKey: sale.PaymentKey{ID: paymentID}}})
}

// PayBack asks a provider for a claimed refund.
func (s *Service) PayBack(ctx context.Context, refund *ledger.Refund) error {
	if err := s.payBack(ctx, refund); err != nil {
		noting, cancel := afterwards(ctx)
		defer cancel()
		return errors.Join(err, s.ledger.PostponeRefund(noting, refund, err))
	}
	return nil
}

func (s *Service) payBack(ctx context.Context, refund *ledger.Refund) error {
	provider, err := s.provider(refund.Provider)
	if err != nil {
		return err
	}
	switch done, err := provider.Refund(ctx, &refund.Payment, refund.Tries); {
	case err != nil:
		return err
	case !done:
		return s.ledger.AwaitRefund(ctx, refund)
	}
	whole := sale.Payment{PaymentKey: refund.PaymentKey, OrderID: refund.OrderID, Amount: refund.Amount, Currency: refund.Currency}
	return s.Report(ctx, Report{Action: sale.PaymentWasRefunded, Payment: whole})
}

func (s *Service) refundedAtProvider(ctx context.Context, payment *sale.Payment) (int64, error) {
	provider, err := s.provider(payment.Provider)
	if err != nil {
		return 0, err
	}
	return provider.Refunded(ctx, payment)
}
