package crowd

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// A Tally counts responses and keeps their latencies. It is for one goroutine; Merge joins several.
type Tally struct {
	// Elapsed is how long the crowd took.
	Elapsed time.Duration

	// counts is a slice because there are few kinds of response, and searching it allocates nothing.
	counts    []responseCount
	latencies []time.Duration
}

type responseCount struct {
	status int
	code   string
	count  int
}

// Add counts a response.
func (t *Tally) Add(r Response) {
	t.latencies = append(t.latencies, r.Latency)
	code := r.Code()
	for i := range t.counts {
		if k := &t.counts[i]; k.status == r.Status && k.code == string(code) {
			k.count++
			return
		}
	}
	t.counts = append(t.counts, responseCount{status: r.Status, code: string(code), count: 1})
}

// Merge adds another tally's responses.
func (t *Tally) Merge(other *Tally) {
	t.counts = append(t.counts, other.counts...)
	t.latencies = append(t.latencies, other.latencies...)
}

// Total is the number of requests.
func (t *Tally) Total() int { return len(t.latencies) }

// Counts has keys such as "202", "409 sold_out" and "no answer".
func (t *Tally) Counts() map[string]int {
	counts := map[string]int{}
	for _, k := range t.counts {
		name := strings.TrimSpace(fmt.Sprintf("%d %s", k.status, k.code))
		if k.status == 0 {
			name = "no answer"
		}
		counts[name] += k.count
	}
	return counts
}

// String lists every kind of response with its count.
func (t *Tally) String() string {
	counts := t.Counts()
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s: %d", name, counts[name]))
	}
	return strings.Join(parts, ", ")
}

// Percentile returns the latency that p percent of the requests did not exceed.
func (t *Tally) Percentile(p float64) time.Duration {
	if len(t.latencies) == 0 {
		return 0
	}
	slices.Sort(t.latencies)
	index := int(p / 100 * float64(len(t.latencies)))
	return t.latencies[min(index, len(t.latencies)-1)]
}
