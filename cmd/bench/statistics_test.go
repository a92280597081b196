package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/dev/crowd"
)

func TestMedianOfOddAndEvenCounts(t *testing.T) {
	assert.Equal(t, 7.0, median([]float64{7}))
	assert.Equal(t, 2.0, median([]float64{100, 1, 2}))
	assert.Equal(t, 2.5, median([]float64{3, 100, 1, 2}))
}

func TestMedianRatioComparesWithinEachRound(t *testing.T) {
	results := []result{{accepted: 50}, {accepted: 200}, {accepted: 150}}
	references := []result{{accepted: 100}, {accepted: 400}, {accepted: 150}}
	assert.Equal(t, 0.5, medianRatio(results, references, acceptedRate))
	assert.Equal(t, medianOf(results, acceptedRate), medianOf(references, acceptedRate), "the medians hide the gap")
}

func TestSecondSlowestLeavesOutOnlyTheSlowestCall(t *testing.T) {
	var tally crowd.Tally
	for call := range callsPerRoute {
		tally.Add(crowd.Response{Latency: time.Duration(call + 1)})
	}
	assert.Equal(t, time.Duration(callsPerRoute-1), secondSlowest(&tally))
}
