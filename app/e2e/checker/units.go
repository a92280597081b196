package checker

import (
	"context"
	"errors"
	"strconv"
)

// gateKeys are one sale's hashes in Redis.
type gateKeys struct{ state, holds, queued map[string]string }

func (c Checker) checkUnits(
	ctx context.Context, v *Verdict, installation string, orders map[string]*orderRow, items []itemRow,
) (err error) {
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
			v.addViolation(NeverOversold, "%+v: its orders use %d units, and Redis offers %d more", item,
				used[item.Item], onSale)
		}
		if stranded := max(0, left-onSale) + overdue[item.Item]; stranded > 0 {
			v.Stranded += stranded
			v.addViolation(NeverUndersold, "%+v: %d units are left and %d overdue, and Redis offers %d", item, left,
				overdue[item.Item], onSale)
		}
		if reported := c.Journal.stock[item.Item]; reported != item.Stock {
			v.addViolation(NeverLost, "%+v: the operator was told that the stock is %d", item, reported)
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
			if hold := holds["jwt:"+order.Shopper]; hold != id+":"+strconv.FormatInt(order.Generation, 10) {
				v.addViolation(OneLiveOrder, "order %s is live, and its shopper's hold is %q", id, hold)
			}
			delete(holds, "jwt:"+order.Shopper)
		}
	}
	for saleID, gate := range gates {
		delete(gate.holds, "") // this field is a marker, not a hold
		if len(gate.holds) > 0 {
			v.addViolation(NeverUndersold, "%s has %d holds without a live order", saleID, len(gate.holds))
		}
		if len(gate.queued) > 0 {
			v.addViolation(NeverLost, "%s still has %d queued orders", saleID, len(gate.queued))
		}
	}
	return used, overdue
}
