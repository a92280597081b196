// Package usecases builds all the use cases of one process, and gives each its connections.
// It has no logic of its own. loops.go lists the background loops.
package usecases

import (
	"time"

	"seckill/app/admin"
	"seckill/app/audience"
	"seckill/app/catalog"
	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/line"
	"seckill/app/orders"
	"seckill/app/outbox"
	"seckill/app/payments"
	"seckill/app/platform"
	"seckill/app/platform/database"
	"seckill/app/platform/webhook"
	"seckill/app/reconcile"
	"seckill/app/sale"
	"seckill/app/stats"
	"seckill/app/stream"
	"seckill/app/worker"
	"seckill/broker"
)

// Stores are a process's connections. Each kind of work has a pool of its own on the same MySQL, so that no crowd of
// readers delays an order or a payment, and no crowd that lists orders keeps a sale's page from loading.
type Stores struct {
	// OrdersDB is for everything that changes a sale or an order, and for the loops.
	OrdersDB *database.DB
	// ReadsDB is for requests that only read.
	ReadsDB *database.DB
	// CatalogDB fills the cache of sales and shops.
	CatalogDB *database.DB
	// SecondaryDB is for signing in, the audience and the console's statistics.
	SecondaryDB *database.DB

	// Gate and ReadGate are two clients of the same Redis.
	Gate, ReadGate *gate.Gate
	Broker         *broker.Broker
}

// Settings are what an operator has chosen.
type Settings struct {
	// Providers are those that this process can reach. Offered are those that shoppers may choose, the default first.
	Providers map[sale.Provider]payments.Provider
	Offered   []sale.Provider

	// EventsURL is empty if the shop has set none. SigningSecret signs what is posted to it.
	EventsURL     string
	SigningSecret *webhook.Secret
	// RequiredEvents are the types of event that must reach that URL or a queue.
	RequiredEvents    []sale.EventType
	DeliveryRetention time.Duration

	// SweepDelay is how long the sweeper leaves a due order to its timeout message.
	SweepDelay time.Duration
	// Zone says when a day begins.
	Zone *time.Location

	// WorkerName and Worker describe this process to the others.
	WorkerName string
	Worker     ledger.WorkerSettings
}

// UseCases is everything that the API and the loops can do.
type UseCases struct {
	Orders     *orders.Service
	Payments   *payments.Service
	Line       *line.Service
	Admin      *admin.Service
	Reconciler *reconcile.Reconciler
	// RepairAuditor checks a repair's result. A crowd of readers must not make a repair that worked seem to fail.
	RepairAuditor *reconcile.Auditor
	Monitor       *reconcile.Monitor
	Outbox        *outbox.Service
	Audience      *audience.Audience
	Stats         *stats.Counter

	// These only read, and do not use the connections for orders.
	Catalog     *catalog.Catalog
	SaleReader  *catalog.Reader
	OrderReader *orders.Reader
	LineReader  *line.Reader
	Auditor     *reconcile.Auditor
	Streams     *stream.Hub

	// Ledger and ReadLedger are for plain reads and writes that have no rules, such as the log of operators' actions.
	Ledger, ReadLedger *ledger.Ledger

	env      platform.Env
	settings Settings
}

// New starts nothing.
func New(env platform.Env, stores Stores, settings Settings) *UseCases {
	u := &UseCases{env: env, settings: settings}
	u.Ledger = ledger.New(stores.OrdersDB, env.Clock, env.Random)
	u.ReadLedger = ledger.New(stores.ReadsDB, env.Clock, env.Random)
	catalogLedger := ledger.New(stores.CatalogDB, env.Clock, env.Random)

	u.Stats = stats.New(env, stores.SecondaryDB)
	u.Audience = audience.New(env, stores.SecondaryDB, settings.Zone)
	u.Catalog = catalog.New(catalog.NewReader(env, catalogLedger, stores.ReadGate))
	u.buildWriters(stores, catalogLedger)

	u.SaleReader = catalog.NewReader(env, u.ReadLedger, stores.ReadGate)
	u.OrderReader = orders.NewReader(env, u.ReadLedger, stores.ReadGate, u.Catalog, catalogLedger)
	u.LineReader = u.Line.NewReader(u.ReadLedger)
	u.Auditor = reconcile.NewAuditor(env, u.ReadLedger, stores.ReadGate, u.OrderReader)
	u.Streams = stream.NewHub(env, u.ReadLedger, stores.ReadGate, u.LineReader)
	return u
}

// buildWriters builds the use cases that use the connections for orders.
func (u *UseCases) buildWriters(stores Stores, catalogLedger *ledger.Ledger) {
	env, settings := u.env, &u.settings
	sales := catalog.NewReader(env, u.Ledger, stores.Gate)
	throttle := worker.ThrottleInRush(func() int { return u.Orders.Waiting() + u.Line.Waiting() })

	u.Orders = orders.New(orders.Config{
		Env: env, Ledger: u.Ledger, Gate: stores.Gate, Broker: stores.Broker, Stats: u.Stats,
		Catalog: u.Catalog, SellingSales: catalogLedger, SweepDelay: settings.SweepDelay,
	})
	u.Line = line.New(line.Config{Env: env, Ledger: u.Ledger, Gate: stores.Gate, Orders: u.Orders, Catalog: u.Catalog})
	u.Payments = payments.New(payments.Config{
		Env: env, Ledger: u.Ledger, Orders: u.Orders, Catalog: catalog.New(sales),
		Providers: settings.Providers, Offered: settings.Offered, Settings: settings.Worker, Throttle: throttle,
	})
	u.Reconciler = reconcile.New(reconcile.Config{
		Env: env, Ledger: u.Ledger, Gate: stores.Gate, Broker: stores.Broker, Recorder: u.Orders.Recorder,
	})
	u.RepairAuditor = reconcile.NewAuditor(env, u.Ledger, stores.Gate, u.Orders.Reader)
	u.Monitor = reconcile.NewMonitor(env, u.Ledger, stores.Gate, stores.Broker, settings.RequiredEvents)
	u.Admin = admin.New(admin.Config{
		Env: env, Ledger: u.Ledger, Gate: stores.Gate, Reconciler: u.Reconciler, Catalog: u.Catalog, Sales: sales,
	})
	u.Outbox = outbox.New(outbox.Config{
		Env: env, Ledger: u.Ledger, Log: u.ReadLedger, Broker: stores.Broker,
		URL: settings.EventsURL, Secret: settings.SigningSecret,
		Required: settings.RequiredEvents, Retention: settings.DeliveryRetention,
		Settings: settings.Worker, Throttle: throttle, InMassExpiry: u.Orders.Expirer.InMassExpiry,
	})
}
