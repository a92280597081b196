package testapp

import (
	"slices"
	"sync"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/servers"
	"seckill/app/dev/testenv"
	"seckill/app/gate"
	"seckill/app/platform/database"
	"seckill/broker"
)

// An installation is the stores that one package's tests share.
type installation struct {
	db      *database.DB
	gate    *gate.Gate
	broker  *broker.Broker
	channel *amqp.Channel
}

// tables are those that NewExclusive empties. Redis needs no emptying, since a sale's id is never used again.
var tables = []string{
	"sales", "items", "shops", "orders", "order_events", "releases", "entries", "blocks",
	"payments", "sessions", "deliveries", "endpoints", "workers", "requests", "delays",
}

var (
	openOnce sync.Once
	opened   *installation
	cleanups []func()
)

// Main runs a package's tests, and then removes their stores. Call it from TestMain.
func Main(m *testing.M) {
	testenv.Main(m)
	if servers.Shared() == nil {
		return // The servers were this package's own, and are gone.
	}
	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
}

// packageScope keeps what the first test opens until Main ends.
type packageScope struct{ testing.TB }

func (packageScope) Cleanup(cleanup func()) { cleanups = append(cleanups, cleanup) }

func sharedInstallation(t *testing.T) *installation {
	t.Helper()
	openOnce.Do(func() { opened = openInstallation(packageScope{t}) })
	require.NotNil(t, opened, "an earlier test could not open the stores")
	return opened
}

func openInstallation(t testing.TB) *installation {
	name, amqpURL := testenv.UniqueName(), testenv.AMQPURL(t)

	gates, err := gate.New(testenv.RedisURL(t), name)
	require.NoError(t, err)
	t.Cleanup(func() { _ = gates.Close() })

	messages, err := broker.Open(t.Context(), broker.Config{URL: amqpURL, Installation: name, Log: testenv.Env().Log})
	require.NoError(t, err)
	t.Cleanup(messages.Close)
	// A new queue is slow to declare, and no test should spend a request's deadline on that.
	isReady := func() bool { return messages.PrepareDelay(t.Context(), PaymentWindow) == nil }
	for deadline := time.Now().Add(time.Minute); !isReady(); <-time.After(50 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "RabbitMQ is not ready")
	}

	connection, err := amqp.Dial(amqpURL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = connection.Close() })
	channel, err := connection.Channel()
	require.NoError(t, err)

	return &installation{db: testenv.Database(t), gate: gates, broker: messages, channel: channel}
}
