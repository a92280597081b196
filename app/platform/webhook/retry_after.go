package webhook

import (
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"
)

// RetryAfter returns how long a response asks the client to wait, in whole seconds. It is zero if the header is
// missing, malformed or in the past.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	text := header.Get("Retry-After")
	// For a number that is out of range, ParseUint returns the largest that fits.
	if seconds, err := strconv.ParseUint(text, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	// The server's clock may differ from ours, so its Date header is used if it has one.
	if sentAt, err := http.ParseTime(header.Get("Date")); err == nil {
		now = sentAt
	}
	seconds := math.Ceil(until.Sub(now).Seconds())
	return time.Duration(min(max(seconds, 0), math.MaxInt32)) * time.Second
}
