package main

import (
	"context"
	"fmt"
	"time"

	"seckill/app/dev/crowd"
)

const (
	openLoopSeconds = 5
	// With so many connections, a request waits for one only when the service is far behind.
	// That wait counts as latency too.
	openLoopConnections = 2000
)

// openLoop sends requests on a schedule, whether or not earlier ones have had a response.
// It times each from when it was due.
func (b *bench) openLoop(ctx context.Context) error {
	for _, rate := range b.OpenLoopRates {
		shoppers := openLoopSeconds * rate
		for _, s := range b.services() {
			err := b.withTrial(ctx, s, shoppers, shoppers, func(t *trial) error {
				tally, err := t.sendOnSchedule(ctx, rate)
				if err != nil {
					return err
				}
				return printLatencies(ctx, fmt.Sprint(rate, "/s"), s, t, tally)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *trial) sendOnSchedule(ctx context.Context, rate int) (*crowd.Tally, error) {
	start := time.Now().Add(time.Second) // The connections are opened in this second.
	send := func(conn *crowd.Conn, tally *crowd.Tally, i int) error {
		due := start.Add(time.Duration(i) * time.Second / time.Duration(rate))
		time.Sleep(time.Until(due))
		response := conn.Do(t.requests[i])
		response.Latency = time.Since(due)
		tally.Add(response)
		return nil
	}
	return crowd.RunTasks(ctx, t.target, openLoopConnections, len(t.requests), send)
}

// burst has every connection send one request at the same moment, with scarce and with ample stock.
func (b *bench) burst(ctx context.Context) error {
	for _, stock := range []int{b.Units, b.Burst} {
		for _, s := range b.services() {
			err := b.withTrial(ctx, s, b.Burst, stock, func(t *trial) error {
				tally, err := crowd.Send(ctx, t.target, b.Burst, t.requests)
				if err != nil {
					return err
				}
				return printLatencies(ctx, fmt.Sprint("burst, ", stock), s, t, tally)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func printLatencies(ctx context.Context, label string, s service, t *trial, tally *crowd.Tally) error {
	// The baseline is not checked, because it would take most of a minute to record its orders.
	if _, isSeckill := s.(*seckill); isSeckill {
		if err := t.checkOrders(ctx, s, tally.Counts()["202"]); err != nil {
			return err
		}
	}
	fmt.Printf("%-12s %-9s %s  [%s]\n", label, s.name(), formatPercentiles(tally), tally)
	return nil
}
