// Package testapp gives a test the use cases of one process, on real Redis, MySQL and RabbitMQ, with no HTTP.
//
// A package's tests share one database and one virtual host, since those are slow to make. Sales keep the tests
// apart. A loop works on all sales, so a test that runs one must use NewExclusive.
package testapp

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/app/dev/testenv"
	"seckill/app/gate"
	"seckill/app/orders"
	"seckill/app/platform"
	"seckill/app/usecases"
	"seckill/app/worker"
	"seckill/broker"
)

// SweepDelay is long, so that a test can tell the sweeper's work from that of a timeout message.
const SweepDelay = 30 * time.Second

// An App is one test's process. It has its own metrics and caches. Its helpers fail the test on any error.
type App struct {
	*usecases.UseCases
	Env    platform.Env
	Gate   *gate.Gate
	Broker *broker.Broker
	// Faulty has the same stores, with calls that a test can make fail. The embedded UseCases do not use them.
	Faulty *Faulty

	t           *testing.T
	shared      *installation
	isExclusive bool
}

// An Option changes the process's settings.
type Option func(*usecases.Settings)

// New makes the test parallel. The stores have other tests' sales too, and no loop is running.
func New(t *testing.T, options ...Option) *App {
	t.Helper()
	t.Parallel()
	return newApp(t, options)
}

// NewExclusive empties the stores, and keeps them for this test. The test must not be parallel.
func NewExclusive(t *testing.T, options ...Option) *App {
	t.Helper()
	a := newApp(t, options)
	a.isExclusive = true
	for _, table := range tables {
		a.Exec("DELETE FROM " + table)
	}
	a.PurgeQueues()
	return a
}

func newApp(t *testing.T, options []Option) *App {
	t.Helper()
	shared := sharedInstallation(t)
	settings := usecases.Settings{SweepDelay: SweepDelay, DeliveryRetention: time.Hour, Zone: time.UTC}
	for _, option := range options {
		option(&settings)
	}

	a := &App{Env: testenv.Env(), Gate: shared.gate, Broker: shared.broker, t: t, shared: shared}
	a.UseCases = usecases.New(a.Env, usecases.Stores{
		OrdersDB: shared.db, ReadsDB: shared.db, CatalogDB: shared.db, SecondaryDB: shared.db,
		Gate: shared.gate, ReadGate: shared.gate, Broker: shared.broker,
	}, settings)
	a.Faulty = newFaulty(a.Ledger, a.Gate, a.Broker)
	return a
}

// FaultyOrdersConfig configures a second service for orders, on the Faulty stores.
func (a *App) FaultyOrdersConfig() orders.Config {
	return orders.Config{
		Env: a.Env, Ledger: a.Faulty.Ledger, Gate: a.Faulty.Gate, Broker: a.Faulty.Broker,
		Stats: a.Stats, Catalog: a.Catalog, SellingSales: a.Ledger, SweepDelay: SweepDelay,
	}
}

// Start runs loops until stop is called, or the test ends. Stop returns once they have stopped.
func (a *App) Start(loops ...worker.Loop) (stop func()) {
	a.t.Helper()
	require.True(a.t, a.isExclusive, "a loop would work on other tests' sales; use NewExclusive")

	ctx, cancel := context.WithCancel(a.t.Context())
	var running sync.WaitGroup
	running.Go(func() { worker.Run(ctx, loops...) })
	stop = func() {
		cancel()
		running.Wait()
	}
	a.t.Cleanup(stop)
	return stop
}

// Await returns once the condition holds. It checks on the test's goroutine, so the condition may use the helpers.
func (a *App) Await(what string, condition func() bool) {
	a.t.Helper()
	timeout := time.After(10 * time.Second)
	for !condition() {
		select {
		case <-timeout:
			require.FailNow(a.t, "timed out waiting until "+what)
		case <-time.After(15 * time.Millisecond):
		}
	}
}

// Counter reads a counter by its name without the namespace, and by its labels' values in the order of their names.
func (a *App) Counter(name string, labelValues ...string) int {
	a.t.Helper()
	families, err := a.Env.Metrics.Registry.Gather()
	require.NoError(a.t, err)
	for _, family := range families {
		if family.GetName() != "seckill_"+name {
			continue
		}
		for _, series := range family.GetMetric() {
			var values []string
			for _, label := range series.GetLabel() {
				values = append(values, label.GetValue())
			}
			if slices.Equal(values, labelValues) {
				return int(series.GetCounter().GetValue())
			}
		}
	}
	return 0
}

// Backstops counts the work that a backstop of this process has done.
func (a *App) Backstops(name string) int { return a.Counter("backstop_total", name) }
