package main

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/crowd"
)

// tallyOf returns a ten-second run with so many responses of each status.
func tallyOf(counts map[int]int) *crowd.Tally {
	tally := &crowd.Tally{Elapsed: 10 * time.Second}
	for status, count := range counts {
		for range count {
			tally.Add(crowd.Response{Status: status, Body: []byte(`{"code":"rate_limited"}`)})
		}
	}
	return tally
}

func TestOverloadIsJudgedWithoutTheBurst(t *testing.T) {
	const limit = 10 // The burst is 20 orders.
	callbacks := tallyOf(map[int]int{200: 5})
	var out strings.Builder
	require.NoError(t, judgeOverload(&out, limit, tallyOf(map[int]int{202: 100, 429: 300}), callbacks))
	assert.Contains(t, out.String(), "offered 4.0x that, completed 80% of the limit")

	err := judgeOverload(io.Discard, limit, tallyOf(map[int]int{202: 99, 429: 300}), callbacks)
	assert.ErrorContains(t, err, "too little")
	err = judgeOverload(io.Discard, limit, tallyOf(map[int]int{202: 100, 500: 1}), callbacks)
	assert.ErrorContains(t, err, "neither accepted nor shed")
	err = judgeOverload(io.Discard, limit, tallyOf(map[int]int{202: 100}), tallyOf(map[int]int{200: 4, 429: 1}))
	assert.ErrorContains(t, err, "callbacks failed")
}
