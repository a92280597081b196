package line

import (
	"context"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/line/lineindex"
	"seckill/app/sale"
)

// LedgerReader is what a Reader needs from MySQL.
type LedgerReader interface {
	ExistingSale(ctx context.Context, id sale.ID) (*ledger.StoredSale, error)
	LastEntries(ctx context.Context, id sale.ID, shoppers []sale.Shopper) (map[sale.Shopper]*sale.Entry, error)
	LastOrders(ctx context.Context, id sale.ID, shoppers []sale.Shopper) (map[sale.Shopper]*sale.Order, error)
}

// Ledger is what a Service needs from MySQL.
type Ledger interface {
	LedgerReader

	Join(ctx context.Context, id sale.ID, attempts []sale.Attempt) ([]ledger.JoinResult, []*sale.Entry, error)
	Leave(ctx context.Context, id sale.ID, shoppers []sale.Shopper) (after *sale.Sale, refusals []error, err error)
	SalesWithLines(ctx context.Context) ([]ledger.StoredSale, error)
	HoldDraw(ctx context.Context, id sale.ID) (*sale.Sale, error)
	Allocate(ctx context.Context, id sale.ID, units int64, numbers []int64) (ledger.Allocation, error)
	DrawEntries(ctx context.Context, s *sale.Sale) ([]lineindex.Entry, error)
	ScanLineChanges(ctx context.Context, id sale.ID, version int64, visit func([]lineindex.Entry)) error
}

// Gate is what a Service needs from Redis.
type Gate interface {
	Status(ctx context.Context, id sale.ID) (gate.Status, error)
	Statuses(ctx context.Context, ids []sale.ID) (map[sale.ID]*gate.Status, error)
	ReserveForLine(ctx context.Context, id sale.ID, wanted map[string]int64) error
	SetLine(ctx context.Context, id sale.ID, version int64, before *gate.Status, wanted map[string]int64) error
	AdmitOffers(ctx context.Context, id sale.ID, lineVersion int64, offers []gate.Offer) ([]gate.Decision, error)
}
