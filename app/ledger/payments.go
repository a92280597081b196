package ledger

import (
	"context"
	"database/sql"

	"github.com/jmoiron/sqlx"

	"seckill/app/sale"
)

const paymentColumns = `p.provider, p.id AS payment_id, p.order_id, p.amount AS paid_amount,
	p.currency AS paid_currency, p.refunded, p.status AS payment_status, p.received_at`

// A paymentRow is all NULLs beside an order that has no payment.
type paymentRow struct {
	Provider      sql.NullString `db:"provider"`
	PaymentID     sql.NullString `db:"payment_id"`
	OrderID       sql.NullString `db:"order_id"`
	PaidAmount    sql.NullInt64  `db:"paid_amount"`
	PaidCurrency  sql.NullString `db:"paid_currency"`
	Refunded      sql.NullInt64  `db:"refunded"`
	PaymentStatus sql.NullString `db:"payment_status"`
	ReceivedAt    sql.NullTime   `db:"received_at"`
}

func (r *paymentRow) payment() sale.Payment {
	return sale.Payment{
		PaymentKey: sale.PaymentKey{Provider: r.Provider.String, ID: r.PaymentID.String},
		OrderID:    sale.OrderID(r.OrderID.String), Amount: r.PaidAmount.Int64, Currency: r.PaidCurrency.String,
		Refunded: r.Refunded.Int64, Status: sale.PaymentStatus(r.PaymentStatus.String), ReceivedAt: r.ReceivedAt.Time,
	}
}

func selectPayments(ctx context.Context, q sqlx.QueryerContext, rest string, args ...any) ([]sale.Payment, error) {
	return selectAll(ctx, q, (*paymentRow).payment, "SELECT "+paymentColumns+" FROM payments p "+rest, args...)
}

// A PaymentQuery asks for a page of payments, newest first.
type PaymentQuery struct {
	// Status is empty for all.
	Status sale.PaymentStatus
	// After is a payment's id, or empty.
	After string
	Limit int
}

// Payments reads a page of payments, leaving out those of rehearsals.
func (l *Ledger) Payments(ctx context.Context, query PaymentQuery) ([]sale.Payment, error) {
	where, args := "WHERE NOT test", []any{}
	if query.Status != "" {
		where, args = where+" AND status = ?", append(args, query.Status)
	}
	if query.After != "" {
		numbers, err := selectAll(ctx, l.db, itself[int64], "SELECT number FROM payments WHERE id = ?", query.After)
		if err != nil {
			return nil, err
		}
		if len(numbers) == 0 {
			return nil, sale.Invalid("starting_after", "is not the id of a payment")
		}
		where, args = where+" AND number < ?", append(args, numbers[0])
	}
	return selectPayments(ctx, l.db, where+" ORDER BY number DESC LIMIT ?", append(args, query.Limit)...)
}

// savePayments inserts plainly what the book did not find stored, so that a payment reported
// at once under two sales is a duplicate key and a second try, never an overwrite.
func savePayments(ctx context.Context, tx *sqlx.Conn, book *sale.Book) error {
	added, changed := book.ChangedPayments()
	for _, p := range changed {
		if _, err := exec(ctx, tx, "UPDATE payments SET amount = ?, currency = ?, refunded = ?, status = ? WHERE id = ? AND provider = ?",
			p.Amount, p.Currency, p.Refunded, p.Status, p.ID, p.Provider); err != nil {
			return err
		}
	}
	if len(added) == 0 {
		return nil
	}
	var args []any
	for _, p := range added {
		args = append(args, p.Provider, p.ID, p.OrderID, p.Amount, p.Currency, p.Refunded, p.Status, p.ReceivedAt, book.Sale.Test)
	}
	_, err := exec(ctx, tx, "INSERT INTO payments (provider, id, order_id, amount, currency, refunded, status, received_at, test) VALUES "+
		tuples(len(added), 9), args...)
	return err
}
