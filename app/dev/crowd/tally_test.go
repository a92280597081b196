package crowd

import (
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestMergedTalliesCountByStatusAndCode(t *testing.T) {
	soldOut := Response{Status: http.StatusConflict, Body: []byte(`{"code":"sold_out"}`)}
	var first, second Tally
	first.Add(soldOut)
	first.Add(soldOut)
	first.Add(Response{Status: http.StatusAccepted, Body: []byte(`{"metadata":{"code":"not a problem"}}`)})
	second.Add(soldOut)
	second.Add(Response{Status: http.StatusConflict, Body: []byte(`{"code":"paused"}`)})
	second.Add(Response{Err: io.EOF})

	first.Merge(&second)
	assert.Equal(t, 6, first.Total())
	assert.Equal(t, "202: 1, 409 paused: 1, 409 sold_out: 3, no answer: 1", first.String())
}

func TestPercentilesComeFromTheSortedLatencies(t *testing.T) {
	var tally Tally
	assert.Zero(t, tally.Percentile(50))
	for latency := time.Duration(101); latency > 0; latency-- {
		tally.Add(Response{Latency: latency})
	}
	for percentile, want := range map[float64]time.Duration{0: 1, 50: 51, 99: 100, 100: 101} {
		assert.Equal(t, want, tally.Percentile(percentile))
	}
}
