package clock_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/platform/clock"
)

func TestSleepLastsUntilItsDurationOrItsContextEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := clock.System.Now()
		ctx, cancel := clock.System.WithTimeout(t.Context(), time.Minute)
		defer cancel()

		assert.NoError(t, clock.System.Sleep(ctx, time.Second))
		assert.Equal(t, time.Second, clock.System.Since(began))
		assert.ErrorIs(t, clock.System.Sleep(ctx, time.Hour), context.DeadlineExceeded)
		assert.Equal(t, time.Minute, clock.System.Since(began))
		assert.ErrorIs(t, clock.System.Sleep(ctx, 0), context.DeadlineExceeded)
	})
}

func TestOttersClockFollowsTheGivenClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		forOtter := clock.ForOtter(clock.System)
		time.Sleep(time.Minute)
		assert.Equal(t, time.Now().UnixNano(), forOtter.NowNano())
	})
}
