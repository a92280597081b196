package harness

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/dev/servers"
)

// A Node is one running copy of the service.
type Node struct {
	URL, OpsURL string
	// Stop shuts down a node that runs inside the test, and waits for it.
	Stop func()
	// Process is set for a node that runs as a separate process.
	Process *servers.Process
}

// ConfigFor returns the settings and the addresses for a new node. The first API node becomes s.API.
func (s *Shop) ConfigFor(role app.Role) (app.Config, *Node) {
	addrs, err := servers.FreeAddrs(2)
	require.NoError(s.T, err)
	config := s.Config
	config.Role, config.Listen, config.OpsListen = role, addrs[0], addrs[1]
	n := &Node{URL: "http://" + config.Listen, OpsURL: "http://" + config.OpsListen}
	if s.API == nil && role != app.RoleWorker {
		s.API = n
	}
	return config, n
}

// Start runs a node inside the test's process, where the race detector sees it.
func (s *Shop) Start(role app.Role) *Node {
	s.T.Helper()
	config, n := s.ConfigFor(role)
	ctx, cancel := context.WithCancel(context.Background())
	ready, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- app.Run(ctx, config, slog.New(slog.NewTextHandler(s.T.Output(), nil)), func() { close(ready) })
	}()
	select {
	case <-ready:
	case err := <-ended:
		s.T.Fatal("the service did not start:", err)
	}
	n.Stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(s.T, <-ended)
	})
	s.T.Cleanup(n.Stop)
	return n
}

// Launch starts a node as a separate process, and does not wait for it.
func (s *Shop) Launch(path string, role app.Role) *Node {
	s.T.Helper()
	config, n := s.ConfigFor(role)
	n.Process = &servers.Process{
		Name: string(role), Command: []string{path, "serve"}, Env: append(environment(&config), s.Env...),
		LogFile: filepath.Join(s.T.TempDir(), "log"), Probe: servers.ProbeHTTP(n.OpsURL + "/readyz"),
	}
	require.NoError(s.T, n.Process.Launch())
	s.T.Cleanup(func() {
		n.Process.Kill()
		if log, _ := os.ReadFile(n.Process.LogFile); s.T.Failed() {
			s.T.Logf("log of %s at %s:\n%.6000s", role, n.URL, log)
		}
	})
	return n
}

// Spawn starts a separate process for each role, all at once, and waits until they serve.
func (s *Shop) Spawn(path string, roles ...app.Role) (nodes []*Node) {
	s.T.Helper()
	for _, role := range roles {
		nodes = append(nodes, s.Launch(path, role))
	}
	for _, n := range nodes {
		require.NoError(s.T, n.Process.AwaitReady(s.T.Context()))
	}
	return nodes
}

// environment turns settings into environment variables.
func environment(c *app.Config) []string {
	return []string{
		"SECKILL_ROLE=" + string(c.Role),
		"SECKILL_LISTEN=" + c.Listen,
		"SECKILL_OPS_LISTEN=" + c.OpsListen,
		"SECKILL_REDIS_URL=" + c.RedisURL,
		"SECKILL_AMQP_URL=" + c.AMQPURL,
		"SECKILL_MYSQL_DSN=" + c.MySQLDSN,
		"SECKILL_ADMIN_KEY=" + c.AdminKey,
		"SECKILL_JWT_SECRET=" + c.JWTSecret,
		"SECKILL_WEBHOOK_SECRET=" + c.WebhookSecret,
		"SECKILL_SIGNING_SECRET=" + c.SigningSecret,
		"SECKILL_CHECKOUT_URL=" + c.CheckoutURL,
		"SECKILL_EVENTS_URL=" + c.EventsURL,
		"SECKILL_STRIPE_KEY=" + c.StripeKey,
		"SECKILL_STRIPE_API_URL=" + c.StripeAPIURL,
		"SECKILL_STRIPE_WEBHOOK_SECRET=" + c.StripeWebhookSecret,
		"SECKILL_STRIPE_SUCCESS_URL=" + c.StripeSuccessURL,
		fmt.Sprint("SECKILL_RATE_SHOPPER=", c.RateShopper),
		fmt.Sprint("SECKILL_RATE_TOTAL=", c.RateTotal),
		fmt.Sprint("SECKILL_MAX_CONNECTIONS=", c.MaxConnections),
		fmt.Sprint("SECKILL_SWEEP_DELAY=", c.SweepDelay),
	}
}

// Metrics returns the node's page of Prometheus metrics.
func (n *Node) Metrics(t testing.TB) string {
	t.Helper()
	response, err := http.Get(n.OpsURL + "/metrics")
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(text)
}

// Metric reads one series, written as on that page. A series that is absent reads as zero.
func (n *Node) Metric(t testing.TB, series string) int {
	t.Helper()
	_, rest, _ := strings.Cut(n.Metrics(t), "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseFloat(text, 64)
	return int(value)
}

// BackstopCount says how often a backstop has had to act.
func (n *Node) BackstopCount(t testing.TB, name string) int {
	t.Helper()
	return n.Metric(t, `seckill_backstop_total{backstop="`+name+`"}`)
}
