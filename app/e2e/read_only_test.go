package e2e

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

// It runs alone, since it makes the whole server read-only.
func TestReadOnlyMySQLIsNamedAndWaitedOut(t *testing.T) {
	s := newShop(t)
	s.config.MySQLDSN = s.grantMySQL(manualBlock(t, "sql")) // read_only does not bind an administrator
	defer s.exec("SET GLOBAL read_only = OFF")
	log := &sharedLog{}
	whileReadOnly := func(begin func()) {
		t.Helper()
		before := log.count("MySQL is read-only: Error 1290")
		s.exec("SET GLOBAL read_only = ON")
		begin()
		eventually(t, "the log names the cause", func() bool { return log.count("MySQL is read-only: Error 1290") > before })
		s.exec("SET GLOBAL read_only = OFF")
	}

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	for _, role := range []app.Role{app.RoleAPI, app.RoleWorker} { // the first finds no tables, and the second does
		config, _ := s.configFor(role)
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

	id := s.newSale(1)
	whileReadOnly(func() { s.buy("ann", id) })
	s.await(s.buyWhenOpen("ann", id), sale.Unpaid)
	assert.Zero(t, log.count("bad connection"))
}

// It runs alone too. A session that began read-only stays so, as one does on a primary that has been demoted.
func TestReadOnlyConnectionIsReplaced(t *testing.T) {
	s := newShop(t)
	_, err := app.Migrate(t.Context(), s.tenant.MySQLDSN, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	db, err := database.Open(s.tenant.MySQLDSN, 4)
	require.NoError(t, err)
	defer db.Close()
	l := ledger.New(db, clock.System, random.Secure)

	s.exec("SET GLOBAL TRANSACTION READ ONLY")
	defer s.exec("SET GLOBAL TRANSACTION READ WRITE")
	report := doctor.Examine(t.Context(), doctor.Servers{
		RedisURL: s.tenant.RedisURL, AMQPURL: s.tenant.AMQPURL, MySQLDSN: s.tenant.MySQLDSN,
	})
	assert.False(t, report.OK)
	_, err = l.Installation(t.Context())
	require.ErrorContains(t, err, "MySQL is read-only: Error 1792")
	require.NoError(t, l.Ping(t.Context())) // leaves a read-only session in the pool

	s.exec("SET GLOBAL TRANSACTION READ WRITE")
	_, err = l.Installation(t.Context())
	require.NoError(t, err)
}
