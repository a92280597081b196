// Package gate keeps each sale's admission state in Redis. It decides quickly who may order,
// and can always be rebuilt from the ledger.
package gate

import (
	"context"
	"errors"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"seckill/app/sale"
)

// MaxBatch is the most orders or attempts in one call. It keeps scripts short, and within Lua's stack.
const MaxBatch = 1000

// ErrClosed means that the sale's gate is missing or may have lost writes, and waits to be rebuilt.
var ErrClosed = errors.New("the sale's gate is closed")

// go-redis would log each refused dial, but the gate's callers already report those errors.
func init() { logging.Disable() }

// A Gate is one installation's keys in Redis.
type Gate struct {
	redis  *redisClient
	prefix string
}

// New prepares a client, and does not connect yet. The installation's id keeps its keys apart from others'.
func New(url, installation string) (*Gate, error) {
	client, err := newClient(url)
	if err != nil {
		return nil, err
	}
	return &Gate{redis: &redisClient{UniversalClient: client}, prefix: "seckill:" + installation + ":"}, nil
}

// A BatchKey groups the sales that may share a call of Admit.
type BatchKey sale.ID

// BatchKeyOf gives all sales the same key, unless Redis has shards. Then each sale has its own, because a script
// may use only one slot, and a shard that hangs must not hold up the others.
func (g *Gate) BatchKeyOf(id sale.ID) BatchKey {
	if g.redis.cluster() != nil || g.redis.hidesShards.Load() {
		return BatchKey(id)
	}
	return 0
}

// Keyspace lends the client to features that keep their own keys. Those keys must begin with the prefix.
func (g *Gate) Keyspace() (client redis.Cmdable, prefix string) {
	return g.redis.UniversalClient, g.prefix
}

// Close drops the connections.
func (g *Gate) Close() error { return g.redis.Close() }

// Ping reports whether Redis responds.
func (g *Gate) Ping(ctx context.Context) error { return g.redis.Ping(ctx).Err() }

// PingAll is Ping for every shard.
func (g *Gate) PingAll(ctx context.Context) error {
	return g.EachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		return master.Ping(ctx).Err()
	})
}

// EachMaster visits the server that takes writes. On a cluster it visits all the masters concurrently.
func (g *Gate) EachMaster(ctx context.Context, visit func(context.Context, *redis.Client) error) error {
	if cluster := g.redis.cluster(); cluster != nil {
		return cluster.ForEachMaster(ctx, visit)
	}
	return visit(ctx, g.redis.UniversalClient.(*redis.Client))
}

func (g *Gate) key(id sale.ID, name string) string { return g.prefix + "{" + id.String() + "}:" + name }
func (g *Gate) holdsKey(id sale.ID) string         { return g.key(id, "holds") }
func (g *Gate) queuedKey(id sale.ID) string        { return g.key(id, "queued") }

// keys returns the four keys of each sale, in the order that prelude.lua expects.
func (g *Gate) keys(ids ...sale.ID) []string {
	keys := make([]string, 0, 4*len(ids))
	for _, id := range ids {
		prefix := g.key(id, "")
		keys = append(keys, prefix+"state", prefix+"holds", prefix+"queued", prefix+"lapses")
	}
	return keys
}

// parseShopper is the inverse of Shopper.Key.
func parseShopper(field string) sale.Shopper {
	source, id, _ := strings.Cut(field, ":")
	return sale.Shopper{Source: sale.Source(source), ID: id}
}
