package ledger

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// savePayments writes the payments that the aggregate added or changed.
func savePayments(ctx context.Context, tx *sqlx.Conn, aggregate *sale.Aggregate) error {
	added, changed := aggregate.ChangedPayments()
	if err := updatePayments(ctx, tx, changed, aggregate.Sale.Test); err != nil {
		return err
	}
	return insertPayments(ctx, tx, added, aggregate.Sale.Test, aggregate.Now)
}

// insertPayments must not be an upsert. If one payment is reported under two sales at once, the second INSERT has to
// fail on the unique key, so that its transaction is retried and finds the first.
func insertPayments(ctx context.Context, tx *sqlx.Conn, payments []sale.Payment, testSale bool, now time.Time) error {
	if len(payments) == 0 {
		return nil
	}
	rows := database.NewInsert(`payments (provider, id, reuse, order_id, received_at, test, amount, currency,
		refunded, status, shipping, provisional, refund_news_at, failed_refund, refund_at)`, len(payments))
	for _, p := range payments {
		var refundAt time.Time // The zero time is stored as NULL.
		if p.AwaitsRefund() && !testSale {
			refundAt = now
		}
		rows = rows.Text(string(p.Provider)).Text(p.ID).Text(p.Reuse).Text(string(p.OrderID)).
			Time(p.ReceivedAt).Flag(testSale).Number(p.Amount).Text(p.Currency).
			Number(p.Refunded).Text(string(p.Status)).Text(encodeShipping(p.Shipping)).Flag(p.Provisional).
			Time(p.RefundUpdatedAt).Text(p.FailedRefund).Time(refundAt).
			EndRow()
	}
	return rows.Exec(ctx, tx)
}

// updatePayments uses one statement for all the payments that get the same values.
func updatePayments(ctx context.Context, tx *sqlx.Conn, payments []sale.Payment, testSale bool) error {
	groups := map[sale.Payment][]string{}
	for _, payment := range payments {
		// Clear the fields that the statement does not take, so that they do not split a group.
		values := payment
		values.ID, values.OrderID, values.ReceivedAt, values.Problem = "", "", time.Time{}, ""
		groups[values] = append(groups[values], payment.ID)
	}
	for p, ids := range groups {
		needsRefund := p.AwaitsRefund() && !testSale
		list, args := database.In([]any{
			p.Amount, p.Currency, p.Refunded, p.Status, encodeShipping(p.Shipping),
			p.Provisional, database.NullTime(p.RefundUpdatedAt), p.FailedRefund,
			needsRefund, p.Provider, p.Reuse,
		}, ids)
		_, err := database.Exec(ctx, tx, `UPDATE payments FORCE INDEX (by_id)
			SET amount = ?, currency = ?, refunded = ?, status = ?, shipping = ?,
				provisional = ?, refund_news_at = ?, failed_refund = ?,
				refund_at = IF(?, COALESCE(refund_at, UTC_TIMESTAMP(3)), NULL), problem = ''
			WHERE provider = ? AND reuse = ? AND id IN `+list, args...)
		if err != nil {
			return err
		}
	}
	return nil
}
