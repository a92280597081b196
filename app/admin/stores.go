package admin

import (
	"context"
	"time"

	"seckill/app/ledger"
	"seckill/app/sale"
)

// Ledger is what this package needs from MySQL.
type Ledger interface {
	ExistingSale(ctx context.Context, id sale.ID) (*ledger.StoredSale, error)
	CreateSale(ctx context.Context, s *sale.Sale, request ledger.Idempotency) (sale.ID, error)
	ImportSales(ctx context.Context, sales []sale.Import, dryRun bool) ([]ledger.ImportResult, error)
	BeginNarrowing(ctx context.Context, id sale.ID, version int64, lease time.Duration) error
	UpdateSale(ctx context.Context, id sale.ID, version int64, edit ledger.Edit,
		request *ledger.IdempotentRequest, onBusy ledger.OnBusy) (sale.Sale, error)
	SavedResponse(ctx context.Context, request ledger.Idempotency) ([]byte, error)
	PruneResponses(ctx context.Context) (int, error)

	CreateShop(ctx context.Context, shop sale.Shop) (sale.Shop, error)
	UpdateShop(ctx context.Context, id sale.ShopID, change sale.ShopChange) (sale.Shop, error)
	DeleteShop(ctx context.Context, id sale.ShopID) error
}

// Gate is what this package needs from Redis.
type Gate interface {
	NarrowTerms(ctx context.Context, s *sale.Sale, freeze bool) error
	SetTerms(ctx context.Context, s *sale.Sale) error
}
