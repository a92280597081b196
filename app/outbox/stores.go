package outbox

import (
	"context"
	"net/http"
	"time"

	"seckill/app/ledger"
	"seckill/broker"
)

// Ledger is what this package needs from MySQL.
type Ledger interface {
	ClaimUnpublished(ctx context.Context, claim ledger.Claim) ([]ledger.OutboxEvent, error)
	SavePublishResult(ctx context.Context, result ledger.PublishResult) error

	ClaimDeliveries(ctx context.Context, claim ledger.Claim) ([]ledger.OutboxEvent, error)
	LogDeliveries(ctx context.Context, url ledger.Digest, deliveries []ledger.Delivery) error
	SkipDeliveries(ctx context.Context, dueFor time.Duration) (int, error)
	PruneDeliveries(ctx context.Context, keepFor time.Duration) (int, error)

	ReplayEvents(ctx context.Context, filter ledger.EventFilter, toExchange bool) (int, error)
}

// An EventLog reads stored events.
type EventLog interface {
	EventLog(ctx context.Context, filter ledger.EventFilter, below int64, limit int) ([]ledger.LoggedEvent, error)
}

// Broker is what this package needs from RabbitMQ.
type Broker interface {
	WithEventPublisher(ctx context.Context, use func(context.Context, broker.PublishEvents) error)
}

// A Poster signs a webhook and posts it.
type Poster interface {
	Post(ctx context.Context, url, id string, body []byte) (*http.Response, error)
}
