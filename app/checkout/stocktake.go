package checkout

import (
	"context"

	"seckill/app/sale"
)

// Units says where an item's stock is, by the counters of both stores.
type Units struct{ Stock, Available, Queued, Unpaid, Paid, WrittenOff int64 }

// Stocktake reads a sale, and the units of each of its items. Without the gate it knows of no queued ones.
func (s *Service) Stocktake(ctx context.Context, id sale.ID) (*sale.Sale, []Units, error) {
	stored, err := s.storedSale(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	current := &s.withGateCounts(ctx, stored.Clone())[0]
	units := make([]Units, len(stored.Items))
	for i, item := range stored.Items {
		queued := min(max(0, current.Items[i].Used-item.Used), item.Available())
		units[i] = Units{item.Stock, item.Available() - queued, queued, item.Used - item.Sold - item.Lost, item.Sold, item.Lost}
	}
	return current, units, nil
}
