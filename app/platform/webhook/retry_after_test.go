package webhook

import (
	"math"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestRetryAfterReadsSecondsAndDatesAndIgnoresTheRest(t *testing.T) {
	now := time.Date(2027, 3, 1, 10, 0, 0, 5e8, time.UTC)
	const longest = math.MaxInt32 * time.Second
	for text, want := range map[string]time.Duration{
		"":                               0,
		"0":                              0,
		"-5":                             0,
		"1.5":                            0,
		"soon":                           0,
		"120":                            2 * time.Minute,
		"99999999999999999999999":        longest,
		"Mon, 01 Mar 2027 10:01:00 GMT":  time.Minute,
		"Monday, 01-Mar-27 10:01:00 GMT": time.Minute,
		"Mon, 01 Mar 2027 09:00:00 GMT":  0,
		"Fri, 31 Dec 9999 23:59:59 GMT":  longest,
	} {
		assert.Equal(t, want, RetryAfter(http.Header{"Retry-After": {text}}, now), text)
	}
	slowClock := http.Header{
		"Retry-After": {"Mon, 01 Mar 2027 09:00:30 GMT"},
		"Date":        {"Mon, 01 Mar 2027 09:00:00 GMT"},
	}
	assert.Equal(t, 30*time.Second, RetryAfter(slowClock, now))
}
