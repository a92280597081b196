package catalog

import (
	"context"

	"seckill/app/sale"
)

// Units says where an item's stock is. The other fields add up to Stock.
type Units struct{ Stock, Available, Queued, Unpaid, Paid, WrittenOff int64 }

// Inventory reads a sale, and the units of each of its items, from the counters of both stores.
// If the gate cannot be read, queued units count as available.
func (r *Reader) Inventory(ctx context.Context, id sale.ID) (*sale.Sale, []Units, error) {
	stored, err := r.ledger.ExistingSale(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	current := r.WithGateCounts(ctx, stored.Clone())
	units := make([]Units, len(stored.Items))
	for i, item := range stored.Items {
		onlyInGate := max(0, current.Items[i].Used-item.Used)
		queued := min(onlyInGate, item.Available())
		units[i] = Units{
			Stock:      item.Stock,
			Available:  item.Available() - queued,
			Queued:     queued,
			Unpaid:     item.Used - item.Sold - item.Lost,
			Paid:       item.Sold,
			WrittenOff: item.Lost,
		}
	}
	return current, units, nil
}
