package gate

import (
	"context"
	"strconv"
	"strings"

	"seckill/app/sale"
)

var recoverStockScript = newScript("recover_stock.lua")

// firstGeneration is the generation of a new order's hold. Each revival asks for the next one.
const firstGeneration = 1

// addressField is the one field of the holds hash that is not a shopper. prelude.lua explains it.
const addressField = ""

// A Hold is the gate's record that a shopper has a live order.
type Hold struct {
	Shopper    sale.Shopper
	OrderID    sale.OrderID
	Generation int64
}

func formatHold(id sale.OrderID, generation int64) string {
	return string(id) + ":" + strconv.FormatInt(generation, 10)
}

func holdOf(order *sale.Order) string { return formatHold(order.ID, order.Generation) }

func parseHold(value string) (sale.OrderID, int64) {
	id, digits, _ := strings.Cut(value, ":")
	generation, _ := strconv.ParseInt(digits, 10, 64)
	return sale.OrderID(id), generation
}

// formatLapses writes lapses as the scripts read them: a decimal, in which an expired order counts as 1.
func formatLapses(lapses sale.Lapses) string {
	return strconv.FormatFloat(float64(lapses)/float64(sale.OneLapse), 'f', -1, 64)
}

// Release ends the holds of orders that the ledger has closed, or restocks those that were written off before.
// It returns how many of the orders changed the gate, so a repeated call returns zero.
func (g *Gate) Release(ctx context.Context, id sale.ID, orders []sale.Order) (int64, error) {
	const argsPerOrder = 7
	args := make([]any, 0, argsPerOrder*len(orders))
	for i := range orders {
		order := &orders[i]
		lapses := "0" // a revived order's lapse was counted when its first hold ended
		if order.Generation == firstGeneration {
			lapses = formatLapses(order.Lapses())
		}
		args = append(args, order.Shopper.Key(), holdOf(order), order.SKU, order.Quantity)
		args = append(args, order.WrittenOff, lapses, string(order.RequestKey))
	}
	return g.run(ctx, recoverStockScript, id, args...).Int64()
}

// HoldsOf returns each shopper's hold. Its OrderID is empty if the shopper holds nothing.
func (g *Gate) HoldsOf(ctx context.Context, id sale.ID, shoppers []sale.Shopper) ([]Hold, error) {
	if len(shoppers) == 0 {
		return nil, nil
	}
	fields := make([]string, len(shoppers))
	for i, shopper := range shoppers {
		fields[i] = shopper.Key()
	}
	values, err := g.redis.HMGet(ctx, g.holdsKey(id), fields...).Result()
	if err != nil {
		return nil, err
	}
	holds := make([]Hold, len(values))
	for i, value := range values {
		text, _ := value.(string)
		holds[i].Shopper = shoppers[i]
		holds[i].OrderID, holds[i].Generation = parseHold(text)
	}
	return holds, nil
}

// ScanHolds visits the holds a page at a time. It may visit a hold twice.
func (g *Gate) ScanHolds(ctx context.Context, id sale.ID, visit func([]Hold) error) error {
	return g.scan(ctx, g.holdsKey(id), func(pairs []string) error {
		holds := make([]Hold, 0, len(pairs)/2)
		for i := 0; i < len(pairs); i += 2 {
			shopper, hold := pairs[i], pairs[i+1]
			if shopper == addressField {
				continue
			}
			orderID, generation := parseHold(hold)
			holds = append(holds, Hold{Shopper: parseShopper(shopper), OrderID: orderID, Generation: generation})
		}
		if len(holds) == 0 {
			return nil
		}
		return visit(holds)
	})
}
