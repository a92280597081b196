package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/app/dev/crowd"
	"seckill/app/line/drawcheck"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// line sets joining, in each mode, beside ordering.
func (b *bench) line(ctx context.Context) error {
	var ordering []result
	joining := map[sale.Mode][]result{}
	for range b.Runs {
		r, err := b.measure(ctx, "ample stock", &product{}, b.Orders, b.Orders)
		if err != nil {
			return err
		}
		ordering = append(ordering, r)
		for _, mode := range []sale.Mode{sale.Race, sale.Draw} {
			if err := b.withTrial(ctx, &product{joins: mode}, b.Orders, b.Units, func(t *trial) error {
				b.profile(t)
				r, err := b.join(ctx, t, mode)
				joining[mode] = append(joining[mode], r)
				return err
			}); err != nil {
				return err
			}
		}
	}
	rate := func(results []result) float64 { return median(results, func(r result) float64 { return r.answered }) }
	orders, race, draw := rate(ordering), rate(joining[sale.Race]), rate(joining[sale.Draw])
	fmt.Printf("Medians of %d, a second: %.0f orders, %.0f joins of a race (%.2fx), %.0f joins of a draw (%.2fx)\n", b.Runs, orders, race, race/orders, draw, draw/orders)
	return nil
}

func (b *bench) join(ctx context.Context, t *trial, mode sale.Mode) (result, error) {
	tally, err := crowd.Send(ctx, t.target, b.Connections, t.requests)
	if err != nil {
		return result{}, err
	}
	var entries int // in a race, the first get orders
	if err := t.db.QueryRowContext(ctx, "SELECT (SELECT COUNT(*) FROM entries) + (SELECT COUNT(*) FROM orders)").Scan(&entries); err != nil || entries != len(t.requests) || tally.Counts()["200"] != entries {
		return result{}, errors.Join(err, fmt.Errorf("%d of %d joins were stored  [%s]", entries, len(t.requests), tally))
	}
	r := result{answered: float64(entries) / tally.Elapsed.Seconds()}
	fmt.Printf("%-12s %-9s %6.0f answers/s  p99 %5.1f ms  checked  [%s]\n", "joining", mode, r.answered, millis(tally.Percentile(99)), tally)
	return r, nil
}

// draw times one from its start until the last winner's order is recorded, in a process that has not read its line before.
func (b *bench) draw(ctx context.Context) error {
	s, client := &product{joins: sale.Draw}, b.redis()
	defer client.Close()
	return b.withTrial(ctx, s, b.Entrants, b.Winners, func(t *trial) error {
		if _, err := b.join(ctx, t, sale.Draw); err != nil {
			return err
		}
		// Back to the defaults, or the log would cost later parts time and memory.
		defer keepSlowLog(ctx, client, 10*time.Millisecond, 128) //nolint:errcheck // the next part would find Redis away
		if err := keepSlowLog(ctx, client, time.Millisecond, 100_000); err != nil {
			return err
		}
		b.profile(t)
		began := time.Now()
		_, err := openapi.Answer[openapi.Sale](s.client.UpdateSale(ctx, s.saleID, openapi.SaleChange{StartsAt: &began}))
		if err := cmp.Or(err, awaitRows(ctx, t.db, s.soldQuery(t), min(b.Winners, b.Entrants))); err != nil {
			return err
		}
		took, verifying := time.Since(began), time.Now()
		slow, err := client.SlowLogGet(ctx, -1).Result()
		if err != nil {
			return err
		}
		slowest := time.Millisecond
		for _, command := range slow {
			slowest = max(slowest, command.Duration)
		}

		client, err := openapi.NewClient("http://" + t.listen)
		if err != nil {
			return err
		}
		record, err := drawcheck.Verify(drawcheck.From(ctx, client, s.saleID))
		if err != nil {
			return err
		}
		if len(record.Problems) > 0 || len(record.Entries) != b.Entrants {
			return fmt.Errorf("the draw has %d entries, and these problems: %q", len(record.Entries), record.Problems)
		}
		fmt.Printf("A draw of %d entries for %d units took %.1f s, and no Redis command over %.0f ms. Verifying it took %.1f s. Peak memory: %d MB\n",
			b.Entrants, b.Winners, took.Seconds(), millis(slowest), time.Since(verifying).Seconds(), t.process.PeakMemory()/1e6)
		return s.audit(ctx, t)
	})
}

// keepSlowLog starts Redis's log of slow commands afresh.
func keepSlowLog(ctx context.Context, client *redis.Client, slowerThan time.Duration, entries int) error {
	return cmp.Or(client.Do(ctx, "CONFIG", "SET", "slowlog-log-slower-than", slowerThan.Microseconds(), "slowlog-max-len", entries).Err(),
		client.Do(ctx, "SLOWLOG", "RESET").Err())
}
