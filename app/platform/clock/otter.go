package clock

import (
	"time"

	"github.com/maypok86/otter/v2"
)

// ForOtter makes the entries of an otter cache expire by the given clock.
func ForOtter(c Clock) otter.Clock { return otterClock{clock: c, start: c.Now()} }

type otterClock struct {
	clock Clock
	start time.Time
}

// NowNano counts from the start, so that setting the machine's clock does not change an entry's age.
func (o otterClock) NowNano() int64 { return o.start.UnixNano() + o.clock.Since(o.start).Nanoseconds() }

// Tick uses real time, because it only decides when the memory of expired entries is freed.
func (otterClock) Tick(interval time.Duration) <-chan time.Time { return time.Tick(interval) }
