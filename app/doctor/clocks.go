package doctor

import (
	"fmt"
	"time"
)

const (
	// maxSkew is the shortest payment window. With a greater skew, an order could expire as soon as it is placed.
	maxSkew       = time.Second
	clockReadings = 3
)

// A clockReading says that a server's clock is ahead of this machine's by offset, give or take margin.
type clockReading struct{ offset, margin time.Duration }

// readClock returns the reading with the shortest round trip, or nil if there is none.
// The server rounds its time down to a multiple of resolution.
func readClock(resolution time.Duration, serverTime func() (time.Time, error)) *clockReading {
	var best *clockReading
	for range clockReadings {
		sentAt := time.Now()
		reported, err := serverTime()
		if err != nil {
			break
		}
		halfTrip := time.Since(sentAt) / 2
		// Assume that the server read its clock halfway through the round trip, and halfway through a tick.
		remote := reported.Add(resolution / 2)
		local := sentAt.Add(halfTrip)
		reading := &clockReading{offset: remote.Sub(local), margin: halfTrip + resolution/2}
		if best == nil || reading.margin < best.margin {
			best = reading
		}
	}
	return best
}

// compareClocks compares each clock with MySQL's, which decides the deadlines.
func compareClocks(redis, rabbitmq, mysql *clockReading) []Finding {
	const synchronise = "Run NTP, such as chrony, on both machines"
	clocks := []struct {
		name    string
		reading *clockReading
		level   Level
		reason  string
	}{
		{
			"Redis", redis, Danger,
			"Redis stamps an order and MySQL expires it, so payment windows are wrong by this much.",
		},
		{
			"RabbitMQ", rabbitmq, Warning,
			"RabbitMQ measures only delays, but a clock that is set right in one jump makes them early or late.",
		},
		{
			"this machine", &clockReading{}, Warning,
			"where seckill runs, tokens and signed callbacks are judged by the machine's clock.",
		},
	}

	c := checklist{subject: "Clocks"}
	for _, other := range clocks {
		if other.reading == nil || mysql == nil {
			c.add(Unchecked, other.name, "its clock or MySQL's could not be read", synchronise+".")
			continue
		}
		skew := other.reading.offset - mysql.offset
		margin := other.reading.margin + mysql.margin
		found := fmt.Sprintf("%+.3f s from MySQL's, give or take %.3f", skew.Seconds(), margin.Seconds())
		c.expect(skew.Abs()-margin <= maxSkew, other.level, other.name, found, synchronise+": "+other.reason)
	}
	return c.findings
}
