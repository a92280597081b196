package stream

import (
	"context"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/sale"
)

// Ledger is what this package needs from MySQL.
type Ledger interface {
	ExistingSale(ctx context.Context, id sale.ID) (*ledger.StoredSale, error)
	Cursor(ctx context.Context, s *sale.Sale) (ledger.Cursor, error)
	ChangedShoppers(ctx context.Context, id sale.ID, from, to ledger.Cursor, limit int) (
		shoppers []sale.Shopper, tooMany bool, err error)
}

// Gate is what this package needs from Redis.
type Gate interface {
	Status(ctx context.Context, id sale.ID) (gate.Status, error)
	HoldsOf(ctx context.Context, id sale.ID, shoppers []sale.Shopper) ([]gate.Hold, error)
}
