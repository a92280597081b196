// Package testenv gives a package's tests real servers. Under `make test` all packages share one set of them.
// Run alone, a package starts only the servers that its tests ask for.
//
// Each test gets a database, a virtual host and an installation id of its own, so tests may run in parallel.
// They must not flush, stop or reconfigure a server.
package testenv

import (
	"context"
	"crypto/rand"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/servers"
	"seckill/app/platform"
	"seckill/app/platform/database"
	"seckill/app/platform/random"
	schema "seckill/sql"
)

var (
	mu       sync.Mutex
	started  = map[servers.Kind]*servers.Stack{}
	discards []func()
)

// Main runs a package's tests, and then stops the servers that they have started. Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	for _, discard := range discards {
		discard()
	}
}

func stackWith(t testing.TB, kind servers.Kind) *servers.Stack {
	t.Helper()
	if shared := servers.Shared(); shared != nil {
		return shared
	}
	mu.Lock()
	defer mu.Unlock()
	if started[kind] == nil {
		stack, discard, err := servers.StartTemporary(context.Background(), os.Stderr, kind)
		require.NoError(t, err)
		started[kind] = stack
		discards = append(discards, discard)
	}
	return started[kind]
}

// UniqueName suits a database, a virtual host or an installation id.
func UniqueName() string { return "t" + strings.ToLower(rand.Text()[:9]) }

// Env is the real clock, seeded randomness, new metrics and no log.
func Env() platform.Env {
	env := platform.NewEnv(slog.New(slog.DiscardHandler))
	env.Random = random.Seeded(1)
	return env
}

// RedisURL leads to a Redis that other tests use too. Keep your keys under a UniqueName.
func RedisURL(t testing.TB) string { return stackWith(t, servers.Redis).RedisURL() }

// AMQPURL leads to a new virtual host, which is deleted after the test.
func AMQPURL(t testing.TB) string {
	t.Helper()
	stack, name := stackWith(t, servers.RabbitMQ), UniqueName()
	require.NoError(t, stack.AddVirtualHost(t.Context(), name))
	t.Cleanup(func() { assert.NoError(t, stack.DropVirtualHost(context.Background(), name)) })
	return stack.AMQPURL(name)
}

// MySQLDSN leads to a new, empty database, which is dropped after the test.
func MySQLDSN(t testing.TB) string {
	t.Helper()
	stack, name := stackWith(t, servers.MySQL), UniqueName()
	require.NoError(t, stack.AddDatabase(t.Context(), name))
	t.Cleanup(func() { assert.NoError(t, stack.DropDatabase(context.Background(), name)) })
	return stack.MySQLDSN(name)
}

// Database is a pool on a new database that has the whole schema. Migrating takes a few tenths of a second,
// so the cases of a table test should share one.
func Database(t testing.TB) *database.DB {
	t.Helper()
	db, err := database.Open(MySQLDSN(t), 8)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	_, err = db.Migrate(t.Context(), schema.Migrations)
	require.NoError(t, err)
	return db
}
