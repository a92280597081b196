package ledger

import (
	"context"
	"database/sql"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

const paymentColumns = `p.number, p.provider, p.id AS payment_id, p.reuse, p.order_id,
	p.amount AS paid_amount, p.currency AS paid_currency, p.refunded, p.status AS payment_status, p.received_at,
	p.shipping, p.provisional, p.refund_news_at, p.failed_refund, p.problem`

// A paymentRow has nullable fields, because it is joined with orders that may have no payment.
type paymentRow struct {
	Number        sql.NullInt64  `db:"number"`
	Provider      sql.NullString `db:"provider"`
	PaymentID     sql.NullString `db:"payment_id"`
	Reuse         sql.NullString `db:"reuse"`
	OrderID       sql.NullString `db:"order_id"`
	PaidAmount    sql.NullInt64  `db:"paid_amount"`
	PaidCurrency  sql.NullString `db:"paid_currency"`
	Refunded      sql.NullInt64  `db:"refunded"`
	PaymentStatus sql.NullString `db:"payment_status"`
	ReceivedAt    sql.NullTime   `db:"received_at"`
	Shipping      shippingColumn `db:"shipping"`
	Provisional   sql.NullBool   `db:"provisional"`
	RefundNewsAt  sql.NullTime   `db:"refund_news_at"`
	FailedRefund  sql.NullString `db:"failed_refund"`
	Problem       sql.NullString `db:"problem"`
}

func (r *paymentRow) payment() sale.Payment {
	return sale.Payment{
		PaymentKey: sale.PaymentKey{
			Provider: sale.Provider(r.Provider.String),
			ID:       r.PaymentID.String,
			Reuse:    r.Reuse.String,
		},
		OrderID:         sale.OrderID(r.OrderID.String),
		Amount:          r.PaidAmount.Int64,
		Currency:        r.PaidCurrency.String,
		Refunded:        r.Refunded.Int64,
		Status:          sale.PaymentStatus(r.PaymentStatus.String),
		ReceivedAt:      r.ReceivedAt.Time,
		Shipping:        sale.Shipping(r.Shipping),
		Provisional:     r.Provisional.Bool,
		RefundUpdatedAt: r.RefundNewsAt.Time,
		FailedRefund:    r.FailedRefund.String,
		Problem:         r.Problem.String,
	}
}

// A shippingColumn is stored as JSON, or empty.
type shippingColumn sale.Shipping

func (s *shippingColumn) Scan(value any) error {
	if text, _ := value.([]byte); len(text) > 0 {
		return json.Unmarshal(text, (*sale.Shipping)(s))
	}
	return nil
}

func encodeShipping(shipping sale.Shipping) string {
	if shipping == (sale.Shipping{}) {
		return ""
	}
	text, _ := json.Marshal(&shipping) // This cannot fail, because its strings were decoded from JSON.
	return string(text)
}

func selectPayments(ctx context.Context, q sqlx.QueryerContext, rest string, args ...any) ([]sale.Payment, error) {
	return database.SelectAs(ctx, q, (*paymentRow).payment, "SELECT "+paymentColumns+" FROM payments p "+rest, args...)
}

// Payment reads a payment, or returns nil.
func (l *Ledger) Payment(ctx context.Context, key sale.PaymentKey) (*sale.Payment, error) {
	payments, err := selectPayments(ctx, l.db, "WHERE id = ? AND provider = ? AND reuse = ?",
		key.ID, key.Provider, key.Reuse)
	if len(payments) == 0 {
		return nil, err
	}
	return &payments[0], nil
}

// A PaymentQuery asks for a page of payments, newest first. A zero field matches all.
type PaymentQuery struct {
	Status sale.PaymentStatus
	// From and Before bound the time at which they were received.
	From, Before time.Time
	// After is a payment's id. AfterProvider and AfterOrder say which, if it has been used more than once.
	After         string
	AfterProvider sale.Provider
	AfterOrder    *string
	Limit         int
}

// Payments reads a page of payments. It leaves out those of test sales.
func (l *Ledger) Payments(ctx context.Context, query PaymentQuery) ([]sale.Payment, error) {
	var where database.Conditions
	where.Add("NOT test")
	where.AddIf(query.Status != "", "status = ?", query.Status)
	where.AddIf(!query.From.IsZero(), "received_at >= ?", query.From)
	where.AddIf(!query.Before.IsZero(), "received_at < ?", query.Before)
	if query.After != "" {
		last, err := l.lastOfPreviousPage(ctx, &query)
		if err != nil {
			return nil, err
		}
		where.Add("received_at <= ? AND (received_at < ? OR number < ?)", last.ReceivedAt, last.ReceivedAt, last.Number)
	}
	index := "by_status"
	if query.Status == "" {
		index = "by_received_at"
	}
	return selectPayments(ctx, l.db,
		"FORCE INDEX ("+index+") "+where.SQL+" ORDER BY received_at DESC, number DESC LIMIT ?",
		append(where.Args, query.Limit)...)
}

// lastOfPreviousPage finds the payment that a query starts after. If several have that id, it takes the oldest with
// the requested status, so that paging always ends.
func (l *Ledger) lastOfPreviousPage(ctx context.Context, query *PaymentQuery) (*paymentRow, error) {
	var where database.Conditions
	where.Add("id = ?", query.After)
	where.AddIf(query.AfterProvider != "", "provider = ?", query.AfterProvider)
	where.AddIf(query.AfterOrder != nil, "order_id = ?", query.AfterOrder)
	rows, err := database.Select[paymentRow](ctx, l.db,
		"SELECT number, received_at FROM payments "+where.SQL+" ORDER BY status <> ?, number LIMIT 1",
		append(where.Args, query.Status)...)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, sale.Invalid("starting_after", "is not the id of a payment")
	}
	return &rows[0], nil
}

// OrdersPaidLate returns the orders of all sales that have a pending payment, oldest payment first.
func (l *Ledger) OrdersPaidLate(ctx context.Context) ([]sale.OrderID, error) {
	return database.Select[sale.OrderID](ctx, l.db,
		"SELECT order_id FROM payments FORCE INDEX (by_status) WHERE status = 'pending' ORDER BY received_at, number")
}
