package gate

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"

	"seckill/app/sale"
)

var (
	readQueuedScript   = newScript("read_queued.lua")
	readQueuedOfScript = newScript("read_queued_of.lua")
)

// Queued returns those of the orders that are still queued. Only if the gate is open does a missing order prove
// that it is not queued.
func (g *Gate) Queued(
	ctx context.Context, id sale.ID, orderIDs []sale.OrderID,
) (orders []sale.Order, open bool, err error) {
	args := make([]any, len(orderIDs))
	for i, orderID := range orderIDs {
		args[i] = formatHold(orderID, firstGeneration)
	}
	reply, err := g.run(ctx, readQueuedScript, id, args...).Slice()
	if err != nil {
		return nil, false, err
	}
	open = reply[0] == int64(1)
	values, _ := reply[1].([]any)
	for i, value := range values {
		text, isQueued := value.(string)
		if !isQueued {
			continue
		}
		order, err := parseQueuedOrder(formatHold(orderIDs[i], firstGeneration), text)
		if err != nil {
			return nil, false, err
		}
		orders = append(orders, *order)
	}
	return orders, open, nil
}

// QueuedOf returns the shoppers' queued orders in the sales. It skips any sale that it cannot read.
func (g *Gate) QueuedOf(ctx context.Context, ids []sale.ID, shoppers []sale.Shopper) map[sale.Shopper][]sale.Order {
	ids = g.salesWithQueuedOrders(ctx, ids)

	var shopperKeys []any
	found := make(map[sale.Shopper][]sale.Order, len(shoppers))
	for _, shopper := range shoppers {
		if _, isDuplicate := found[shopper]; !isDuplicate {
			found[shopper] = nil
			shopperKeys = append(shopperKeys, shopper.Key())
		}
	}
	for chunk := range slices.Chunk(shopperKeys, MaxBatch) {
		for _, cmd := range g.runEach(ctx, readQueuedOfScript, ids, chunk...) {
			// After an error there are no pairs or no orders, which skips the sale.
			pairs, _ := cmd.StringSlice()
			orders, _ := parseQueuedOrders(pairs)
			for _, order := range orders {
				found[order.Shopper] = append(found[order.Shopper], *order)
			}
		}
	}
	return found
}

func (g *Gate) salesWithQueuedOrders(ctx context.Context, ids []sale.ID) []sale.ID {
	pipeline := g.redis.Pipeline()
	lengths := make([]*redis.IntCmd, len(ids))
	for i, id := range ids {
		lengths[i] = pipeline.HLen(ctx, g.queuedKey(id))
	}
	_, _ = pipeline.Exec(ctx) // a length that could not be read is zero
	var withQueued []sale.ID
	for i, length := range lengths {
		if length.Val() > 0 {
			withQueued = append(withQueued, ids[i])
		}
	}
	return withQueued
}

// IsQueued reports whether a hold's order is still queued, so that the ledger may not have it yet.
func (g *Gate) IsQueued(ctx context.Context, id sale.ID, hold Hold) (bool, error) {
	return g.redis.HExists(ctx, g.queuedKey(id), formatHold(hold.OrderID, hold.Generation)).Result()
}

// ScanQueued visits the queued orders and revivals a page at a time. It may visit an order twice.
func (g *Gate) ScanQueued(ctx context.Context, id sale.ID, visit func([]*sale.Order) error) error {
	return g.scan(ctx, g.queuedKey(id), func(pairs []string) error {
		orders, err := parseQueuedOrders(pairs)
		if err != nil {
			return err
		}
		return visit(orders)
	})
}

// ClearQueued forgets queued orders that the ledger has committed.
func (g *Gate) ClearQueued(ctx context.Context, orders []*sale.Order) error {
	pipeline := g.redis.Pipeline()
	for id, orders := range sale.BySale(orders) {
		// The command is built by hand from pointers, because HDel would copy each string to the heap.
		command := make([]any, 0, 2+len(orders))
		command = append(command, "hdel", g.queuedKey(id))
		holds := make([]string, len(orders))
		for i, order := range orders {
			holds[i] = holdOf(order)
			command = append(command, &holds[i])
		}
		pipeline.Do(ctx, command...)
	}
	_, err := pipeline.Exec(ctx)
	return err
}

// scan visits a hash a page at a time. A page is field, value, ...
func (g *Gate) scan(ctx context.Context, key string, visit func(pairs []string) error) error {
	// Redis takes the page size as a hint and may exceed it a little.
	const pageSize = MaxBatch * 9 / 10
	var cursor uint64
	for {
		pairs, next, err := g.redis.HScan(ctx, key, cursor, "", pageSize).Result()
		if err != nil {
			return err
		}
		if len(pairs) > 0 {
			if err := visit(pairs); err != nil {
				return err
			}
		}
		if next == 0 {
			return nil
		}
		cursor = next
	}
}
