package api

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/doctor"
	"seckill/app/e2e/harness"
	"seckill/app/ledger"
	"seckill/app/platform/clock"
	"seckill/app/platform/database"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

// A sharedLog can be read while the service writes to it.
type sharedLog struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *sharedLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *sharedLog) count(text string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Count(l.text.String(), text)
}

func TestReadOnlyMySQLIsNamedAndWaitedOut(t *testing.T) {
	t.Parallel()
	s := harness.NewShopOnPrivateMySQL(t)
	s.Config.MySQLDSN = grantMySQL(s, manualBlock(t, "sql")) // read_only does not apply to an administrator
	defer s.Exec("SET GLOBAL read_only = OFF")
	log := &sharedLog{}
	whileReadOnly := func(begin func()) {
		t.Helper()
		before := log.count("MySQL is read-only: Error 1290")
		s.Exec("SET GLOBAL read_only = ON")
		begin()
		harness.Eventually(t, "the log names the cause", func() bool {
			return log.count("MySQL is read-only: Error 1290") > before
		})
		s.Exec("SET GLOBAL read_only = OFF")
	}

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	// The API starts on an empty database, and the worker on one that has its tables.
	for _, role := range []app.Role{app.RoleAPI, app.RoleWorker} {
		config, _ := s.ConfigFor(role)
		ready := make(chan struct{})
		whileReadOnly(func() {
			running.Go(func() {
				becameReady := sync.OnceFunc(func() { close(ready) })
				defer becameReady()
				assert.NoError(t, app.Run(ctx, config, slog.New(slog.NewTextHandler(log, nil)), becameReady))
			})
		})
		<-ready
	}

	id := s.NewSale(1)
	whileReadOnly(func() { s.Buy("ann", id) })
	s.AwaitStatus(s.BuyWhenOpen("ann", id), sale.Unpaid)
	assert.Zero(t, log.count("bad connection"))
}

// A session that began read-only stays read-only, like one on a primary that has been demoted.
func TestReadOnlyConnectionIsReplaced(t *testing.T) {
	t.Parallel()
	s := harness.NewShopOnPrivateMySQL(t)
	_, err := app.Migrate(t.Context(), s.Tenant.MySQLDSN, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	db, err := database.Open(s.Tenant.MySQLDSN, 4)
	require.NoError(t, err)
	defer db.Close()
	l := ledger.New(db, clock.System, random.Secure)

	s.Exec("SET GLOBAL TRANSACTION READ ONLY")
	defer s.Exec("SET GLOBAL TRANSACTION READ WRITE")
	report := doctor.Run(t.Context(), doctor.Servers{
		RedisURL: s.Tenant.RedisURL, AMQPURL: s.Tenant.AMQPURL, MySQLDSN: s.Tenant.MySQLDSN,
	})
	assert.False(t, report.OK)
	_, err = l.Installation(t.Context())
	require.ErrorContains(t, err, "MySQL is read-only: Error 1792")
	require.NoError(t, l.Ping(t.Context())) // leaves a read-only session in the pool

	s.Exec("SET GLOBAL TRANSACTION READ WRITE")
	_, err = l.Installation(t.Context())
	require.NoError(t, err)
}
