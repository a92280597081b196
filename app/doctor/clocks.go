package doctor

import (
	"fmt"
	"time"
)

const (
	// maxSkew is the shortest payment window, which a greater skew could swallow whole.
	maxSkew       = time.Second
	clockReadings = 3
)

// A clock is ahead of this machine's by offset, give or take doubt.
type clock struct{ offset, doubt time.Duration }

// readClock keeps the reading with the shortest round trip. The server cuts its time down to a multiple of tick.
func readClock(tick time.Duration, ask func() (time.Time, error)) (best *clock) {
	for range clockReadings {
		asked := time.Now()
		told, err := ask()
		if err != nil {
			break
		}
		halfTrip := time.Since(asked) / 2
		if doubt := halfTrip + tick/2; best == nil || doubt < best.doubt {
			best = &clock{offset: told.Add(tick / 2).Sub(asked.Add(halfTrip)), doubt: doubt}
		}
	}
	return best
}

// compareClocks holds each to MySQL's, which decides the deadlines.
func compareClocks(redis, rabbitmq, mysql *clock) []Finding {
	const synchronise = "Run NTP, such as chrony, on both machines"
	c := chart{subject: "Clocks"}
	for _, other := range []struct {
		name  string
		clock *clock
		level Level
		stake string
	}{
		{"Redis", redis, Danger, "Redis stamps an order and MySQL expires it, so payment windows are wrong by this much."},
		{"RabbitMQ", rabbitmq, Warning, "RabbitMQ measures only delays, but a clock that is set right in one jump makes them early or late."},
		{"this machine", &clock{}, Warning, "where seckill runs, tokens and signed callbacks are judged by the machine's clock."},
	} {
		if other.clock == nil || mysql == nil {
			c.note(Unchecked, other.name, "its clock or MySQL's could not be read", synchronise+".")
			continue
		}
		skew, doubt := other.clock.offset-mysql.offset, other.clock.doubt+mysql.doubt
		found := fmt.Sprintf("%+.3f s from MySQL's, give or take %.3f", skew.Seconds(), doubt.Seconds())
		c.expect(skew.Abs()-doubt <= maxSkew, other.level, other.name, found, synchronise+": "+other.stake)
	}
	return c.findings
}
