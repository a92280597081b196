package orders

import (
	"context"
	"time"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/sale"
	"seckill/app/worker"
	"seckill/broker"
)

// LedgerReader is what a Reader needs from MySQL.
type LedgerReader interface {
	ExistingSale(ctx context.Context, id sale.ID) (*ledger.StoredSale, error)
	Orders(ctx context.Context, id sale.ID, orderIDs []sale.OrderID) ([]sale.Order, error)
	OrdersOfShopper(ctx context.Context, shopper sale.Shopper, page ledger.OrderPage) ([]sale.Order, error)
	OrdersOfSale(ctx context.Context, id sale.ID, page ledger.OrderPage) ([]sale.Order, error)
	FindOrders(ctx context.Context, paymentID string, shopperIDs []string, page ledger.OrderPage) ([]sale.Order, error)
	EventsOfOrder(ctx context.Context, orderID sale.OrderID) ([]sale.Event, error)
}

// SellingSales lists the sales that have a gate.
type SellingSales interface {
	GatedIDs(ctx context.Context, phase ledger.Phase) ([]sale.ID, error)
}

// Ledger is what a Service needs from MySQL.
type Ledger interface {
	LedgerReader
	SellingSales

	Record(ctx context.Context, queued []*sale.Order, onBusy ledger.OnBusy) (ledger.RecordResult, error)
	Apply(ctx context.Context, id sale.ID, commands []sale.Command, onBusy ledger.OnBusy) (ledger.ApplyResult, error)
	LiveOrdersOf(ctx context.Context, id sale.ID, shopperIDs []string) ([]sale.Order, error)
	OrdersPaidLate(ctx context.Context) ([]sale.OrderID, error)

	Overdue(ctx context.Context, limit int) (ledger.Overdue, error)
	SalesWithDueOrders(ctx context.Context, dueFor time.Duration) ([]sale.ID, error)
	DueOrders(ctx context.Context, id sale.ID, dueFor time.Duration, limit int) ([]sale.OrderID, error)
	ExpireOrders(ctx context.Context, id sale.ID, ids []sale.OrderID, onBusy ledger.OnBusy) (ledger.ApplyResult, error)
	Extend(ctx context.Context, id sale.ID, until time.Time) error
	OrdersToExtend(ctx context.Context, id sale.ID, until time.Time) ([]sale.OrderID, error)

	SalesWithPendingReleases(ctx context.Context) ([]sale.ID, error)
	PendingReleases(ctx context.Context, id sale.ID) (ledger.Releases, error)
	DeleteReleases(ctx context.Context, releases ledger.Releases) error

	SetBlock(ctx context.Context, shopper sale.Shopper, blocked bool, reason string) error
	BlocksSince(ctx context.Context, version int64) ([]ledger.Block, error)
}

// GateReader is what a Reader needs from Redis.
type GateReader interface {
	Queued(ctx context.Context, id sale.ID, orderIDs []sale.OrderID) (orders []sale.Order, open bool, err error)
	QueuedOf(ctx context.Context, ids []sale.ID, shoppers []sale.Shopper) map[sale.Shopper][]sale.Order
	ScanQueued(ctx context.Context, id sale.ID, visit func([]*sale.Order) error) error
}

// Gate is what a Service needs from Redis.
type Gate interface {
	GateReader

	BatchKeyOf(id sale.ID) gate.BatchKey
	Admit(ctx context.Context, requests []gate.Request) ([]gate.Decision, error)
	AdmitRevivals(ctx context.Context, id sale.ID, expired []sale.Order) ([]gate.Decision, error)
	Release(ctx context.Context, id sale.ID, orders []sale.Order) (int64, error)
	ClearQueued(ctx context.Context, orders []*sale.Order) error
	Statuses(ctx context.Context, ids []sale.ID) (map[sale.ID]*gate.Status, error)
}

// Broker is what a Service needs from RabbitMQ.
type Broker interface {
	worker.Broker
	Publish(ctx context.Context, messages ...broker.Message) error
}

// Stats counts what happens in each sale, for the console.
type Stats interface {
	Count(id sale.ID, kind string)
}
