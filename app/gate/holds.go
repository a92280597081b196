package gate

import (
	"context"
	"strconv"
	"strings"

	"seckill/app/sale"
)

var recoverStockScript = newScript("recover_stock.lua")

// A Hold is the gate's note that a shopper has a live order.
type Hold struct {
	Shopper sale.Shopper
	OrderID sale.OrderID
}

func holdValue(order *sale.Order) string {
	return string(order.ID) + ":" + strconv.FormatInt(order.Generation, 10)
}

func heldOrder(holdValue string) sale.OrderID {
	id, _, _ := strings.Cut(holdValue, ":")
	return sale.OrderID(id)
}

// Release ends the holds of orders that the ledger has closed, and returns how many were still there.
func (g *Gate) Release(ctx context.Context, id sale.ID, orders []sale.Order) (int64, error) {
	args := make([]any, 0, 5*len(orders))
	for i := range orders {
		order := &orders[i]
		units := order.Quantity
		if order.WrittenOff {
			units = 0
		}
		args = append(args, shopperField(order.Shopper), string(order.ID), holdValue(order), order.SKU, units)
	}
	return g.run(ctx, recoverStockScript, id, args...).Int64()
}

// Holding reports for each order whether the gate has its hold.
func (g *Gate) Holding(ctx context.Context, id sale.ID, orders []sale.Order) ([]bool, error) {
	if len(orders) == 0 {
		return nil, nil
	}
	shoppers := make([]string, len(orders))
	for i := range orders {
		shoppers[i] = shopperField(orders[i].Shopper)
	}
	values, err := g.redis.HMGet(ctx, g.holdsKey(id), shoppers...).Result()
	held := make([]bool, len(values))
	for i, value := range values {
		held[i] = value == holdValue(&orders[i])
	}
	return held, err
}

// HeldBy returns the order that a shopper holds, if any.
func (g *Gate) HeldBy(ctx context.Context, id sale.ID, shopper sale.Shopper) (sale.OrderID, error) {
	values, err := g.redis.HMGet(ctx, g.holdsKey(id), shopperField(shopper)).Result()
	if err != nil {
		return "", err
	}
	value, _ := values[0].(string)
	return heldOrder(value), nil
}

// ScanHolds visits the holds a page at a time. It may show one twice.
func (g *Gate) ScanHolds(ctx context.Context, id sale.ID, visit func([]Hold) error) error {
	return g.scan(ctx, g.holdsKey(id), func(pairs []string) error {
		holds := make([]Hold, 0, len(pairs)/2)
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] != "" {
				holds = append(holds, Hold{Shopper: parseShopper(pairs[i]), OrderID: heldOrder(pairs[i+1])})
			}
		}
		if len(holds) == 0 {
			return nil
		}
		return visit(holds)
	})
}
