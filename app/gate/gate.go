// Package gate keeps each sale's admission state in Redis. It decides quickly who may order,
// and can always be rebuilt from the ledger.
package gate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"seckill/app/sale"
	"seckill/lua"
)

// MaxBatch is the most orders or attempts in one call. It keeps scripts short, and within Lua's stack.
const MaxBatch = 1000

const callTimeout = time.Second

var (
	// ErrClosed means that the sale's gate is missing or in doubt, and waits to be rebuilt.
	ErrClosed = errors.New("the sale's gate is closed")
	// ErrEvicting means that Redis may drop keys without a trace.
	ErrEvicting = errors.New("set Redis's maxmemory-policy to noeviction")
)

// The client would log each refused dial by itself, and its callers already report the errors.
func init() { logging.Disable() }

// A Gate is one installation's keys in Redis.
type Gate struct {
	redis  redis.UniversalClient
	prefix string
}

// New prepares a client, and does not connect yet. The installation's id keeps its keys apart from others'.
func New(url, installation string) (*Gate, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		return nil, err
	}
	// A silent retry could run a script twice. Callers decide what to repeat.
	options.MaxRetries, options.DialerRetries = -1, 1
	options.ContextTimeoutEnabled = true
	options.DialTimeout, options.PoolTimeout = callTimeout, callTimeout
	options.ReadTimeout, options.WriteTimeout = callTimeout, callTimeout
	options.Protocol, options.DisableIdentity, options.ClientName = 2, true, "seckill"
	return &Gate{redis: redis.NewClient(options), prefix: "seckill:" + installation + ":"}, nil
}

// Keyspace is for the features that keep keys of their own, which must begin with the prefix.
func (g *Gate) Keyspace() (client redis.Cmdable, prefix string) { return g.redis, g.prefix }

// Close drops the connections.
func (g *Gate) Close() error { return g.redis.Close() }

// Ping reports whether Redis answers.
func (g *Gate) Ping(ctx context.Context) error { return g.redis.Ping(ctx).Err() }

// CheckPolicy returns ErrEvicting unless Redis keeps every key that it accepts.
func (g *Gate) CheckPolicy(ctx context.Context) error {
	info := g.redis.InfoMap(ctx, "memory")
	if err := info.Err(); err != nil {
		return err
	}
	if policy := info.Item("Memory", "maxmemory_policy"); policy != "noeviction" {
		return fmt.Errorf("%w: with %s it may evict stock and orders", ErrEvicting, policy)
	}
	return nil
}

// IsMisconfigured reports whether Redis refused the URL or is unsafe to use, so that waiting will not help.
func IsMisconfigured(err error) bool {
	return errors.Is(err, ErrEvicting) || redis.IsAuthError(err) || redis.IsPermissionError(err)
}

func (g *Gate) key(id sale.ID, name string) string { return g.prefix + "{" + id.String() + "}:" + name }
func (g *Gate) holdsKey(id sale.ID) string         { return g.key(id, "holds") }
func (g *Gate) queuedKey(id sale.ID) string        { return g.key(id, "queued") }

func (g *Gate) keys(id sale.ID) []string {
	return []string{g.key(id, "state"), g.holdsKey(id), g.queuedKey(id), g.key(id, "lapses")}
}

type script struct {
	*redis.Script
	name string
}

func newScript(name string) script { return script{redis.NewScript(lua.Source(name)), name} }

// run turns the nil with which every script reports a closed gate into ErrClosed.
func (g *Gate) run(ctx context.Context, s script, id sale.ID, args ...any) *redis.Cmd {
	cmd := s.Run(ctx, g.redis, g.keys(id), args...)
	if err := cmd.Err(); errors.Is(err, redis.Nil) {
		cmd.SetErr(ErrClosed)
	} else if err != nil {
		cmd.SetErr(fmt.Errorf("redis: %s: %w", s.name, err))
	}
	return cmd
}

func parseShopper(field string) sale.Shopper {
	source, id, _ := strings.Cut(field, ":")
	return sale.Shopper{Source: sale.Source(source), ID: id}
}
