package reconcile

import (
	"context"

	"golang.org/x/sync/errgroup"

	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/platform/metrics"
	"seckill/app/platform/readcache"
	"seckill/app/sale"
	"seckill/broker"
)

// A Monitor reports the health of the whole installation, for the metrics, the console and the readiness check.
type Monitor struct {
	env    platform.Env
	ledger Ledger
	gate   Gate
	broker Broker
	// requiredEvents are the types of event that must reach the shop's URL or a queue.
	requiredEvents []sale.EventType
	cache          *readcache.Cache[struct{}, metrics.Health]
}

// NewMonitor starts nothing. Its loop is SendHeartbeats.
func NewMonitor(env platform.Env, ledger Ledger, gate Gate, broker Broker, requiredEvents []sale.EventType) *Monitor {
	m := &Monitor{env: env, ledger: ledger, gate: gate, broker: broker, requiredEvents: requiredEvents}
	load := func(ctx context.Context, _ struct{}) (metrics.Health, error) { return m.readHealth(ctx), nil }
	m.cache = readcache.New(1, env.Caching("health"), readcache.Each(load))
	return m
}

// Ready returns nil if orders can be taken, or if payments can be stored. Either is enough: a process that got no
// more traffic because it lacked one would lose the other too.
func (m *Monitor) Ready(ctx context.Context) error {
	ctx, cancel := m.env.WithTimeout(ctx, platform.ReadTimeout)
	defer cancel()
	canTakeOrders := make(chan bool, 1)
	go func() { canTakeOrders <- m.broker.Connected() && m.gate.Ping(ctx) == nil }()
	if err := m.ledger.Ping(ctx); err != nil && !<-canTakeOrders {
		return err
	}
	return nil
}

// Health returns a shared value, which is up to a second old.
func (m *Monitor) Health(ctx context.Context) *metrics.Health {
	health, _ := m.cache.Get(ctx, struct{}{}) // The load never fails.
	return health
}

// readHealth asks the servers side by side, so that one that hangs does not make the others seem down too.
func (m *Monitor) readHealth(ctx context.Context) metrics.Health {
	ctx, cancel := m.env.WithTimeout(context.WithoutCancel(ctx), 2*platform.ReadTimeout)
	defer cancel()

	// Each check sets fields of its own.
	var health metrics.Health
	var checks errgroup.Group
	for _, check := range []func(context.Context, *metrics.Health) error{
		m.checkBroker, m.checkRedis, m.checkGates, m.checkLedger,
	} {
		checks.Go(m.env.Metrics.Guarded("health", func() error { return check(ctx, &health) }))
	}
	_ = checks.Wait() // A check that fails leaves its server marked as down.
	return health
}

func (m *Monitor) checkBroker(ctx context.Context, health *metrics.Health) error {
	parked, err := m.broker.Backlog(ctx, broker.Parked)
	health.Parked = int64(parked)
	health.RabbitMQUp = err == nil && m.broker.Connected()
	return err
}

func (m *Monitor) checkRedis(ctx context.Context, health *metrics.Health) error {
	err := m.gate.PingAll(ctx)
	health.RedisUp = err == nil
	return err
}

// checkGates counts a gate that cannot be read as closed, since it takes no orders.
func (m *Monitor) checkGates(ctx context.Context, health *metrics.Health) error {
	sales, err := m.ledger.GatedSales(ctx, ledger.AnyPhase)
	if err != nil {
		return err
	}
	statuses, err := m.gate.Statuses(ctx, ledger.SaleIDs(sales))
	for i := range sales {
		status := statuses[sales[i].ID]
		if sales[i].NeedsGate(sales[i].Now) && (status == nil || !status.Open) {
			health.GatesClosed++
		}
		if status != nil {
			health.Queued += status.Queued
			health.BacklogAge = max(health.BacklogAge, status.BacklogAge)
		}
	}
	return err
}

func (m *Monitor) checkLedger(ctx context.Context, health *metrics.Health) error {
	backlog, err := m.ledger.Backlog(ctx)
	if err != nil {
		return err
	}
	health.Unmatched = backlog.Unmatched
	health.EventsLate = backlog.EventsLate
	health.EventsFailed = backlog.EventsFailed
	health.EventsURLGone = backlog.URLGone
	health.RefundAmounts = map[string]int64{}
	for _, total := range backlog.RefundsDue {
		health.RefundsDue += total.Payments
		health.RefundAmounts[total.Currency] = total.Amount
	}

	health.EventsUnreceived, err = m.ledger.CountUnreceived(ctx, m.requiredEvents)
	if err != nil {
		return err
	}
	workers, err := m.ledger.Workers(ctx)
	if err != nil {
		return err
	}
	health.SettingConflicts = settingConflicts(workers)

	due, err := m.ledger.Overdue(ctx, ledger.MaxCounted)
	if err != nil {
		return err
	}
	health.Due = due.Orders
	health.Overdue = due.Longest
	health.MySQLUp = true
	return nil
}
