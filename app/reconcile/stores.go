package reconcile

import (
	"context"
	"time"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/sale"
	"seckill/broker"
)

// LedgerReader is what an Auditor needs from MySQL.
type LedgerReader interface {
	ExistingSale(ctx context.Context, id sale.ID) (*ledger.StoredSale, error)
	Orders(ctx context.Context, id sale.ID, orderIDs []sale.OrderID) ([]sale.Order, error)
	ScanForGate(ctx context.Context, id sale.ID, visit func([]sale.Order) error) error
	HasPendingRelease(ctx context.Context, id sale.ID, orderID sale.OrderID) (bool, error)
	Totals(ctx context.Context, id sale.ID, overdueAfter time.Duration) ([]ledger.Totals, error)
	Money(ctx context.Context, id sale.ID) ([]ledger.Money, error)
	PaymentMismatches(ctx context.Context, id sale.ID, limit int) ([]ledger.PaymentMismatch, error)
	Payments(ctx context.Context, query ledger.PaymentQuery) ([]sale.Payment, error)
}

// Ledger is what a Reconciler and a Monitor need from MySQL.
type Ledger interface {
	LedgerReader

	Sale(ctx context.Context, id sale.ID) (*ledger.StoredSale, error)
	GatedSales(ctx context.Context, phase ledger.Phase) ([]ledger.StoredSale, error)
	UpdateSale(ctx context.Context, id sale.ID, version int64, edit ledger.Edit,
		request *ledger.IdempotentRequest, onBusy ledger.OnBusy) (sale.Sale, error)
	Settle(ctx context.Context, seen *ledger.StoredSale, onBusy ledger.OnBusy) error
	MarkGateDropped(ctx context.Context, seen *ledger.StoredSale, onBusy ledger.OnBusy) error

	BeginRebuild(ctx context.Context, seen *ledger.StoredSale, epoch int64, lease time.Duration) error
	SetRebuildLease(ctx context.Context, id sale.ID, epoch int64, lease time.Duration) error
	MarkLoading(ctx context.Context, id sale.ID, epoch int64) error

	SaveDelay(ctx context.Context, window time.Duration) error
	UnusedDelays(ctx context.Context) ([]time.Duration, error)
	DeleteDelay(ctx context.Context, window time.Duration) error

	Ping(ctx context.Context) error
	Backlog(ctx context.Context) (ledger.Backlog, error)
	Overdue(ctx context.Context, limit int) (ledger.Overdue, error)
	CountUnreceived(ctx context.Context, required []sale.EventType) (int64, error)
	Heartbeat(ctx context.Context, worker *ledger.Worker) error
	Workers(ctx context.Context) ([]ledger.Worker, error)
}

// GateReader is what an Auditor needs from Redis.
type GateReader interface {
	Status(ctx context.Context, id sale.ID) (gate.Status, error)
	ScanQueued(ctx context.Context, id sale.ID, visit func([]*sale.Order) error) error
	ScanHolds(ctx context.Context, id sale.ID, visit func([]gate.Hold) error) error
	HoldsOf(ctx context.Context, id sale.ID, shoppers []sale.Shopper) ([]gate.Hold, error)
	IsQueued(ctx context.Context, id sale.ID, hold gate.Hold) (bool, error)
}

// Gate is what a Reconciler and a Monitor need from Redis.
type Gate interface {
	GateReader

	Statuses(ctx context.Context, ids []sale.ID) (map[sale.ID]*gate.Status, error)
	BeginLoading(ctx context.Context, id sale.ID, epoch int64) (gate.Loader, error)
	SetTerms(ctx context.Context, s *sale.Sale) error
	Drop(ctx context.Context, s *sale.Sale, epoch int64) (bool, error)
	Ping(ctx context.Context) error
	PingAll(ctx context.Context) error
}

// Broker is what a Reconciler and a Monitor need from RabbitMQ.
type Broker interface {
	Connected() bool
	Backlog(ctx context.Context, queue broker.Queue) (int, error)
	PrepareDelay(ctx context.Context, delay time.Duration) error
	DropDelay(ctx context.Context, delay time.Duration) (gone bool, err error)
}
