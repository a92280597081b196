package payments

import (
	"context"

	"seckill/app/sale"
)

var errRefundBeforePayment = sale.Refuse(sale.CodeUnavailable,
	"the refund has not succeeded, and its payment is not stored yet")

// completeReport corrects a report from what the ledger and the provider know.
func (s *Service) completeReport(ctx context.Context, report *Report) (isOurs bool, err error) {
	if !report.OnlyIfKnown && !report.Unconfirmed {
		return true, nil
	}
	stored, err := s.ledger.Payment(ctx, report.Payment.PaymentKey)
	if err != nil {
		return false, err
	}
	if stored != nil {
		report.Payment.OrderID = stored.OrderID
	} else if report.OnlyIfKnown || report.Action == sale.RefundFailed {
		return false, nil
	}

	switch {
	case !report.Unconfirmed:
		return true, nil
	case report.Action == sale.RefundFailed:
		return true, s.confirmFailure(ctx, report, stored)
	default:
		return true, s.confirmRefund(ctx, report, stored)
	}
}

// confirmRefund keeps money from being booked as refunded too early, since a reported total counts pending refunds.
// Stored is nil if the refund's report has arrived before the payment's.
func (s *Service) confirmRefund(ctx context.Context, report *Report, stored *sale.Payment) error {
	isBeforePayment := stored == nil || stored.Provisional
	if !isBeforePayment {
		// A partial refund of a payment that is not owed is only noted, whether or not it has succeeded.
		isOnlyNoted := stored.Status != sale.PaymentRefundDue && report.Payment.Amount < stored.Amount
		if isOnlyNoted || stored.Status == sale.PaymentRefunded {
			return nil
		}
	}

	state, err := s.refundState(ctx, &report.Payment)
	if err != nil {
		return err
	}
	nothingInDoubt := state.Pending == 0 && state.Failure == nil
	if nothingInDoubt || state.Succeeded >= report.Payment.Amount {
		return nil
	}
	if isBeforePayment {
		return errRefundBeforePayment // The provider will send the report again.
	}
	report.Action = sale.RefundPending
	report.Payment.Refunded = state.Succeeded
	return nil
}

// confirmFailure takes the refunded total from the provider, since the reports of a refund and of its failure can
// arrive in either order.
func (s *Service) confirmFailure(ctx context.Context, report *Report, stored *sale.Payment) error {
	state, err := s.refundState(ctx, stored)
	if err != nil {
		return err
	}
	begun := state.Succeeded + state.Pending
	if state.Pending > 0 && (stored.Status == sale.PaymentRefundDue || begun >= stored.Amount) {
		// If an operator refunded the rest by other means now, the pending part would be paid twice.
		report.Action = sale.RefundPending
		report.Payment.Refunded = state.Succeeded
		return nil
	}
	report.Payment.Refunded = begun
	return nil
}

func (s *Service) refundState(ctx context.Context, payment *sale.Payment) (RefundState, error) {
	provider, err := s.provider(payment.Provider)
	if err != nil {
		return RefundState{}, err
	}
	state, err := provider.Refunds(ctx, payment)
	s.logRefusal(err, payment.Provider, payment.OrderID, "list refunds")
	return state, err
}
