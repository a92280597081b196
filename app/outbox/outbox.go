// Package outbox tells the shop what has happened to its orders. The ledger stores each event in the transaction that
// causes it. This package then publishes the event to RabbitMQ and posts it to the shop's URL, each at least once.
package outbox

import (
	"context"
	"time"

	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/sale"
	"seckill/app/worker"
)

// claimInMassExpiry is very small, since a mass expiry makes events far faster than any loop could send them.
const claimInMassExpiry = 20

// Config is what this package works with.
type Config struct {
	Env    platform.Env
	Ledger Ledger
	// Log should have connections of its own, so that reading it delays no order.
	Log    EventLog
	Broker Broker

	// URL is empty if the shop has set none. Secret signs what is posted to it.
	URL    string
	Secret Poster
	// Required are the types of event that must reach the URL or a queue.
	Required []sale.EventType
	// Retention is how long the log of deliveries is kept.
	Retention time.Duration

	Settings     ledger.WorkerSettings
	Throttle     worker.Throttle
	InMassExpiry func() bool
}

// A Service is safe for concurrent use, and any number of processes may run one on the same stores.
type Service struct {
	config Config
	env    platform.Env
	ledger Ledger
}

// New starts nothing. The loops are Publish and Deliver.
func New(config Config) *Service {
	return &Service{config: config, env: config.Env, ledger: config.Ledger}
}

// throttle slows both loops down during a rush, and more so while units are waiting to go back on sale.
func (s *Service) throttle(limit int) int {
	limit = s.config.Throttle(limit)
	if s.config.InMassExpiry() {
		return min(limit, claimInMassExpiry)
	}
	return limit
}

// Events reads a page of the events for the shop, with the tries at delivering each.
func (s *Service) Events(
	ctx context.Context, filter ledger.EventFilter, below int64, limit int,
) ([]ledger.LoggedEvent, error) {
	filter.Required = s.config.Required
	return s.config.Log.EventLog(ctx, filter, below, limit)
}

// Replay has events sent again, either to the exchange or to the shop's URL. It returns how many.
func (s *Service) Replay(ctx context.Context, filter ledger.EventFilter, toExchange bool) (int, error) {
	ctx, cancel := s.env.LongContext(ctx)
	defer cancel()
	filter.Required = s.config.Required
	return s.ledger.ReplayEvents(ctx, filter, toExchange)
}

// PruneDeliveries deletes the logged deliveries that are older than the retention.
func (s *Service) PruneDeliveries(ctx context.Context) error {
	_, err := s.env.RepeatWhileFull(ctx, func(ctx context.Context) (int, error) {
		return s.ledger.PruneDeliveries(ctx, s.config.Retention)
	})
	return err
}
