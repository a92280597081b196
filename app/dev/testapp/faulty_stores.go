package testapp

import (
	"context"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/sale"
	"seckill/broker"
)

// A FaultyLedger is the real ledger, except for the calls that a test intercepts.
type FaultyLedger struct {
	*ledger.Ledger
	faults *Faulty
}

// ExistingSale is intercepted as LedgerExistingSale.
func (l *FaultyLedger) ExistingSale(ctx context.Context, id sale.ID) (*ledger.StoredSale, error) {
	if err := l.faults.intercept(LedgerExistingSale); err != nil {
		return nil, err
	}
	return l.Ledger.ExistingSale(ctx, id)
}

// Orders is intercepted as LedgerOrders.
func (l *FaultyLedger) Orders(ctx context.Context, id sale.ID, orderIDs []sale.OrderID) ([]sale.Order, error) {
	if err := l.faults.intercept(LedgerOrders); err != nil {
		return nil, err
	}
	return l.Ledger.Orders(ctx, id, orderIDs)
}

// Ping is intercepted as LedgerPing.
func (l *FaultyLedger) Ping(ctx context.Context) error {
	if err := l.faults.intercept(LedgerPing); err != nil {
		return err
	}
	return l.Ledger.Ping(ctx)
}

// Record is intercepted as LedgerRecord.
func (l *FaultyLedger) Record(
	ctx context.Context, queued []*sale.Order, onBusy ledger.OnBusy,
) (ledger.RecordResult, error) {
	if err := l.faults.intercept(LedgerRecord); err != nil {
		return ledger.RecordResult{}, err
	}
	return l.Ledger.Record(ctx, queued, onBusy)
}

// UpdateSale is intercepted as LedgerUpdateSale.
func (l *FaultyLedger) UpdateSale(
	ctx context.Context, id sale.ID, version int64, edit ledger.Edit,
	request *ledger.IdempotentRequest, onBusy ledger.OnBusy,
) (sale.Sale, error) {
	if err := l.faults.intercept(LedgerUpdateSale); err != nil {
		return sale.Sale{}, err
	}
	return l.Ledger.UpdateSale(ctx, id, version, edit, request, onBusy)
}

// A FaultyGate is the real gate, except for the calls that a test intercepts.
type FaultyGate struct {
	*gate.Gate
	faults *Faulty
}

// AdmitRevivals is intercepted as GateAdmitRevivals.
func (g *FaultyGate) AdmitRevivals(ctx context.Context, id sale.ID, expired []sale.Order) ([]gate.Decision, error) {
	if err := g.faults.intercept(GateAdmitRevivals); err != nil {
		return nil, err
	}
	return g.Gate.AdmitRevivals(ctx, id, expired)
}

// Ping is intercepted as GatePing.
func (g *FaultyGate) Ping(ctx context.Context) error {
	if err := g.faults.intercept(GatePing); err != nil {
		return err
	}
	return g.Gate.Ping(ctx)
}

// PingAll is intercepted as GatePing.
func (g *FaultyGate) PingAll(ctx context.Context) error {
	if err := g.faults.intercept(GatePing); err != nil {
		return err
	}
	return g.Gate.PingAll(ctx)
}

// Release is intercepted as GateRelease.
func (g *FaultyGate) Release(ctx context.Context, id sale.ID, closed []sale.Order) (int64, error) {
	if err := g.faults.intercept(GateRelease); err != nil {
		return 0, err
	}
	return g.Gate.Release(ctx, id, closed)
}

// ReserveForLine is intercepted as GateReserveForLine.
func (g *FaultyGate) ReserveForLine(ctx context.Context, id sale.ID, minWanted map[string]int64) error {
	if err := g.faults.intercept(GateReserveForLine); err != nil {
		return err
	}
	return g.Gate.ReserveForLine(ctx, id, minWanted)
}

// SetTerms is intercepted as GateSetTerms.
func (g *FaultyGate) SetTerms(ctx context.Context, s *sale.Sale) error {
	if err := g.faults.intercept(GateSetTerms); err != nil {
		return err
	}
	return g.Gate.SetTerms(ctx, s)
}

// Status is intercepted as GateStatus.
func (g *FaultyGate) Status(ctx context.Context, id sale.ID) (gate.Status, error) {
	if err := g.faults.intercept(GateStatus); err != nil {
		return gate.Status{}, err
	}
	return g.Gate.Status(ctx, id)
}

// Statuses is intercepted as GateStatus.
func (g *FaultyGate) Statuses(ctx context.Context, ids []sale.ID) (map[sale.ID]*gate.Status, error) {
	if err := g.faults.intercept(GateStatus); err != nil {
		return nil, err
	}
	return g.Gate.Statuses(ctx, ids)
}

// A FaultyBroker is the real broker, except for the calls that a test intercepts.
type FaultyBroker struct {
	*broker.Broker
	faults *Faulty
}

// Backlog is intercepted as BrokerBacklog.
func (b *FaultyBroker) Backlog(ctx context.Context, queue broker.Queue) (int, error) {
	if err := b.faults.intercept(BrokerBacklog); err != nil {
		return 0, err
	}
	return b.Broker.Backlog(ctx, queue)
}

// Publish is intercepted as BrokerPublish.
func (b *FaultyBroker) Publish(ctx context.Context, messages ...broker.Message) error {
	if err := b.faults.intercept(BrokerPublish); err != nil {
		return err
	}
	return b.Broker.Publish(ctx, messages...)
}
