package main

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/app/line/drawcheck"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// slowCommand is the least time of a Redis command that is logged during the draw.
const slowCommand = time.Millisecond

// draw times a draw from its start until the last winner's order is recorded.
// The process has not read the sale's line before.
func (b *bench) draw(ctx context.Context) error {
	s := &seckill{lineMode: sale.Draw}
	client := b.newRedisClient()
	defer client.Close()
	return b.withTrial(ctx, s, b.Entrants, b.Winners, func(t *trial) error {
		if _, err := b.measureJoins(ctx, t, sale.Draw); err != nil {
			return err
		}
		// Restore Redis's defaults afterwards, or the log would cost later parts time and memory.
		defer func() { _ = resetSlowLog(ctx, client, 10*time.Millisecond, 128) }()
		if err := resetSlowLog(ctx, client, slowCommand, 100_000); err != nil {
			return err
		}

		b.startProfile(t)
		drawing, err := timed(func() error {
			if err := s.updateSale(ctx, s.saleID, openapi.SaleChange{StartsAt: new(time.Now())}); err != nil {
				return err
			}
			return t.awaitCount(ctx, s.soldQuery(t), min(b.Winners, b.Entrants))
		})
		if err != nil {
			return err
		}
		slowest, err := slowestCommand(ctx, client)
		if err != nil {
			return err
		}
		verifying, err := timed(func() error { return b.verifyDraw(ctx, t, s.saleID) })
		if err != nil {
			return err
		}
		fmt.Printf("A draw of %d entries for %d units took %.1f s, and no Redis command over %.0f ms. "+
			"Verifying it took %.1f s. Peak memory: %d MB\n",
			b.Entrants, b.Winners, drawing.Seconds(), millis(slowest), verifying.Seconds(), t.process.PeakMemory()/1e6)
		return s.audit(ctx, t)
	})
}

func (b *bench) verifyDraw(ctx context.Context, t *trial, saleID string) error {
	client, err := openapi.NewClient("http://" + t.listen)
	if err != nil {
		return err
	}
	record, err := drawcheck.Verify(drawcheck.From(ctx, client, saleID))
	if err != nil {
		return err
	}
	if len(record.Problems) > 0 || len(record.Entries) != b.Entrants {
		return fmt.Errorf("the draw has %d entries, and these problems: %q", len(record.Entries), record.Problems)
	}
	return nil
}

// resetSlowLog empties Redis's log of slow commands, and sets its limits.
func resetSlowLog(ctx context.Context, client *redis.Client, slowerThan time.Duration, entries int) error {
	set := client.Do(ctx, "CONFIG", "SET",
		"slowlog-log-slower-than", slowerThan.Microseconds(), "slowlog-max-len", entries)
	if err := set.Err(); err != nil {
		return err
	}
	return client.Do(ctx, "SLOWLOG", "RESET").Err()
}

func slowestCommand(ctx context.Context, client *redis.Client) (time.Duration, error) {
	commands, err := client.SlowLogGet(ctx, -1).Result()
	slowest := slowCommand
	for _, command := range commands {
		slowest = max(slowest, command.Duration)
	}
	return slowest, err
}
