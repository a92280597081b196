package main

import (
	"fmt"
	"slices"
	"time"

	"seckill/app/dev/crowd"
)

// median returns the middle value, or the mean of the two middle ones. There must be at least one.
func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// medianOf returns the median of one figure of the results.
func medianOf(results []result, figure func(result) float64) float64 {
	var values []float64
	for _, r := range results {
		values = append(values, figure(r))
	}
	return median(values)
}

// medianRatio divides each result by the reference of the same round, and returns the median. Unlike a ratio of two
// medians, it is not affected by a change in the machine's speed between rounds.
func medianRatio(results, references []result, figure func(result) float64) float64 {
	var ratios []float64
	for round := range results {
		ratios = append(ratios, figure(results[round])/figure(references[round]))
	}
	return median(ratios)
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

func formatPercentiles(tally *crowd.Tally) string {
	return fmt.Sprintf("p50 %7.1f ms  p99 %7.1f ms  p99.9 %7.1f ms",
		millis(tally.Percentile(50)), millis(tally.Percentile(99)), millis(tally.Percentile(99.9)))
}
