package ledger

import (
	"context"
	"errors"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// A Refund is a payment that its provider must be asked to pay back.
type Refund struct {
	sale.Payment
	// Tries counts the tries that have failed, or that found the refund pending.
	Tries  int
	number int64
}

// ClaimRefunds takes refunds that are due.
func (l *Ledger) ClaimRefunds(ctx context.Context, c Claim) ([]Refund, error) {
	numbers, err := l.claim(ctx, refundJob.forWorker(c.By), c)
	if len(numbers) == 0 {
		return nil, err
	}
	type row struct {
		paymentRow
		Tries int `db:"refund_tries"`
	}
	toRefund := func(r *row) Refund { return Refund{Payment: r.payment(), Tries: r.Tries, number: r.Number.Int64} }
	list, args := database.In(nil, numbers)
	return database.SelectAs(ctx, l.db, toRefund,
		"SELECT "+paymentColumns+", p.refund_tries FROM payments p WHERE refund_at IS NOT NULL AND number IN "+list,
		args...)
}

// PostponeRefund notes why a try failed, and schedules the next.
func (l *Ledger) PostponeRefund(ctx context.Context, refund *Refund, problem error) error {
	assignments := "problem = ?, " + refundJob.retrySQL()
	return refundJob.update(ctx, l.db, []int64{refund.number}, assignments, problemText(problem))
}

// PollRefundLater notes what a pending refund waits for, and schedules the next question to its provider.
func (l *Ledger) PollRefundLater(ctx context.Context, refund *Refund, reason string) error {
	assignments := "problem = ?, " + refundPollJob.retrySQL()
	return refundPollJob.update(ctx, l.db, []int64{refund.number}, assignments, problemText(errors.New(reason)))
}

// StopPollingRefund notes that the provider will report the refund by itself.
func (l *Ledger) StopPollingRefund(ctx context.Context, refund *Refund) error {
	return refundJob.update(ctx, l.db, []int64{refund.number}, "refund_at = NULL, problem = ''")
}
