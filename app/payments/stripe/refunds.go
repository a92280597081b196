package stripe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"seckill/app/payments"
	"seckill/app/sale"
)

// triesPerKey bounds the use of one idempotency key, because Stripe repeats even a failure under it for a day.
const triesPerKey = 5

// Refund makes a refund only if Stripe's own list leaves something to refund. The idempotency key cannot ensure that,
// since Stripe keeps a key for one day and a refund can be pending for 45. The request names no amount, so even in
// a race it takes only what is left.
func (p *Provider) Refund(ctx context.Context, payment *sale.Payment, tries int) (payments.RefundState, error) {
	if payment.Amount == 0 {
		return payments.RefundState{}, nil // A free order has nothing to refund.
	}
	if err := p.limiter.Wait(ctx); err != nil {
		return payments.RefundState{}, err
	}
	refunds, err := p.listRefunds(ctx, payment)
	if err != nil {
		return payments.RefundState{}, err
	}
	state := sumRefunds(refunds, payment)
	if !needsRefund(refunds, state, payment) {
		return state, nil
	}
	// The key changes with the number of refunds, because a response that Stripe has stored is then out of date.
	key := fmt.Sprintf("seckill-refund-%s-%d-%d", payment.ID, len(refunds), tries/triesPerKey)
	return p.createRefund(ctx, payment, state, key)
}

// needsRefund is false once a refund of all that was left has failed, since another would go to the same card.
func needsRefund(refunds []*sdk.Refund, state payments.RefundState, payment *sale.Payment) bool {
	left := payment.Amount - state.Succeeded - state.Pending
	if len(refunds) > 0 && hasFailed(refunds[0].Status) {
		return fromStripe(refunds[0].Amount, payment.Currency) < left
	}
	return left > 0
}

func (p *Provider) createRefund(
	ctx context.Context, payment *sale.Payment, state payments.RefundState, key string,
) (payments.RefundState, error) {
	params := &sdk.RefundCreateParams{PaymentIntent: &payment.ID, Metadata: p.ownershipMetadata(payment.OrderID)}
	params.SetIdempotencyKey(key)
	refund, err := p.client.V1Refunds.Create(ctx, params)
	if refusal, ok := errors.AsType[*sdk.Error](err); ok && refusal.Code == sdk.ErrorCodeChargeAlreadyRefunded {
		// Someone has refunded it since the list was read, and that refund may be pending too.
		state, err = p.Refunds(ctx, payment)
		if err == nil && state.Failure == nil {
			state.Succeeded = payment.Amount - state.Pending
		}
		return state, err
	}
	if err != nil {
		return state, translateError(err)
	}
	left := payment.Amount - state.Succeeded - state.Pending
	addRefund(&state, refund, left)
	return state, nil
}

// Refunds adds up Stripe's list. A Charge's amount_refunded cannot be used, since it includes pending refunds.
func (p *Provider) Refunds(ctx context.Context, payment *sale.Payment) (payments.RefundState, error) {
	refunds, err := p.listRefunds(ctx, payment)
	return sumRefunds(refunds, payment), err
}

// listRefunds returns the newest first.
func (p *Provider) listRefunds(ctx context.Context, payment *sale.Payment) ([]*sdk.Refund, error) {
	params := &sdk.RefundListParams{PaymentIntent: &payment.ID}
	var refunds []*sdk.Refund
	for refund, err := range p.client.V1Refunds.List(ctx, params).All(ctx) {
		if err != nil {
			return nil, translateError(err)
		}
		refunds = append(refunds, refund)
	}
	return refunds, nil
}

func sumRefunds(refunds []*sdk.Refund, payment *sale.Payment) payments.RefundState {
	var state payments.RefundState
	for _, refund := range slices.Backward(refunds) {
		addRefund(&state, refund, fromStripe(refund.Amount, payment.Currency))
	}
	return state
}

// addRefund counts a refund that is newer than those in the state. A status that we do not know counts as pending.
func addRefund(state *payments.RefundState, refund *sdk.Refund, amount int64) {
	switch {
	case refund.Status == sdk.RefundStatusSucceeded:
		state.Succeeded += amount
	case hasFailed(refund.Status):
		state.Failure = &payments.RefundFailure{
			ID:        refund.ID,
			Reason:    cmp.Or(string(refund.FailureReason), string(refund.Status)),
			CreatedAt: time.Unix(refund.Created, 0).UTC(),
		}
	default:
		state.Pending += amount
		state.PendingReason = fmt.Sprintf("refund %s is %s at Stripe (%s); do not pay it back another way",
			refund.ID, refund.Status, cmp.Or(string(refund.PendingReason), "no reason given"))
	}
}

func hasFailed(status sdk.RefundStatus) bool {
	return status == sdk.RefundStatusFailed || status == sdk.RefundStatusCanceled
}
