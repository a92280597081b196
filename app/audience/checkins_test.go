package audience

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStreakRunsAcrossMonthsYearsAndChangesOfClock(t *testing.T) {
	zone, err := time.LoadLocation("America/Santiago") // its clocks skip midnight
	require.NoError(t, err)
	a, months := &Audience{zone: zone}, calendar{}
	first := time.Date(2027, time.August, 30, 23, 30, 0, 0, zone)
	for day := range 200 {
		today := a.dateOf(first.AddDate(0, 0, day))
		require.Equal(t, day, months.on(today).Streak, "before checking in on %s", today)
		month, bit := monthAndBit(today)
		months[month] |= bit
		require.Equal(t, day+1, months.on(today).Streak, today)
	}

	last := a.dateOf(first.AddDate(0, 0, 199))
	assert.Equal(t, "2028-03-16", last.Format(time.DateOnly))
	lapsed := months.on(last.AddDate(0, 0, 2))
	assert.Zero(t, lapsed.Streak)
	assert.False(t, lapsed.CheckedIn)
	assert.Len(t, lapsed.Days, 16)
}
