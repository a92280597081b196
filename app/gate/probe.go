package gate

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"seckill/app/sale"
)

var probeScript = newScript("probe.lua")

// maxProbeID is high enough to reach even a shard that has one slot of the 16,384.
const maxProbeID = 1 << 18

// TryScripts runs probe.lua on each master, the way that every script of the gate is run. It leaves no key behind.
func (g *Gate) TryScripts(ctx context.Context) error {
	probeGate := &Gate{redis: g.redis, prefix: g.prefix + "probe:"}
	if err := g.EachMaster(ctx, probeGate.probe); err != nil {
		return fmt.Errorf("Redis cannot run seckill's scripts: %w", err) //nolint:staticcheck // Redis is a name
	}
	return nil
}

func (g *Gate) probe(ctx context.Context, master *redis.Client) error {
	id, err := g.saleIDOn(ctx, master)
	if err != nil {
		return err
	}
	if err := g.run(ctx, probeScript, id).Err(); err != nil {
		return err
	}
	// A script that Redis has cached needs no EVAL, but after a restart every script needs it.
	if err := probeScript.variantFor(g.redis).Eval(ctx, g.redis, g.keys(id)).Err(); err != nil {
		return err
	}
	if g.redis.cluster() != nil {
		return nil
	}
	// Two sales in one call show whether there are shards behind a proxy, before a purchase fails on them.
	cmd := probeScript.run(ctx, g.redis, g.keys(id, id+1), nil)
	if failedWith(cmd, codeCrossSlot) {
		return nil // run has set hidesShards
	}
	return cmd.Err()
}

// saleIDOn returns a sale id whose keys belong to the master.
func (g *Gate) saleIDOn(ctx context.Context, master *redis.Client) (sale.ID, error) {
	cluster := g.redis.cluster()
	if cluster == nil {
		return 1, nil
	}
	for id := sale.ID(1); id <= maxProbeID; id++ {
		owner, err := cluster.MasterForKey(ctx, g.holdsKey(id))
		if err != nil {
			return 0, err
		}
		if owner.Options().Addr == master.Options().Addr {
			return id, nil
		}
	}
	return 0, fmt.Errorf("%s has lost its slots", master.Options().Addr)
}
