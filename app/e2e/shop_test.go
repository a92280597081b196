package e2e

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/dev/servers"
	"seckill/app/platform/webhook"
)

const (
	patience = 30 * time.Second
	never    = 24 * time.Hour
)

// A shop is one installation: its stores, its secrets and the processes that a test starts on them.
type shop struct {
	t      *testing.T
	tenant servers.Tenant
	config app.Config
	// api is the first process that serves the API.
	api *node
	// env is given to the copies that run as programs, besides their settings.
	env []string

	db    *sql.DB
	redis redis.UniversalClient
}

// outlastsRecording is a window, in seconds, for tests without a sweeper: an alarm expires only what is recorded by then.
const outlastsRecording = 4

// A node is one running copy of the service.
type node struct {
	url, opsURL string
	// stop drains a copy that runs inside the test.
	stop func()
	// process is set for one that runs as a program.
	process *servers.Process
}

var tenants atomic.Int64

// newShop prepares an installation and starts nothing.
func newShop(t *testing.T) *shop {
	t.Helper()
	tenant, err := stack.AddTenant(t.Context(), fmt.Sprint("shop", tenants.Add(1)))
	require.NoError(t, err)
	db, err := sql.Open("mysql", tenant.MySQLDSN+"?parseTime=true&interpolateParams=true")
	require.NoError(t, err)
	s := &shop{
		t: t, tenant: tenant, db: db,
		redis: redis.NewClient(&redis.Options{Addr: stack.RedisAddr, Password: stack.Password, Protocol: 2}),
		config: app.Config{
			RedisURL: tenant.RedisURL, AMQPURL: tenant.AMQPURL, MySQLDSN: tenant.MySQLDSN,
			AdminKey: rand.Text(), JWTSecret: rand.Text() + rand.Text(),
			Connections: app.Connections{WebhookSecret: webhook.GenerateSecret(), SigningSecret: webhook.GenerateSecret()},
			Storefront:  app.Storefront{Name: "Drops", TimeZone: "UTC", PhoneHome: "CN", SMSDailyCap: 10_000, SMSPerAddress: 50, SessionIdle: time.Hour},
			Limits:      app.Limits{RateShopper: 1000, RateTotal: 100_000, MaxConnections: 4096, SweepDelay: 3 * time.Second, DeliveryRetention: never},
		},
	}
	t.Cleanup(func() {
		assert.NoError(t, db.Close())
		assert.NoError(t, s.redis.Close())
		assert.NoError(t, stack.DropTenant(context.Background(), tenant))
	})
	return s
}

// openShop runs the test in parallel, on an installation with one copy in every role.
func openShop(t *testing.T, adjust ...func(*app.Config)) *shop {
	t.Helper()
	t.Parallel()
	s := newShop(t)
	for _, change := range adjust {
		change(&s.config)
	}
	s.start(app.RoleAll)
	return s
}

func (s *shop) configFor(role app.Role) (app.Config, *node) {
	addrs, err := servers.FreeAddrs(2)
	require.NoError(s.t, err)
	config := s.config
	config.Role, config.Listen, config.OpsListen = role, addrs[0], addrs[1]
	n := &node{url: "http://" + config.Listen, opsURL: "http://" + config.OpsListen}
	if s.api == nil && role != app.RoleWorker {
		s.api = n
	}
	return config, n
}

// start runs a copy inside the test, where the race detector sees it.
func (s *shop) start(role app.Role) *node {
	s.t.Helper()
	config, n := s.configFor(role)
	ctx, cancel := context.WithCancel(context.Background())
	ready, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- app.Run(ctx, config, slog.New(slog.NewTextHandler(s.t.Output(), nil)), func() { close(ready) })
	}()
	select {
	case <-ready:
	case err := <-ended:
		s.t.Fatal("the service did not start:", err)
	}
	n.stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(s.t, <-ended)
	})
	s.t.Cleanup(n.stop)
	return n
}

// launch starts a copy as a program, and does not wait for it.
func (s *shop) launch(path string, role app.Role) *node {
	s.t.Helper()
	config, n := s.configFor(role)
	n.process = &servers.Process{
		Name: string(role), Command: []string{path, "serve"}, Env: append(environment(&config), s.env...),
		LogFile: filepath.Join(s.t.TempDir(), "log"), Probe: servers.ProbeHTTP(n.opsURL + "/readyz"),
	}
	require.NoError(s.t, n.process.Launch())
	s.t.Cleanup(func() {
		n.process.Kill()
		if log, _ := os.ReadFile(n.process.LogFile); s.t.Failed() {
			s.t.Logf("log of %s at %s:\n%.6000s", role, n.url, log)
		}
	})
	return n
}

// spawn starts copies as programs, all at once, and waits until they serve.
func (s *shop) spawn(path string, roles ...app.Role) (nodes []*node) {
	s.t.Helper()
	for _, role := range roles {
		nodes = append(nodes, s.launch(path, role))
	}
	for _, n := range nodes {
		require.NoError(s.t, n.process.AwaitReady(s.t.Context()))
	}
	return nodes
}

func environment(c *app.Config) []string {
	return []string{
		"SECKILL_ROLE=" + string(c.Role), "SECKILL_LISTEN=" + c.Listen, "SECKILL_OPS_LISTEN=" + c.OpsListen,
		"SECKILL_REDIS_URL=" + c.RedisURL, "SECKILL_AMQP_URL=" + c.AMQPURL, "SECKILL_MYSQL_DSN=" + c.MySQLDSN,
		"SECKILL_ADMIN_KEY=" + c.AdminKey, "SECKILL_JWT_SECRET=" + c.JWTSecret,
		"SECKILL_WEBHOOK_SECRET=" + c.WebhookSecret, "SECKILL_SIGNING_SECRET=" + c.SigningSecret, "SECKILL_CHECKOUT_URL=" + c.CheckoutURL,
		"SECKILL_EVENTS_URL=" + c.EventsURL, "SECKILL_STRIPE_KEY=" + c.StripeKey, "SECKILL_STRIPE_API_URL=" + c.StripeAPIURL,
		"SECKILL_STRIPE_WEBHOOK_SECRET=" + c.StripeWebhookSecret, "SECKILL_STRIPE_SUCCESS_URL=" + c.StripeSuccessURL,
		fmt.Sprint("SECKILL_RATE_SHOPPER=", c.RateShopper), fmt.Sprint("SECKILL_RATE_TOTAL=", c.RateTotal),
		fmt.Sprint("SECKILL_MAX_CONNECTIONS=", c.MaxConnections), fmt.Sprint("SECKILL_SWEEP_DELAY=", c.SweepDelay),
	}
}

// eventually polls on the test's own goroutine, so the condition may itself fail the test.
func eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func (s *shop) count(query string, args ...any) (n int) {
	s.t.Helper()
	require.NoError(s.t, s.db.QueryRow(query, args...).Scan(&n))
	return n
}

func (s *shop) exec(statement string, args ...any) {
	s.t.Helper()
	_, err := s.db.Exec(statement, args...)
	require.NoError(s.t, err)
}

func (s *shop) installation() (id string) {
	s.t.Helper()
	require.NoError(s.t, s.db.QueryRow("SELECT id FROM installation").Scan(&id))
	return id
}

// key names one of a sale's Redis keys: state, holds, queued or lapses.
func (s *shop) key(saleID, name string) string {
	return "seckill:" + s.installation() + ":{" + saleID + "}:" + name
}

// loseRedis drops a sale's keys, as a flush would.
func (s *shop) loseRedis(saleID string) {
	s.t.Helper()
	require.NoError(s.t, s.redis.Del(s.t.Context(), s.key(saleID, "state"), s.key(saleID, "holds"), s.key(saleID, "queued"), s.key(saleID, "lapses")).Err())
}

// withChannel lends a channel on the shop's virtual host.
func (s *shop) withChannel(use func(*amqp.Channel) error) {
	s.t.Helper()
	conn, err := amqp.Dial(s.tenant.AMQPURL)
	require.NoError(s.t, err)
	defer conn.Close()
	channel, err := conn.Channel()
	require.NoError(s.t, err)
	require.NoError(s.t, use(channel))
}

func (s *shop) publish(queue string, message amqp.Publishing) {
	s.t.Helper()
	s.withChannel(func(channel *amqp.Channel) error {
		if err := channel.Confirm(false); err != nil {
			return err
		}
		confirm, err := channel.PublishWithDeferredConfirm("", queue, false, false, message)
		if err == nil {
			confirm.Wait()
		}
		return err
	})
}

// take removes the first message of a queue.
func (s *shop) take(queue string) (message amqp.Delivery) {
	s.t.Helper()
	s.withChannel(func(channel *amqp.Channel) (err error) {
		var found bool
		if message, found, err = channel.Get(queue, false); err != nil || !found {
			return fmt.Errorf("no message in %s: %w", queue, err)
		}
		return message.Ack(false)
	})
	return message
}

// depth counts a queue's ready messages.
func (s *shop) depth(queue string) (messages int) {
	s.t.Helper()
	s.withChannel(func(channel *amqp.Channel) error {
		info, err := channel.QueueDeclarePassive(queue, true, false, false, false, nil)
		messages = info.Messages
		return err
	})
	return messages
}

func (n *node) metrics(t testing.TB) string {
	t.Helper()
	response, err := http.Get(n.opsURL + "/metrics")
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(text)
}

// metric reads one series, written as in the exposition. One that is absent reads as zero.
func (n *node) metric(t testing.TB, series string) int {
	t.Helper()
	_, rest, _ := strings.Cut(n.metrics(t), "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseFloat(text, 64)
	return int(value)
}

func (n *node) backstop(t testing.TB, name string) int {
	t.Helper()
	return n.metric(t, `seckill_backstop_total{backstop="`+name+`"}`)
}
