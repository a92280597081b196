package audience

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStreakRunsAcrossMonthsYearsAndChangesOfClock(t *testing.T) {
	zone, err := time.LoadLocation("America/Santiago") // Its clocks skip midnight.
	require.NoError(t, err)
	a := &Audience{zone: zone}
	months := calendar{}
	first := time.Date(2027, time.August, 30, 23, 30, 0, 0, zone)
	for day := range 200 {
		today := a.dateOf(first.AddDate(0, 0, day))
		require.Equal(t, day, months.statusOn(today).Streak, "before checking in on %s", today)
		month, bit := monthAndBit(today)
		months[month] |= bit
		require.Equal(t, day+1, months.statusOn(today).Streak, today)
	}

	last := a.dateOf(first.AddDate(0, 0, 199))
	assert.Equal(t, "2028-03-16", last.Format(time.DateOnly))
	lapsed := months.statusOn(last.AddDate(0, 0, 2))
	assert.Zero(t, lapsed.Streak)
	assert.False(t, lapsed.CheckedIn)
	assert.Len(t, lapsed.Days, 16)
}

func TestCheckInsAreStoredOnceForEachDayOfTheShop(t *testing.T) {
	f := newFixture(t)
	lateInTheShop := time.Date(2027, time.March, 1, 15, 59, 0, 0, time.UTC)
	nextDay := lateInTheShop.Add(time.Minute)
	for _, now := range []time.Time{lateInTheShop.AddDate(0, 0, -1), lateInTheShop, lateInTheShop} {
		_, err := f.CheckIn(t.Context(), ann, now)
		require.NoError(t, err)
	}
	today := time.Date(2027, time.March, 2, 0, 0, 0, 0, time.UTC)

	status, err := f.CheckIns(t.Context(), ann, nextDay)
	require.NoError(t, err)
	assert.Equal(t, CheckIns{Today: today, Streak: 2, Days: []int{1}}, status)
	status, err = f.CheckIn(t.Context(), ann, nextDay)
	require.NoError(t, err)
	assert.Equal(t, CheckIns{Today: today, CheckedIn: true, Streak: 3, Days: []int{1, 2}}, status)
	status, err = f.CheckIns(t.Context(), bob, nextDay)
	require.NoError(t, err)
	assert.Equal(t, CheckIns{Today: today, Days: []int{}}, status)
}
