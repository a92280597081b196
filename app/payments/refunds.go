package payments

import (
	"context"
	"errors"

	"seckill/app/ledger"
	"seckill/app/sale"
	"seckill/app/worker"
)

// Refund closes a paid order, and either restocks its units or writes them off. Its payment is then due for a refund.
func (s *Service) Refund(ctx context.Context, orderID sale.OrderID, restock bool) (*sale.Order, error) {
	return s.orders.Apply(ctx, sale.Command{Action: sale.Refund, OrderID: orderID, Restock: restock})
}

// MarkRefunded stores the shop's statement that one of an order's payments has been refunded in full.
func (s *Service) MarkRefunded(ctx context.Context, orderID sale.OrderID, paymentID string) (*sale.Order, error) {
	payment := sale.Payment{PaymentKey: sale.PaymentKey{ID: paymentID}}
	return s.orders.Apply(ctx, sale.Command{Action: sale.MarkRefunded, OrderID: orderID, Payment: payment})
}

// SendRefunds is the loop that asks providers for the refunds that are due, and polls those that are pending.
func (s *Service) SendRefunds(ctx context.Context) {
	worker.Jobs[ledger.Refund]{
		Name: "refunder", Runners: maxProviderCalls, Settings: s.settings, Throttle: s.throttle,
		Claim:   s.ledger.ClaimRefunds,
		Do:      s.refundOrPostpone,
		OrderID: func(refund *ledger.Refund) sale.OrderID { return refund.OrderID },
	}.Run(ctx, s.env)
}

func (s *Service) refundOrPostpone(ctx context.Context, refund *ledger.Refund) error {
	err := s.sendRefund(ctx, refund)
	if err == nil {
		return nil
	}
	ctx, cancel := s.env.CleanupContext(ctx)
	defer cancel()
	return errors.Join(err, s.ledger.PostponeRefund(ctx, refund, err))
}

func (s *Service) sendRefund(ctx context.Context, refund *ledger.Refund) error {
	provider, err := s.provider(refund.Provider)
	if err != nil {
		return err
	}
	state, err := provider.Refund(ctx, &refund.Payment, refund.Tries)
	s.logRefusal(err, refund.Provider, refund.OrderID, "refund")
	if err != nil {
		return err
	}
	return s.saveRefundState(ctx, refund, state)
}

func (s *Service) saveRefundState(ctx context.Context, refund *ledger.Refund, state RefundState) error {
	update := sale.Payment{
		PaymentKey: refund.PaymentKey, OrderID: refund.OrderID, Currency: refund.Currency,
		Amount: refund.Amount, Refunded: state.Succeeded,
	}
	switch {
	case state.Succeeded >= refund.Amount:
		return s.orders.ApplyReport(ctx, sale.PaymentWasRefunded, update)

	case state.Pending > 0:
		if state.Succeeded != refund.Refunded {
			if err := s.orders.ApplyReport(ctx, sale.RefundPending, update); err != nil {
				return err
			}
		}
		return s.ledger.PollRefundLater(ctx, refund, state.PendingReason)

	case state.Failure != nil:
		s.env.Log.Warn("a refund failed, and is left to a person", "provider", refund.Provider,
			"order_id", refund.OrderID, "refund", state.Failure.ID, "reason", state.Failure.Reason)
		update.FailedRefund = state.Failure.ID
		update.RefundUpdatedAt = refund.RefundUpdatedAt
		if state.Failure.CreatedAt.After(update.RefundUpdatedAt) {
			update.RefundUpdatedAt = state.Failure.CreatedAt
		}
		return s.orders.ApplyReport(ctx, sale.RefundFailed, update)

	default: // The provider will report by itself.
		return s.ledger.StopPollingRefund(ctx, refund)
	}
}
