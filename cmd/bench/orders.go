package main

import (
	"context"
	"fmt"
	"os"
	"text/tabwriter"
)

// orders compares seckill with the baseline, with ample and with scarce stock.
// It then measures seckill's memory, and its behaviour under overload.
func (b *bench) orders(ctx context.Context) error {
	ample, err := b.compare(ctx, "ample stock", b.Orders, b.Orders)
	if err != nil {
		return err
	}
	scarce, err := b.compare(ctx, fmt.Sprintf("%d units", b.Units), b.Crowd, b.Units)
	if err != nil {
		return err
	}
	var memory result
	if b.Million > 0 {
		if memory, err = b.measureOrders(ctx, "memory", &seckill{}, b.Million, b.Million); err != nil {
			return err
		}
	}

	b.printComparisons(ample, scarce)
	if memory.peakBytes > 0 {
		fmt.Printf("\nPeak memory of the process over %d shoppers' orders and their audit: %d MB\n",
			b.Million, memory.peakBytes/1e6)
	}
	return b.overload(ctx, medianOf(ample["seckill"], acceptedRate))
}

// A comparison has the results of each service, by its name.
type comparison map[string][]result

// compare alternates between the services, so that a change in the machine's speed affects both.
func (b *bench) compare(ctx context.Context, label string, shoppers, stock int) (comparison, error) {
	results := comparison{}
	for range b.Runs {
		for _, s := range b.services() {
			r, err := b.measureOrders(ctx, label, s, shoppers, stock)
			if err != nil {
				return nil, err
			}
			results[s.name()] = append(results[s.name()], r)
		}
	}
	return results, nil
}

func (b *bench) printComparisons(ample, scarce comparison) {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "\nMedians of %d\tbaseline\tseckill\tratio\n", b.Runs)
	row := func(name string, results comparison, figure func(result) float64) {
		ours := medianOf(results["seckill"], figure)
		if b.SkipBaseline {
			fmt.Fprintf(out, "%s\t\t%.1f\t\n", name, ours)
			return
		}
		theirs := medianOf(results["baseline"], figure)
		fmt.Fprintf(out, "%s\t%.1f\t%.1f\t%.2fx\n", name, theirs, ours, ours/theirs)
	}
	row("Orders accepted a second, ample stock", ample, acceptedRate)
	row("Orders recorded a second, first request to last row", ample, recordedRate)
	row(fmt.Sprintf("Responses a second, %d units and a crowd", b.Units), scarce, responseRate)
	row("p99 latency while accepting, ms", ample, func(r result) float64 { return millis(r.p99) })
	for i, user := range cpuUsers {
		row("µs of processor time for an order: "+user, ample, func(r result) float64 { return r.cpuMicros[i] })
	}
	for i, user := range cpuUsers {
		row("µs for a sold-out response: "+user, scarce, func(r result) float64 { return r.cpuMicros[i] })
	}
	_ = out.Flush()
}
