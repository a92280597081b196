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

func checkRedis(ctx context.Context, c *checklist, url string) {
	g, err := gate.New(url, "")
	if err != nil {
		c.addMalformed("SECKILL_REDIS_URL", "redis://:password@host:6379, with special characters percent-encoded")
		return
	}
	defer g.Close()
	var mu sync.Mutex // The masters of a cluster are visited concurrently.
	err = g.EachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		mu.Lock()
		defer mu.Unlock()
		return checkMaster(ctx, c, g, master)
	})
	if err != nil {
		c.addRedisError(gate.ExplainClusterError(err))
		return
	}
	checkScripts(ctx, c, g)
}

func (c *checklist) addRedisError(err error) {
	if errors.Is(err, gate.ErrWrongKind) {
		c.add(Danger, "kind", err.Error(), "Change the scheme of SECKILL_REDIS_URL.")
	} else {
		c.addUnreachable("SECKILL_REDIS_URL", err)
	}
}

func checkScripts(ctx context.Context, c *checklist, g *gate.Gate) {
	if err := g.TryScripts(ctx); err != nil {
		c.add(Danger, "scripts", withoutAddress(err),
			"Use a primary that takes writes, and give its user the privileges in docs/guides/hosting.md: "+
				"no order can be taken here.")
		return
	}
	c.add(Fine, "scripts", "a trial script wrote, read and removed its keys", "")
	found := "scripts can read it"
	if !g.ReadsRunID() {
		found = "scripts may not call INFO"
	}
	c.expect(g.ReadsRunID(), Warning, "run_id", found,
		"Allow `+info` if the provider lets you. Without it, a restart or failover is detected by the address of "+
			"Redis's Lua interpreter, which is less certain.")
}

func checkMaster(ctx context.Context, c *checklist, g *gate.Gate, client *redis.Client) error {
	settings, err := gate.Describe(ctx, client)
	if err != nil {
		return err
	}
	if err := g.CheckKind(settings); err != nil {
		return err
	}
	// An error is ignored, because managed servers often refuse CONFIG, and the service does not need it.
	maps.Copy(settings, client.ConfigGet(ctx, "appendfsync").Val())

	c.judgeRedis(settings)
	c.clock = readClock(time.Microsecond, func() (time.Time, error) { return client.Time(ctx).Result() })
	return nil
}

func (c *checklist) judgeRedis(settings map[string]string) {
	if version, isValkey := settings["valkey_version"]; isValkey {
		c.judgeVersion(valkeyProduct, version)
	} else {
		c.judgeVersion(redisProduct, settings["redis_version"])
	}
	c.applyRules(settings,
		rule{
			"role", []string{"master"}, Danger,
			"Point SECKILL_REDIS_URL at the primary: a replica takes no orders.",
		},
		rule{
			"maxmemory_policy", []string{"noeviction"}, Danger,
			"Set `maxmemory-policy noeviction`: an evicted key is lost stock or a lost order.",
		},
		rule{
			"aof_enabled", []string{"1"}, Warning,
			"Run `CONFIG SET appendonly yes`, and put it in redis.conf: " +
				"after a crash, only RabbitMQ would have the orders that were queued.",
		},
	)
	if settings["aof_enabled"] != "0" {
		c.applyRules(settings,
			rule{
				"appendfsync", []string{"everysec", "always"}, Warning,
				"Set `appendfsync everysec`: a power cut would lose far more than a second of writes.",
			},
			rule{
				"aof_last_write_status", []string{"ok"}, Danger,
				"Free or mend Redis's disk: it refuses writes until then.",
			},
		)
	}
	used, _ := strconv.ParseInt(settings["used_memory"], 10, 64)
	if limit, _ := strconv.ParseInt(settings["maxmemory"], 10, 64); limit > 0 {
		percent := 100 * used / limit
		c.expect(percent <= maxMemoryPercent, Warning, "maxmemory", fmt.Sprintf("%d%% used", percent),
			"Raise `maxmemory`: once Redis is full, purchases get 503.")
	}
}
