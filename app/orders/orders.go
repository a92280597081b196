// Package orders takes an order through its life, and keeps the gate, the broker and the ledger in step meanwhile.
//
// To follow a purchase, read buy.go, dispatch.go, recorder_loops.go and recorder.go, in that order. An order is then
// in MySQL, where commands.go changes it, expirer.go closes it if it is not paid, restocker.go returns its units to
// the gate, and reviver.go reopens it if it is paid late.
package orders

import (
	"time"

	"seckill/app/catalog"
	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/platform/batch"
	"seckill/app/sale"
)

// Config is what this package works with.
type Config struct {
	Env     platform.Env
	Ledger  Ledger
	Gate    Gate
	Broker  Broker
	Stats   Stats
	Catalog *catalog.Catalog
	// SellingSales should have connections of its own. See NewReader.
	SellingSales SellingSales
	// SweepDelay is how long the sweeper leaves a due order to its timeout message.
	SweepDelay time.Duration
}

// deps is what the parts of a Service share.
type deps struct {
	env    platform.Env
	ledger Ledger
	gate   Gate
	broker Broker
	stats  Stats
}

// A Service makes and changes orders. It is safe for concurrent use, and any number of processes may run one on the
// same stores.
type Service struct {
	*deps
	// Reader shares the Service's connections. A request that only reads should use a Reader with its own.
	Reader     *Reader
	Blocklist  *Blocklist
	Dispatcher *Dispatcher
	Recorder   *Recorder
	Restocker  *Restocker
	Expirer    *Expirer
	Reviver    *Reviver

	catalog    *catalog.Catalog
	commands   *commands
	admissions *batch.Group[gate.BatchKey, gate.Request, admission]
	liveOrders *batch.Group[sale.ID, sale.Shopper, *sale.Order]
}

// New starts nothing. The loops are methods of the Service's parts.
func New(config Config) *Service {
	env := config.Env
	d := &deps{env: env, ledger: config.Ledger, gate: config.Gate, broker: config.Broker, stats: config.Stats}
	s := &Service{deps: d, catalog: config.Catalog}
	s.Reader = NewReader(env, config.Ledger, config.Gate, config.Catalog, config.SellingSales)
	s.Blocklist = newBlocklist(d)
	s.Recorder = newRecorder(d)
	s.Dispatcher = newDispatcher(d, s.Recorder)
	s.Restocker = &Restocker{d}
	s.commands = newCommands(d, s.Restocker)
	s.Expirer = newExpirer(d, s.commands, config.SweepDelay)
	s.Reviver = newReviver(d, s.Recorder, s.Restocker, s.commands)

	admitting := env.Batching("admit", gate.MaxBatch, platform.RequestTimeout)
	admitting.Pause = s.admissionPause
	s.admissions = batch.New(admitting, s.admit)
	s.liveOrders = batch.New(env.Batching("holders", ledger.MaxBatch, platform.RequestTimeout), s.readLiveOrders)
	return s
}

// Waiting counts the requests that are waiting for a store.
func (s *Service) Waiting() int {
	return s.admissions.Waiting() + s.Dispatcher.batches.Waiting() + s.commands.batches.Waiting()
}
