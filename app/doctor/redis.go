package doctor

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"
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
		return examineMaster(ctx, c, master)
	}); err != nil {
		c.unreachable("SECKILL_REDIS_URL", err)
	}
}

func examineMaster(ctx context.Context, c *chart, client *redis.Client) error {
	// The service needs INFO too. It needs no CONFIG, which managed servers often refuse.
	info, err := client.Info(ctx).Result()
	if err != nil {
		return err
	}
	settings := parseInfo(info)
	maps.Copy(settings, client.ConfigGet(ctx, "appendfsync").Val())

	c.judgeVersion(redisProduct, settings["redis_version"])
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

func parseInfo(info string) map[string]string {
	fields := map[string]string{}
	for line := range strings.Lines(info) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			fields[name] = value
		}
	}
	return fields
}
