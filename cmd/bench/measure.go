package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"seckill/app/dev/crowd"
	"seckill/app/dev/servers"
)

// cpuUsers are the processes whose processor time is measured.
var cpuUsers = [...]string{"service", "Redis", "RabbitMQ", "MySQL", "load driver"}

// A result has the figures of one run of orders.
type result struct {
	// These are rates a second. Only 202 and 409 sold_out count as responses.
	accepted, recorded, responses float64

	p99       time.Duration
	peakBytes int64
	// cpuMicros is the processor time of each of cpuUsers for one request, from the first request to the last row.
	cpuMicros [len(cpuUsers)]float64
}

func acceptedRate(r result) float64 { return r.accepted }
func recordedRate(r result) float64 { return r.recorded }
func responseRate(r result) float64 { return r.responses }

// measureOrders has each shopper try to order once, in a trial of its own, and prints the result.
func (b *bench) measureOrders(ctx context.Context, label string, s service, shoppers, stock int) (result, error) {
	var r result
	err := b.withTrial(ctx, s, shoppers, stock, func(t *trial) error {
		if _, isSeckill := s.(*seckill); isSeckill {
			b.startProfile(t)
		}
		cpuBefore := b.cpuTimes(t)
		tally, err := crowd.Send(ctx, t.target, b.Connections, t.requests)
		if err != nil {
			return err
		}
		lastResponseAt := time.Now()
		counts := tally.Counts()
		accepted := counts["202"]
		if err := t.awaitCount(ctx, s.soldQuery(t), accepted); err != nil {
			return err
		}
		untilLastRow := tally.Elapsed + time.Since(lastResponseAt)
		cpuAfter := b.cpuTimes(t)
		if err := t.checkOrders(ctx, s, accepted); err != nil {
			return fmt.Errorf("%s: %w", s.name(), err)
		}

		r = result{
			accepted:  float64(accepted) / tally.Elapsed.Seconds(),
			recorded:  float64(accepted) / untilLastRow.Seconds(),
			responses: float64(accepted+counts["409 sold_out"]) / tally.Elapsed.Seconds(),
			p99:       tally.Percentile(99),
			peakBytes: t.process.PeakMemory(),
		}
		for i := range r.cpuMicros {
			r.cpuMicros[i] = 1000 * millis(cpuAfter[i]-cpuBefore[i]) / float64(shoppers)
		}
		fmt.Printf("%-12s %-9s %6.0f responses/s %6.0f rows/s  p99 %5.1f ms  %4d MB  µs %4.1f  checked  [%s]\n",
			label, s.name(), r.responses, r.recorded, millis(r.p99), r.peakBytes/1e6, r.cpuMicros, tally)
		return nil
	})
	return r, err
}

func (b *bench) cpuTimes(t *trial) [len(cpuUsers)]time.Duration {
	return [...]time.Duration{
		t.process.CPUTime(),
		b.stack.Redis.CPUTime(),
		b.stack.RabbitMQ.CPUTime(),
		b.stack.MySQL.CPUTime(),
		servers.CPUTimeOf(os.Getpid()),
	}
}

func timed(work func() error) (time.Duration, error) {
	began := time.Now()
	err := work()
	return time.Since(began), err
}
