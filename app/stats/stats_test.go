package stats_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testenv"
	"seckill/app/platform/clock"
	"seckill/app/platform/database"
	"seckill/app/sale"
	"seckill/app/stats"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const saleID, missingSaleID sale.ID = 1, 2

var noon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

// A fixedClock always shows one time. Its timeouts are long, so that a busy machine cannot cut a write short.
type fixedClock struct {
	clock.Clock
	now time.Time
}

func (c fixedClock) Now() time.Time { return c.now }

func (fixedClock) WithTimeout(ctx context.Context, _ time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, time.Minute)
}

func newDatabaseWithSale(t *testing.T) *database.DB {
	t.Parallel()
	db := testenv.Database(t)
	// IGNORE gives the other columns their zero values.
	_, err := db.ExecContext(t.Context(), "INSERT IGNORE INTO sales (id) VALUES (?)", saleID)
	require.NoError(t, err)
	return db
}

func counterAt(db *database.DB, now time.Time) *stats.Counter {
	env := testenv.Env()
	env.Clock = fixedClock{Clock: clock.System, now: now}
	return stats.New(env, db)
}

// countAndStop acts as one process that counts some things within a second, and then shuts down.
func countAndStop(db *database.DB, now time.Time, kinds ...string) {
	counter := counterAt(db, now)
	stop := counter.Start()
	defer stop()
	for _, kind := range kinds {
		counter.Count(saleID, kind)
	}
}

func read(t *testing.T, db *database.DB, id sale.ID, now time.Time) stats.Summary {
	t.Helper()
	summary, err := counterAt(db, now).Read(t.Context(), id, now)
	require.NoError(t, err)
	require.Len(t, summary.Samples, 300)
	return summary
}

func TestTheCountsOfAllProcessesAreSummedBySecond(t *testing.T) {
	db := newDatabaseWithSale(t)
	later := noon.Add(time.Second)
	countAndStop(db, noon, stats.Accepted, stats.Accepted, "sold_out")
	countAndStop(db, noon, stats.Accepted, stats.Offered, stats.Paid)
	countAndStop(db, later, "sold_out", stats.Joined)

	summary := read(t, db, saleID, later.Add(2*time.Second))
	assert.Equal(t, map[string]int64{"accepted": 3, "sold_out": 2, "joined": 1}, summary.Outcomes)
	assert.Equal(t, []stats.Sample{
		{At: noon.Add(-time.Second)},
		{At: noon, Attempts: 4, Orders: 4, Payments: 1},
		{At: later, Attempts: 2},
	}, summary.Samples[297:])
}

func TestARunningCounterWritesWithoutBeingStopped(t *testing.T) {
	db := newDatabaseWithSale(t)
	counter := counterAt(db, noon.Add(990*time.Millisecond))
	stop := counter.Start()
	defer stop()
	counter.Count(saleID, stats.Accepted)
	assert.Eventually(t, func() bool {
		summary, err := counter.Read(t.Context(), saleID, noon)
		return err == nil && summary.Outcomes[stats.Accepted] == 1
	}, 30*time.Second, 10*time.Millisecond)
}

func TestTheChartOfAQuietSaleStaysOnItsLastActivity(t *testing.T) {
	db := newDatabaseWithSale(t)
	countAndStop(db, noon, stats.Accepted)
	active := stats.Sample{At: noon, Attempts: 1, Orders: 1}
	assert.Equal(t, active, read(t, db, saleID, noon.Add(301*time.Second)).Samples[0])
	assert.Equal(t, active, read(t, db, saleID, noon.Add(302*time.Second)).Samples[289])
	assert.Equal(t, active, read(t, db, saleID, noon.Add(time.Hour)).Samples[289])
}

func TestSalesThatDoNotExistAreNotStoredAndTakeBoundedMemory(t *testing.T) {
	db := newDatabaseWithSale(t)
	counter := counterAt(db, noon)
	counter.Count(saleID, stats.Accepted)
	for i := range sale.ID(50_000) {
		counter.Count(missingSaleID+i, "not_found")
	}
	counter.Count(saleID, stats.Accepted)
	counter.Count(saleID, "dropped")
	stop := counter.Start()
	stop()

	assert.Empty(t, read(t, db, missingSaleID, noon).Outcomes)
	assert.Equal(t, map[string]int64{"accepted": 2}, read(t, db, saleID, noon).Outcomes)
}

func TestPruningDeletesOldSecondsAndKeepsTheTotals(t *testing.T) {
	db := newDatabaseWithSale(t)
	countAndStop(db, noon.Add(-24*time.Hour-time.Second), stats.Accepted)
	countAndStop(db, noon.Add(-24*time.Hour), stats.Accepted)

	deleted, err := counterAt(db, noon).Prune(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 1, deleted)
	assert.Equal(t, map[string]int64{"accepted": 2}, read(t, db, saleID, noon).Outcomes)
}
