package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

const orderColumns = `id, shopper_id, shopper_source, sku, quantity, amount, currency, metadata,
	created_at, expires_at, offered, epoch, status, version, generation, grace_seconds, written_off,
	request_key, cancelled_at`

// holdColumns are all that the gate needs of an order.
const holdColumns = `id, shopper_id, shopper_source, sku, quantity, offered, status, generation, written_off,
	request_key, created_at, expires_at, cancelled_at`

type orderRow struct {
	ID            sale.OrderID    `db:"id"`
	ShopperID     string          `db:"shopper_id"`
	ShopperSource sale.Source     `db:"shopper_source"`
	SKU           string          `db:"sku"`
	Quantity      int64           `db:"quantity"`
	Amount        int64           `db:"amount"`
	Currency      string          `db:"currency"`
	Metadata      sale.Metadata   `db:"metadata"`
	CreatedAt     time.Time       `db:"created_at"`
	ExpiresAt     time.Time       `db:"expires_at"`
	Offered       bool            `db:"offered"`
	Epoch         int64           `db:"epoch"`
	Status        sale.Status     `db:"status"`
	Version       int64           `db:"version"`
	Generation    int64           `db:"generation"`
	GraceSeconds  int64           `db:"grace_seconds"`
	WrittenOff    bool            `db:"written_off"`
	RequestKey    sale.RequestKey `db:"request_key"`
	CancelledAt   sql.NullTime    `db:"cancelled_at"`
}

func (r *orderRow) order() sale.Order {
	return sale.Order{
		ID: r.ID, Shopper: r.shopper(),
		SKU: r.SKU, Quantity: r.Quantity, Amount: r.Amount, Currency: r.Currency, Metadata: r.Metadata,
		CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt, Offered: r.Offered, Epoch: r.Epoch,
		Status: r.Status, Version: r.Version, Generation: r.Generation,
		Grace: time.Duration(r.GraceSeconds) * time.Second, WrittenOff: r.WrittenOff,
		RequestKey: r.RequestKey, CancelledAt: r.CancelledAt.Time,
	}
}

func (r *orderRow) shopper() sale.Shopper {
	return sale.Shopper{Source: r.ShopperSource, ID: r.ShopperID}
}

// withPayments returns a FROM clause that joins the selected orders, as o, with their payments, as p.
func withPayments(rest string) string {
	return "(SELECT " + orderColumns + " FROM orders " + rest + ") o " +
		"LEFT JOIN payments p FORCE INDEX (by_order) ON p.order_id = o.id AND p.reuse = ''"
}

// selectOrders reads orders with their payments, newest order first. It uses one statement, so that the two agree.
// Like the other select functions, it takes the rest of the statement, after the table's name.
func selectOrders(ctx context.Context, q sqlx.QueryerContext, rest string, args ...any) ([]sale.Order, error) {
	type row struct {
		orderRow
		paymentRow
	}
	toPointer := func(r *row) *row { return r } // Pointers are cheaper to sort than such wide rows.
	rows, err := database.SelectAs(ctx, q, toPointer,
		"SELECT o.*, "+paymentColumns+" FROM "+withPayments(rest), args...)
	if err != nil {
		return nil, err
	}
	// MySQL would sort these rows on disk, so they are sorted here.
	slices.SortFunc(rows, func(a, b *row) int {
		return cmp.Or(cmp.Compare(b.ID, a.ID), cmp.Compare(a.Number.Int64, b.Number.Int64))
	})
	var orders []sale.Order
	for i, r := range rows {
		if i == 0 || r.ID != rows[i-1].ID {
			orders = append(orders, r.order())
		}
		if r.PaymentID.Valid {
			order := &orders[len(orders)-1]
			order.Payments = append(order.Payments, r.payment())
		}
	}
	return orders, nil
}

const ofSaleByID = "FORCE INDEX (PRIMARY) WHERE sale_id = ? AND id IN "

func ordersByID(ctx context.Context, q sqlx.QueryerContext, id sale.ID, orderIDs []sale.OrderID) ([]sale.Order, error) {
	list, args := database.In([]any{id}, orderIDs)
	return selectOrders(ctx, q, ofSaleByID+list, args...)
}

// ordersLikelyUnpaid is a cheaper ordersByID for orders that are expected to have no payments: it reads no payment
// columns, and does not sort. If any order has a payment or is missing, it falls back to ordersByID.
func ordersLikelyUnpaid(
	ctx context.Context, q sqlx.QueryerContext, id sale.ID, orderIDs []sale.OrderID,
) ([]sale.Order, error) {
	list, args := database.In([]any{id}, orderIDs)
	orders, err := database.SelectAs(ctx, q, (*orderRow).order,
		"SELECT o.* FROM "+withPayments(ofSaleByID+list)+" WHERE p.number IS NULL", args...)
	if err != nil || len(orders) == len(orderIDs) {
		return orders, err
	}
	return ordersByID(ctx, q, id, orderIDs)
}

func liveOrdersOf(
	ctx context.Context, q sqlx.QueryerContext, shopperIDs []string, sales ...sale.ID,
) ([]sale.Order, error) {
	saleList, args := database.In(nil, sales)
	shopperList, args := database.In(args, shopperIDs)
	return selectOrders(ctx, q,
		"FORCE INDEX (one_live_order) WHERE sale_id IN "+saleList+" AND live = TRUE AND shopper_id IN "+shopperList,
		args...)
}

// Orders returns those of a sale's orders that are recorded.
func (l *Ledger) Orders(ctx context.Context, id sale.ID, orderIDs []sale.OrderID) ([]sale.Order, error) {
	return ordersByID(ctx, l.db, id, orderIDs)
}

// LiveOrdersOf returns the live orders in a sale of shoppers with these ids, from any source.
func (l *Ledger) LiveOrdersOf(ctx context.Context, id sale.ID, shopperIDs []string) ([]sale.Order, error) {
	return liveOrdersOf(ctx, l.db, shopperIDs, id)
}

// An OrderPage asks for orders, newest first.
type OrderPage struct {
	After sale.OrderID
	Limit int
}

func (p OrderPage) before() string {
	if p.After == "" {
		return "~" // This sorts after every id.
	}
	return string(p.After)
}

// OrdersOfSale reads a page of a sale's orders.
func (l *Ledger) OrdersOfSale(ctx context.Context, id sale.ID, page OrderPage) ([]sale.Order, error) {
	return selectOrders(ctx, l.db, "FORCE INDEX (PRIMARY) WHERE sale_id = ? AND id < ? ORDER BY id DESC LIMIT ?",
		id, page.before(), page.Limit)
}

// OrdersOfShopper reads a page of a shopper's orders.
func (l *Ledger) OrdersOfShopper(ctx context.Context, shopper sale.Shopper, page OrderPage) ([]sale.Order, error) {
	return selectOrders(ctx, l.db, "WHERE shopper_id = ? AND shopper_source = ? AND id < ? ORDER BY id DESC LIMIT ?",
		shopper.ID, shopper.Source, page.before(), page.Limit)
}

// neededByGate selects the orders that use units, count as lapses, or may be asked for again by their key.
const neededByGate = `(live OR written_off OR request_key <> ''
	OR NOT offered AND (status = 'expired' OR generation > 1 OR cancelled_at IS NOT NULL))`

// ScanForGate visits the orders that the gate must know, a page at a time, with only the fields of a hold.
func (l *Ledger) ScanForGate(ctx context.Context, id sale.ID, visit func([]sale.Order) error) error {
	var after sale.OrderID
	for {
		orders, err := l.pageForGate(ctx, id, after)
		if len(orders) == 0 {
			return err
		}
		after = orders[len(orders)-1].ID // This is read first, because visit may change the page.
		if err := visit(orders); err != nil {
			return err
		}
		if len(orders) < MaxBatch {
			return nil
		}
	}
}

func (l *Ledger) pageForGate(ctx context.Context, id sale.ID, after sale.OrderID) ([]sale.Order, error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	return database.SelectAs(ctx, l.db, (*orderRow).order, "SELECT "+holdColumns+` FROM orders FORCE INDEX (PRIMARY)
		WHERE sale_id = ? AND id > ? AND `+neededByGate+" ORDER BY id LIMIT ?", id, after, MaxBatch)
}

// FindOrders reads a page of the orders that have a payment with this id, or belong to a shopper with one of these ids.
func (l *Ledger) FindOrders(
	ctx context.Context, paymentID string, shopperIDs []string, page OrderPage,
) ([]sale.Order, error) {
	list, args := database.In(nil, shopperIDs)
	orders, err := selectOrders(ctx, l.db,
		"FORCE INDEX (one_live_order) WHERE shopper_id IN "+list+" AND id < ? ORDER BY id DESC LIMIT ?",
		append(args, page.before(), page.Limit)...)
	if err != nil {
		return nil, err
	}
	payments, err := selectPayments(ctx, l.db, "WHERE id = ? AND order_id < ?", paymentID, page.before())
	if err != nil {
		return nil, err
	}
	for _, payment := range payments {
		paid, err := l.Orders(ctx, payment.OrderID.Sale(), []sale.OrderID{payment.OrderID})
		if err != nil {
			return nil, err
		}
		orders = append(orders, paid...)
	}
	slices.SortFunc(orders, func(a, b sale.Order) int { return cmp.Compare(b.ID, a.ID) })
	return slices.CompactFunc(orders, func(a, b sale.Order) bool { return a.ID == b.ID }), nil
}
