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

// triesPerKey bounds the use of one idempotency key, under which Stripe repeats even a failure for a day.
const triesPerKey = 5

// Refund makes a refund only if Stripe's own list leaves something to refund. The idempotency key cannot see to that,
// since it is kept for a day and a refund can be pending for 45. Nor does the refund name an amount, so even in a race
// it takes only what is left.
func (p *Provider) Refund(ctx context.Context, payment *sale.Payment, tries int) (payments.RefundState, error) {
	if payment.Amount == 0 {
		return payments.RefundState{}, nil // which is all of it
	}
	if err := p.limiter.Wait(ctx); err != nil {
		return payments.RefundState{}, err
	}
	refunds, err := p.listRefunds(ctx, payment)
	if err != nil {
		return payments.RefundState{}, err
	}
	state := stateOf(refunds, payment)
	if !wantsRefund(refunds, state, payment) {
		return state, nil
	}
	// Once there is another refund, an answer that Stripe has kept is out of date.
	key := fmt.Sprintf("seckill-refund-%s-%d-%d", payment.ID, len(refunds), tries/triesPerKey)
	return p.createRefund(ctx, payment, state, key)
}

// wantsRefund is false once a refund of all that was left has failed, since another would go to the same card.
func wantsRefund(refunds []*sdk.Refund, state payments.RefundState, payment *sale.Payment) bool {
	left := payment.Amount - state.Succeeded - state.Pending
	if len(refunds) > 0 && hasBounced(refunds[0].Status) {
		return fromStripe(refunds[0].Amount, payment.Currency) < left
	}
	return left > 0
}

func (p *Provider) createRefund(
	ctx context.Context, payment *sale.Payment, state payments.RefundState, key string,
) (payments.RefundState, error) {
	params := &sdk.RefundCreateParams{PaymentIntent: &payment.ID, Metadata: p.stampFor(payment.OrderID)}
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
		return state, explain(err)
	}
	addRefund(&state, refund, payment.Amount-state.Succeeded-state.Pending)
	return state, nil
}

// Refunds adds up Stripe's list. A Charge's amount_refunded would not do, as it counts pending refunds.
func (p *Provider) Refunds(ctx context.Context, payment *sale.Payment) (payments.RefundState, error) {
	refunds, err := p.listRefunds(ctx, payment)
	return stateOf(refunds, payment), err
}

// listRefunds returns the newest first.
func (p *Provider) listRefunds(ctx context.Context, payment *sale.Payment) (refunds []*sdk.Refund, _ error) {
	for refund, err := range p.client.V1Refunds.List(ctx, &sdk.RefundListParams{PaymentIntent: &payment.ID}).All(ctx) {
		if err != nil {
			return nil, explain(err)
		}
		refunds = append(refunds, refund)
	}
	return refunds, nil
}

func stateOf(refunds []*sdk.Refund, payment *sale.Payment) (state payments.RefundState) {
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
	case hasBounced(refund.Status):
		state.Failure = &payments.RefundFailure{
			ID: refund.ID, Reason: cmp.Or(string(refund.FailureReason), string(refund.Status)),
			CreatedAt: time.Unix(refund.Created, 0).UTC(),
		}
	default:
		state.Pending += amount
		state.PendingReason = fmt.Sprintf("refund %s is %s at Stripe (%s); do not pay it back another way",
			refund.ID, refund.Status, cmp.Or(string(refund.PendingReason), "no reason given"))
	}
}

func hasBounced(status sdk.RefundStatus) bool {
	return status == sdk.RefundStatusFailed || status == sdk.RefundStatusCanceled
}
