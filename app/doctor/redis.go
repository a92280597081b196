package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/app/gate"
)

const maxMemoryPercent = 80

func examineRedis(ctx context.Context, c *chart, url string) {
	g, err := gate.New(url, "")
	if err != nil {
		c.malformed("SECKILL_REDIS_URL", "redis://:password@host:6379, with special characters percent-encoded")
		return
	}
	defer g.Close()
	var inTurn sync.Mutex
	if err := g.EachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		inTurn.Lock()
		defer inTurn.Unlock()
		return examineMaster(ctx, c, g, master)
	}); err != nil {
		c.redisFailed(gate.ExplainClusterError(err))
		return
	}
	examineScripts(ctx, c, g)
}

func (c *chart) redisFailed(err error) {
	if errors.Is(err, gate.ErrWrongKind) {
		c.note(Danger, "kind", err.Error(), "Change the scheme of SECKILL_REDIS_URL.")
	} else {
		c.unreachable("SECKILL_REDIS_URL", err)
	}
}

func examineScripts(ctx context.Context, c *chart, g *gate.Gate) {
	if err := g.TryScripts(ctx); err != nil {
		c.note(Danger, "scripts", withoutAddress(err),
			"Use a primary that takes writes, and give its user the privileges in docs/guides/hosting.md: no order can be taken here.")
		return
	}
	c.note(Fine, "scripts", "a trial script wrote, read and removed its keys", "")
	found := "scripts can read it"
	if !g.ReadsRunID() {
		found = "scripts may not call INFO"
	}
	c.expect(g.ReadsRunID(), Warning, "run_id", found,
		"Allow `+info` if the provider lets you. Without it, a restart or failover is detected by the address of "+
			"Redis's Lua interpreter, which is less certain.")
}

func examineMaster(ctx context.Context, c *chart, g *gate.Gate, client *redis.Client) error {
	settings, err := gate.Describe(ctx, client)
	if err != nil {
		return err
	}
	if err := g.CheckKind(settings); err != nil {
		return err
	}
	// The service needs no CONFIG, which managed servers often refuse.
	maps.Copy(settings, client.ConfigGet(ctx, "appendfsync").Val())

	if version, isValkey := settings["valkey_version"]; isValkey {
		c.judgeVersion(valkeyProduct, version)
	} else {
		c.judgeVersion(redisProduct, settings["redis_version"])
	}
	c.apply(settings,
		rule{"role", []string{"master"}, Danger, "Point SECKILL_REDIS_URL at the primary: a replica takes no orders."},
		rule{"maxmemory_policy", []string{"noeviction"}, Danger, "Set `maxmemory-policy noeviction`: an evicted key is lost stock or a lost order."},
		rule{"aof_enabled", []string{"1"}, Warning, "Run `CONFIG SET appendonly yes`, and put it in redis.conf: after a crash, only RabbitMQ would have the orders that were queued."},
	)
	if settings["aof_enabled"] != "0" {
		c.apply(settings,
			rule{"appendfsync", []string{"everysec", "always"}, Warning, "Set `appendfsync everysec`: a power cut would lose far more than a second of writes."},
			rule{"aof_last_write_status", []string{"ok"}, Danger, "Free or mend Redis's disk: it refuses writes until then."},
		)
	}
	used, _ := strconv.ParseInt(settings["used_memory"], 10, 64)
	if limit, _ := strconv.ParseInt(settings["maxmemory"], 10, 64); limit > 0 {
		percent := 100 * used / limit
		c.expect(percent <= maxMemoryPercent, Warning, "maxmemory", fmt.Sprintf("%d%% used", percent), "Raise `maxmemory`: once Redis is full, purchases are answered 503.")
	}
	c.clock = readClock(time.Microsecond, func() (time.Time, error) { return client.Time(ctx).Result() })
	return nil
}
