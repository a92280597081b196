package testapp

import (
	"errors"
	"sync"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/broker"
)

// ErrDown is the error of a call that a test has made fail.
var ErrDown = errors.New("the store is down")

// A Call names a method of a store.
type Call string

// The calls that a test can intercept. To add one, add its method to faulty_stores.go.
const (
	LedgerExistingSale Call = "Ledger.ExistingSale"
	LedgerOrders       Call = "Ledger.Orders"
	LedgerPing         Call = "Ledger.Ping"
	LedgerRecord       Call = "Ledger.Record"
	LedgerUpdateSale   Call = "Ledger.UpdateSale"

	GateAdmitRevivals  Call = "Gate.AdmitRevivals"
	GatePing           Call = "Gate.Ping and Gate.PingAll"
	GateRelease        Call = "Gate.Release"
	GateReserveForLine Call = "Gate.ReserveForLine"
	GateSetTerms       Call = "Gate.SetTerms"
	GateStatus         Call = "Gate.Status and Gate.Statuses"

	BrokerBacklog Call = "Broker.Backlog"
	BrokerPublish Call = "Broker.Publish"
)

// Faulty wraps the real stores. A test builds the service that it tests on these, and then makes a call fail.
type Faulty struct {
	Ledger *FaultyLedger
	Gate   *FaultyGate
	Broker *FaultyBroker

	mu     sync.Mutex
	hooks  map[Call]func() error
	counts map[Call]int
}

func newFaulty(l *ledger.Ledger, g *gate.Gate, b *broker.Broker) *Faulty {
	f := &Faulty{hooks: map[Call]func() error{}, counts: map[Call]int{}}
	f.Ledger = &FaultyLedger{Ledger: l, faults: f}
	f.Gate = &FaultyGate{Gate: g, faults: f}
	f.Broker = &FaultyBroker{Broker: b, faults: f}
	return f
}

// Before runs a hook before each such call. If the hook returns an error, the call fails and never reaches its store.
func (f *Faulty) Before(call Call, hook func() error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hooks[call] = hook
}

// Fail makes each such call return ErrDown.
func (f *Faulty) Fail(call Call) { f.Before(call, func() error { return ErrDown }) }

// Restore undoes Fail or Before.
func (f *Faulty) Restore(call Call) { f.Before(call, nil) }

// Count says how often the call has begun.
func (f *Faulty) Count(call Call) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.counts[call]
}

func (f *Faulty) intercept(call Call) error {
	f.mu.Lock()
	f.counts[call]++
	hook := f.hooks[call]
	f.mu.Unlock()

	if hook == nil {
		return nil
	}
	return hook()
}
