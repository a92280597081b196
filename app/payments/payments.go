// Package payments starts checkouts, stores what providers report, and has them refund what is owed.
// Each provider is a subpackage that implements Provider.
package payments

import (
	"seckill/app/catalog"
	"seckill/app/ledger"
	"seckill/app/orders"
	"seckill/app/platform"
	"seckill/app/sale"
	"seckill/app/worker"
)

// Config is what this package works with.
type Config struct {
	Env    platform.Env
	Ledger Ledger
	Orders *orders.Service
	// Catalog should load on the connections for orders, so that no crowd of readers delays a checkout.
	Catalog *catalog.Catalog
	// Providers are those that this process can reach.
	Providers map[sale.Provider]Provider
	// Offered are those that shoppers may choose. The first is the default.
	Offered []sale.Provider

	// Settings and Throttle are for the loops.
	Settings ledger.WorkerSettings
	Throttle worker.Throttle
}

// A Service is safe for concurrent use, and any number of processes may run one on the same stores.
type Service struct {
	env       platform.Env
	ledger    Ledger
	orders    *orders.Service
	catalog   *catalog.Catalog
	providers map[sale.Provider]Provider
	offered   []sale.Provider
	settings  ledger.WorkerSettings
	throttle  worker.Throttle
}

// New starts nothing. The loops are SendRefunds and CloseSessions.
func New(config Config) *Service {
	return &Service{
		env: config.Env, ledger: config.Ledger, orders: config.Orders, catalog: config.Catalog,
		providers: config.Providers, offered: config.Offered, settings: config.Settings, throttle: config.Throttle,
	}
}

// maxProviderCalls is how many calls each loop makes at once.
const maxProviderCalls = 16
