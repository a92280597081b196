package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/platform/database"
	"seckill/app/usecases"
	"seckill/broker"
	schema "seckill/sql"
)

// The size of each pool of connections to MySQL. usecases.Stores says what each pool is for.
const (
	orderConnections     = 16
	readConnections      = 4
	catalogConnections   = 4
	secondaryConnections = 6
)

// startupTimeout lets the servers and the service be started together, in any order.
const startupTimeout = time.Minute

type stores struct {
	usecases.Stores
	// installation is the database's own id. It keeps its Redis keys and its messages apart from another database's.
	installation string
}

// openStores needs MySQL and Redis. It goes on without RabbitMQ, as a running process would.
func openStores(ctx context.Context, config *Config, env platform.Env) (*stores, error) {
	s := &stores{}
	if err := s.open(ctx, config, env); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *stores) open(ctx context.Context, config *Config, env platform.Env) (err error) {
	if err := s.openMySQL(ctx, config.MySQLDSN, env); err != nil {
		return badSetting("SECKILL_MYSQL_DSN", err)
	}
	if err := s.openRedis(ctx, config.RedisURL, env.Log); err != nil {
		return badSetting("SECKILL_REDIS_URL", err)
	}
	s.Broker, err = broker.Open(ctx, broker.Config{
		URL:          config.AMQPURL,
		Installation: s.installation,
		Process:      fmt.Sprintf("seckill %s %s", config.Role, processName()),
		Log:          env.Log,
	})
	if err != nil {
		return badSetting("SECKILL_AMQP_URL", err)
	}
	return nil
}

func (s *stores) openMySQL(ctx context.Context, dsn string, env platform.Env) (err error) {
	if s.OrdersDB, err = database.Open(dsn, orderConnections); err != nil {
		return err
	}
	if s.ReadsDB, err = database.Open(dsn, readConnections); err != nil {
		return err
	}
	if s.CatalogDB, err = database.Open(dsn, catalogConnections); err != nil {
		return err
	}
	if s.SecondaryDB, err = database.Open(dsn, secondaryConnections); err != nil {
		return err
	}
	if _, err := migrate(ctx, s.OrdersDB, env.Log); err != nil {
		return err
	}
	s.installation, err = ledger.New(s.OrdersDB, env.Clock, env.Random).Installation(ctx)
	return err
}

func (s *stores) openRedis(ctx context.Context, url string, log *slog.Logger) (err error) {
	if s.Gate, err = gate.New(url, s.installation); err != nil {
		return err
	}
	if s.ReadGate, err = gate.New(url, s.installation); err != nil {
		return err
	}
	check := func() error { return s.Gate.Check(ctx, log) }
	return waitForServer(ctx, log, "Redis", check, gate.IsMisconfigured)
}

func (s *stores) close() {
	if s.Broker != nil {
		s.Broker.Close()
	}
	for _, client := range []*gate.Gate{s.Gate, s.ReadGate} {
		if client != nil {
			_ = client.Close()
		}
	}
	for _, pool := range []*database.DB{s.SecondaryDB, s.ReadsDB, s.CatalogDB, s.OrdersDB} {
		if pool != nil {
			_ = pool.Close()
		}
	}
}

// Migrate brings a database's schema up to date, and returns how many migrations it applied.
func Migrate(ctx context.Context, dsn string, log *slog.Logger) (int, error) {
	db, err := database.Open(dsn, orderConnections)
	if err != nil {
		return 0, badSetting("SECKILL_MYSQL_DSN", err)
	}
	defer db.Close()
	applied, err := migrate(ctx, db, log)
	if err != nil {
		return 0, badSetting("SECKILL_MYSQL_DSN", err)
	}
	return applied, nil
}

// migrate is safe to repeat. So it tries again if MySQL goes down, or if this process is frozen and loses its lease.
func migrate(ctx context.Context, db *database.DB, log *slog.Logger) (int, error) {
	var applied int
	try := func() (err error) {
		applied, err = db.Migrate(ctx, schema.Migrations)
		return err
	}
	err := waitForServer(ctx, log, "MySQL", try, database.IsMisconfigured)
	return applied, err
}

// waitForServer repeats try until it succeeds, its error is permanent, or startupTimeout has passed.
func waitForServer(
	ctx context.Context, log *slog.Logger, server string, try func() error, isPermanent func(error) bool,
) error {
	operation := func() (struct{}, error) {
		err := try()
		if err != nil && isPermanent(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}
	var once sync.Once
	warnOnce := func(err error, _ time.Duration) {
		once.Do(func() { log.Warn("waiting for "+server, "at_most", startupTimeout, "error", err) })
	}
	_, err := backoff.Retry(ctx, operation,
		backoff.WithBackOff(backoff.NewConstantBackOff(250*time.Millisecond)),
		backoff.WithMaxElapsedTime(startupTimeout),
		backoff.WithNotify(warnOnce),
	)
	return err
}

// badSetting names the setting in an error. It never quotes a URL that failed to parse, which may hold a password.
func badSetting(setting string, err error) error {
	if _, quotesURL := errors.AsType[*url.Error](err); quotesURL {
		return fmt.Errorf("%s is not a valid URL; special characters in a password must be percent-encoded", setting)
	}
	return fmt.Errorf("%s: %w", setting, err)
}
