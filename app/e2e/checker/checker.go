package checker

import (
	"context"
	"errors"
	"maps"
	"strconv"

	"github.com/jmoiron/sqlx"
	"github.com/redis/go-redis/v9"
)

// A Checker reads one installation's stores.
type Checker struct {
	Journal *Journal
	MySQL   *sqlx.DB
	Redis   *redis.Client
}

// Watch looks at a small sale at one instant, while the crowd is at it.
// An oversold unit would be gone by the end, when the unpaid orders have expired.
func (c Checker) Watch(ctx context.Context, saleNumber int) error {
	var now struct {
		Oversold int64 `db:"oversold"`
		Doubled  int64 `db:"doubled"`
	}
	err := c.MySQL.GetContext(ctx, &now, `SELECT
		(SELECT SUM(GREATEST(0, (SELECT COALESCE(SUM(quantity), 0) FROM orders o
			WHERE o.sale_id = i.sale_id AND o.sku = i.sku AND (status IN ('unpaid', 'paid') OR written_off)) - stock))
			FROM items i WHERE sale_id = ?) AS oversold,
		(SELECT COUNT(*) - COUNT(DISTINCT shopper_id) FROM orders WHERE sale_id = ? AND status IN ('unpaid', 'paid')) AS doubled`,
		saleNumber, saleNumber)

	c.Journal.mu.Lock()
	defer c.Journal.mu.Unlock()
	if v := &c.Journal.verdict; now.Oversold > v.Oversold {
		v.Oversold = now.Oversold
		v.breach(NeverOversold, "%d units were oversold during the run", now.Oversold)
	}
	if now.Doubled > 0 {
		c.Journal.verdict.breach(OneLiveOrder, "%d shoppers held two live orders during the run", now.Doubled)
	}
	return err
}

type orderRow struct {
	Order
	WrittenOff bool  `db:"written_off"`
	Overdue    bool  `db:"overdue"`
	Events     int64 `db:"events"`
	Closings   int64 `db:"closings"`
}

type itemRow struct {
	Item
	Stock int64 `db:"stock"`
	Used  int64 `db:"used"`
}

type paymentRow struct {
	Payment
	Status string `db:"status"`
}

// Check tests every promise. The stores must be quiet, or work in flight will look like a breach.
func (c Checker) Check(ctx context.Context) (Verdict, error) {
	var (
		installation string
		orderRows    []orderRow
		items        []itemRow
		payments     []paymentRow
	)
	if err := errors.Join(
		c.MySQL.GetContext(ctx, &installation, "SELECT id FROM installation"),
		c.MySQL.SelectContext(ctx, &orderRows, `SELECT o.id, CONCAT('sale_', o.sale_id) AS sale_id, shopper_id, sku, quantity, amount, status, version,
			written_off, status = 'unpaid' AND expires_at < UTC_TIMESTAMP(3) AS overdue, COALESCE(events, 0) AS events, COALESCE(closings, 0) AS closings
			FROM orders o LEFT JOIN (
				SELECT order_id, SUM(type <> 'order.rejected') AS events, SUM(type LIKE 'order.%' AND type <> 'order.paid') AS closings
				FROM order_events GROUP BY order_id
			) e ON e.order_id = o.id`),
		c.MySQL.SelectContext(ctx, &items, "SELECT CONCAT('sale_', sale_id) AS sale_id, sku, stock, used FROM items"),
		c.MySQL.SelectContext(ctx, &payments, "SELECT id, order_id, amount, status FROM payments"),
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
	c.checkPayments(&v, orders, payments)
	err := c.checkUnits(ctx, &v, installation, orders, items)
	return v, err
}

// follows lists what an order may be at the end, once the crowd has been told that it has a status.
var follows = map[string]map[string]bool{
	"unpaid":    {"unpaid": true, "paid": true, "cancelled": true, "expired": true, "refunded": true},
	"paid":      {"paid": true, "refunded": true},
	"cancelled": {"cancelled": true},
	"expired":   {"expired": true},
	"rejected":  {"rejected": true},
	"refunded":  {"refunded": true},
}

func (c Checker) checkOrders(v *Verdict, orders map[string]*orderRow) {
	v.Orders = len(c.Journal.orders)
	for id, told := range c.Journal.orders {
		row := orders[id]
		if row == nil {
			v.Lost++
			v.breach(NeverLost, "order %s was answered 2xx and has no row", id)
			continue
		}
		if row.Status == "rejected" {
			v.Rejected++
		}
		if row.Version < told.Version || told.Status != "queued" && !follows[told.Status][row.Status] {
			v.breach(NeverLost, "order %s was %s at version %d, and is %s at %d", id, told.Status, told.Version, row.Status, row.Version)
		}
		if told.Status, told.Version = row.Status, row.Version; told != row.Order {
			v.breach(NeverLost, "order %+v was stored as %+v", told, row.Order)
		}
	}
	for id, row := range orders {
		if row.Version != 1+row.Events || row.Closings > 1 || row.live() != (row.Closings == 0) {
			v.breach(RepeatsAreSafe, "order %s is %s at version %d, after %d events and %d closings", id, row.Status, row.Version, row.Events, row.Closings)
		}
	}
}

func (c Checker) checkPayments(v *Verdict, orders map[string]*orderRow, payments []paymentRow) {
	stored, applied, owed := map[Payment]bool{}, map[string]int{}, map[string]int{}
	for _, p := range payments {
		if _, sent := c.Journal.payments[p.Payment]; !sent || stored[p.Payment] {
			v.breach(RepeatsAreSafe, "payment %+v is stored more often than it was made", p)
		}
		stored[p.Payment] = true
		order := orders[p.OrderID]
		switch {
		case (order == nil) != (p.Status == "unmatched"):
			v.breach(MoneyAccounted, "payment %s is %s, and its order is %+v", p.ID, p.Status, order)
		case p.Status == "applied" && p.Amount != order.Amount:
			v.breach(MoneyAccounted, "payment %s of %d was applied to an order of %d", p.ID, p.Amount, order.Amount)
		case p.Status == "applied":
			applied[p.OrderID]++
		case order != nil && p.Amount == order.Amount:
			owed[p.OrderID]++
		}
	}
	for p, acknowledged := range c.Journal.payments {
		if acknowledged {
			v.Payments++
		}
		if acknowledged && !stored[p] {
			v.breach(MoneyAccounted, "payment %+v was acknowledged and is not stored", p)
		}
	}
	for id, order := range orders {
		if paid := order.Status == "paid"; applied[id] > 1 || paid != (applied[id] == 1) || order.Status == "refunded" && owed[id] == 0 {
			v.breach(MoneyAccounted, "order %s is %s, with %d payments applied and %d owed back", id, order.Status, applied[id], owed[id])
		}
	}
}

// gateKeys are one sale's hashes in Redis.
type gateKeys struct{ state, holds, queued map[string]string }

func (c Checker) checkUnits(ctx context.Context, v *Verdict, installation string, orders map[string]*orderRow, items []itemRow) (err error) {
	gates := map[string]gateKeys{}
	for _, item := range items {
		hash := func(name string) map[string]string {
			fields, readErr := c.Redis.HGetAll(ctx, "seckill:"+installation+":{"+item.SaleID+"}:"+name).Result()
			err = errors.Join(err, readErr)
			return fields
		}
		if _, read := gates[item.SaleID]; !read {
			gates[item.SaleID] = gateKeys{hash("state"), hash("holds"), hash("queued")}
		}
	}
	used, overdue := checkHolds(v, gates, orders)

	var oversold int64
	for _, item := range items {
		state := gates[item.SaleID].state
		gateStock, _ := strconv.ParseInt(state["stock:"+item.SKU], 10, 64)
		gateUsed, _ := strconv.ParseInt(state["used:"+item.SKU], 10, 64)
		left, onSale := item.Stock-used[item.Item], gateStock-gateUsed
		oversold += max(0, -left)
		if left < 0 || onSale > left || item.Used != used[item.Item] {
			v.breach(NeverOversold, "%+v: its orders use %d units, and Redis offers %d more", item, used[item.Item], onSale)
		}
		if stranded := max(0, left-onSale) + overdue[item.Item]; stranded > 0 {
			v.Stranded += stranded
			v.breach(NeverUndersold, "%+v: %d units are left and %d overdue, and Redis offers %d", item, left, overdue[item.Item], onSale)
		}
		if told := c.Journal.stock[item.Item]; told != item.Stock {
			v.breach(NeverLost, "%+v: the operator was told that the stock is %d", item, told)
		}
	}
	v.Oversold = max(v.Oversold, oversold)
	return err
}

// checkHolds matches live orders with holds one to one, and adds up the units that orders use.
func checkHolds(v *Verdict, gates map[string]gateKeys, orders map[string]*orderRow) (used, overdue map[Item]int64) {
	used, overdue = map[Item]int64{}, map[Item]int64{}
	for id, order := range orders {
		item := Item{order.SaleID, order.SKU}
		if order.live() || order.WrittenOff {
			used[item] += order.Quantity
		}
		if order.Overdue {
			overdue[item] += order.Quantity
		}
		if holds := gates[order.SaleID].holds; order.live() {
			// A second live order of one shopper finds the hold taken, or not its own.
			if hold := holds["jwt:"+order.Shopper]; hold != id+":1" {
				v.breach(OneLiveOrder, "order %s is live, and its shopper's hold is %q", id, hold)
			}
			delete(holds, "jwt:"+order.Shopper)
		}
	}
	for saleID, gate := range gates {
		if delete(gate.holds, ""); len(gate.holds) > 0 {
			v.breach(NeverUndersold, "%s has %d holds without a live order", saleID, len(gate.holds))
		}
		if len(gate.queued) > 0 {
			v.breach(NeverLost, "%s still has %d queued orders", saleID, len(gate.queued))
		}
	}
	return used, overdue
}
