package checker

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/redis/go-redis/v9"
)

// A Checker reads one installation's stores.
type Checker struct {
	Journal *Journal
	MySQL   *sqlx.DB
	Redis   redis.Cmdable
	// Routes are those by which every event must have arrived.
	Routes []Route
}

// CheckStockNow checks a small sale while the crowd is shopping.
// An oversold unit would be gone by the end, when the unpaid orders have expired.
func (c Checker) CheckStockNow(ctx context.Context, saleNumber int) error {
	var now struct {
		Oversold int64 `db:"oversold"`
		Doubled  int64 `db:"doubled"`
	}
	err := c.MySQL.GetContext(ctx, &now, `SELECT
		(SELECT SUM(GREATEST(0, (SELECT COALESCE(SUM(quantity), 0) FROM orders o
			WHERE o.sale_id = i.sale_id AND o.sku = i.sku AND (status IN ('unpaid', 'paid') OR written_off)) - stock))
			FROM items i WHERE sale_id = ?) AS oversold,
		(SELECT COUNT(*) - COUNT(DISTINCT shopper_id) FROM orders
			WHERE sale_id = ? AND status IN ('unpaid', 'paid')) AS doubled`,
		saleNumber, saleNumber)

	c.Journal.mu.Lock()
	defer c.Journal.mu.Unlock()
	v := &c.Journal.verdict
	if now.Oversold > v.Oversold {
		v.Oversold = now.Oversold
		v.addViolation(NeverOversold, "%d units were oversold during the run", now.Oversold)
	}
	if now.Doubled > 0 {
		v.addViolation(OneLiveOrder, "%d shoppers held two live orders during the run", now.Doubled)
	}
	return err
}

type orderRow struct {
	Order
	WrittenOff bool      `db:"written_off"`
	Overdue    bool      `db:"overdue"`
	Generation int64     `db:"generation"`
	Offered    bool      `db:"offered"`
	Epoch      int64     `db:"epoch"`
	Label      Label     `db:"metadata"`
	CreatedAt  time.Time `db:"created_at"`
}

type itemRow struct {
	Item
	Stock int64 `db:"stock"`
	Used  int64 `db:"used"`
}

// Check tests every promise. The stores must be quiet, or work in flight will look like a violation.
func (c Checker) Check(ctx context.Context) (Verdict, error) {
	var (
		installation string
		orderRows    []orderRow
		items        []itemRow
		payments     []paymentRow
		events       []eventRow
	)
	if err := errors.Join(
		c.MySQL.GetContext(ctx, &installation, "SELECT id FROM installation"),
		c.MySQL.SelectContext(ctx, &orderRows, `SELECT o.id, CONCAT('sale_', o.sale_id) AS sale_id,
			shopper_id, sku, quantity, amount, status, version, written_off, generation, offered, epoch,
			metadata, created_at,
			status = 'unpaid' AND expires_at < UTC_TIMESTAMP(3) AS overdue FROM orders o`),
		c.MySQL.SelectContext(ctx, &events, `SELECT order_id, type, version,
			type = 'order.expired' AND happened_at < expires_at AS early FROM order_events ORDER BY id`),
		c.MySQL.SelectContext(ctx, &items, "SELECT CONCAT('sale_', sale_id) AS sale_id, sku, stock, used FROM items"),
		c.MySQL.SelectContext(ctx, &payments, "SELECT id, order_id, amount, refunded, status FROM payments"),
	); err != nil {
		return Verdict{}, err
	}
	orders := make(map[string]*orderRow, len(orderRows))
	for i := range orderRows {
		orders[orderRows[i].ID] = &orderRows[i]
	}

	c.Journal.mu.Lock()
	defer c.Journal.mu.Unlock()
	v := c.Journal.verdict
	v.Broken = maps.Clone(v.Broken)
	c.checkOrders(&v, orders)
	c.checkKeys(&v, orders)
	c.checkPayments(&v, orders, payments)
	checkHistories(&v, orders, events)
	c.checkEvents(&v, orders, events)
	err := errors.Join(c.checkUnits(ctx, &v, installation, orders, items), c.checkLines(ctx, &v, orders, items))
	return v, err
}

// laterStatuses lists what an order may be at the end, once the crowd has been told that it has a status.
var laterStatuses = map[string]map[string]bool{
	"unpaid":    {"unpaid": true, "paid": true, "cancelled": true, "expired": true, "refunded": true},
	"paid":      {"paid": true, "refunded": true},
	"cancelled": {"cancelled": true},
	"expired":   {"expired": true, "paid": true, "refunded": true},
	"rejected":  {"rejected": true},
	"refunded":  {"refunded": true},
}

func (c Checker) checkOrders(v *Verdict, orders map[string]*orderRow) {
	v.Orders = len(c.Journal.orders)
	for id, reported := range c.Journal.orders {
		row := orders[id]
		if row == nil {
			v.Lost++
			v.addViolation(NeverLost, "order %s got a 2xx and has no row", id)
			continue
		}
		if row.Status == "rejected" {
			v.Rejected++
		}
		if c.Journal.restocked[id] && row.WrittenOff {
			v.Stranded += row.Quantity
			v.addViolation(NeverUndersold, "order %s was reported as restocked, and is written off", id)
		}
		statusIsPossible := reported.Status == "queued" || laterStatuses[reported.Status][row.Status]
		if row.Version < reported.Version || !statusIsPossible {
			v.addViolation(NeverLost, "order %s was %s at version %d, and is %s at %d", id, reported.Status,
				reported.Version, row.Status, row.Version)
		}
		// Every other field must be unchanged.
		reported.Status, reported.Version = row.Status, row.Version
		if reported != row.Order {
			v.addViolation(NeverLost, "order %+v was stored as %+v", reported, row.Order)
		}
	}
}
