package catalog

import (
	"context"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/sale"
)

// Ledger is what this package needs from MySQL.
type Ledger interface {
	ExistingSale(ctx context.Context, id sale.ID) (*ledger.StoredSale, error)
	Sales(ctx context.Context, query ledger.SaleQuery) ([]ledger.StoredSale, error)
	SalesByID(ctx context.Context, ids []sale.ID) ([]ledger.StoredSale, error)
	Shops(ctx context.Context, query ledger.ShopQuery) ([]sale.Shop, error)
	ShopsByID(ctx context.Context, ids []sale.ShopID) ([]sale.Shop, error)
}

// Gate is what this package needs from Redis.
type Gate interface {
	Statuses(ctx context.Context, ids []sale.ID) (map[sale.ID]*gate.Status, error)
}
