package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"seckill/app/dev/crowd"
)

const (
	arrivalSeconds = 5
	// arrivalConnections are enough that a request waits for one only when the service is far behind. That wait counts too.
	arrivalConnections = 2000
)

func (b *bench) subjects() []subject {
	if b.SkipBaseline {
		return []subject{&product{}}
	}
	return []subject{baseline{}, &product{}}
}

// arrivals sends requests on schedule, whether or not earlier ones were answered, and times each from when it was due.
func (b *bench) arrivals(ctx context.Context) error {
	for _, rate := range b.Arrivals {
		for _, s := range b.subjects() {
			if err := b.withTrial(ctx, s, arrivalSeconds*rate, arrivalSeconds*rate, func(t *trial) error {
				start := time.Now().Add(time.Second) // once the connections are open
				tally, err := crowd.Rush(ctx, t.target, arrivalConnections, len(t.requests), func(c *crowd.Conn, tally *crowd.Tally, i int) error {
					due := start.Add(time.Duration(i) * time.Second / time.Duration(rate))
					time.Sleep(time.Until(due))
					answer := c.Do(t.requests[i])
					answer.Latency = time.Since(due)
					tally.Add(answer)
					return nil
				})
				return errors.Join(err, reportLatencies(ctx, fmt.Sprint(rate, "/s"), s, t, tally))
			}); err != nil {
				return err
			}
		}
	}
	return nil
}

// bell has every connection send its one request at once, for few units and for enough.
func (b *bench) bell(ctx context.Context) error {
	for _, stock := range []int{b.Units, b.Bell} {
		for _, s := range b.subjects() {
			if err := b.withTrial(ctx, s, b.Bell, stock, func(t *trial) error {
				tally, err := crowd.Send(ctx, t.target, b.Bell, t.requests)
				if err != nil {
					return err
				}
				return reportLatencies(ctx, fmt.Sprint("bell, ", stock), s, t, tally)
			}); err != nil {
				return err
			}
		}
	}
	return nil
}

func reportLatencies(ctx context.Context, scenario string, s subject, t *trial, tally *crowd.Tally) error {
	if tally == nil {
		return nil
	}
	if _, ours := s.(*product); ours { // the baseline's rows would take most of a minute
		accepted := tally.Counts()["202"]
		if err := errors.Join(awaitRows(ctx, t.db, s.soldQuery(t), accepted), checkRows(ctx, t.db, accepted, t.stock), s.audit(ctx, t)); err != nil {
			return err
		}
	}
	fmt.Printf("%-12s %-9s %s  [%s]\n", scenario, s.name(), percentiles(tally), tally)
	return nil
}

func percentiles(tally *crowd.Tally) string {
	return fmt.Sprintf("p50 %7.1f ms  p99 %7.1f ms  p99.9 %7.1f ms", millis(tally.Percentile(50)), millis(tally.Percentile(99)), millis(tally.Percentile(99.9)))
}
