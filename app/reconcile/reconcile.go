// Package reconcile keeps each sale's gate in agreement with the ledger, which is the truth. It decides when a gate is
// loaded, rebuilt or dropped. It also audits a sale, and reports the health of the installation.
package reconcile

import (
	"seckill/app/orders"
	"seckill/app/platform"
)

// Config is what a Reconciler works with.
type Config struct {
	Env      platform.Env
	Ledger   Ledger
	Gate     Gate
	Broker   Broker
	Recorder *orders.Recorder
}

// A Reconciler loads, rebuilds and drops gates. It is safe for concurrent use, and any number of processes may run
// one on the same stores.
type Reconciler struct {
	env      platform.Env
	ledger   Ledger
	gate     Gate
	broker   Broker
	recorder *orders.Recorder
}

// New starts nothing. The loop is Run.
func New(config Config) *Reconciler {
	return &Reconciler{
		env: config.Env, ledger: config.Ledger, gate: config.Gate, broker: config.Broker, recorder: config.Recorder,
	}
}
