package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
)

// A job is a call to another system that must be made for a row, and retried until it succeeds.
// The rows' own table is the queue.
type job struct {
	table     string
	keyColumn string
	// dueColumn has the time of the next try, or NULL if there is nothing to do.
	dueColumn string
	// triesColumn counts the tries that have failed.
	triesColumn string
	// filter is a further condition that a row must meet to be claimed.
	filter string
	// maxWait is the longest wait between two tries.
	maxWait time.Duration
}

var (
	publishJob = job{
		table: "order_events", keyColumn: "id", dueColumn: "announce_at", triesColumn: "announce_tries",
		filter: "TRUE", maxWait: 6 * time.Hour,
	}
	deliverJob = job{
		table: "order_events", keyColumn: "id", dueColumn: "deliver_at", triesColumn: "deliver_tries",
		filter: "delivery = 'pending'", maxWait: 6 * time.Hour,
	}
	refundJob = job{
		table: "payments", keyColumn: "number", dueColumn: "refund_at", triesColumn: "refund_tries",
		filter: "TRUE", maxWait: 10 * time.Minute,
	}
	// refundPollJob waits longer than refundJob, because thousands of refunds can be pending for weeks.
	refundPollJob = job{
		table: "payments", keyColumn: "number", dueColumn: "refund_at", triesColumn: "refund_tries",
		filter: "TRUE", maxWait: time.Hour,
	}
	closeSessionJob = job{
		table: "sessions", keyColumn: "number", dueColumn: "close_at", triesColumn: "close_tries",
		filter: "TRUE", maxWait: 10 * time.Minute,
	}
)

// A Claim says how many jobs a worker takes, and for how long. After the lease, another worker may take them.
type Claim struct {
	Limit int
	Lease time.Duration
	// By says what the worker is able to do.
	By WorkerSettings
}

// claim returns the keys of rows that are due, and moves their next try to the end of the lease.
func (l *Ledger) claim(ctx context.Context, j job, c Claim) ([]int64, error) {
	isDue := j.filter + " AND " + j.dueColumn + " <= UTC_TIMESTAMP(3)"
	// The first read takes no locks. So an idle pass costs one query, and no index entry is locked before its row.
	candidates, err := database.Select[int64](ctx, l.db,
		fmt.Sprintf("SELECT %s FROM %s WHERE %s ORDER BY %s LIMIT ?", j.keyColumn, j.table, isDue, j.dueColumn),
		c.Limit)
	if len(candidates) == 0 {
		return nil, err
	}

	list, args := database.In(nil, candidates)
	lockRows := fmt.Sprintf("SELECT %s FROM %s FORCE INDEX (PRIMARY) WHERE %s IN %s AND %s FOR UPDATE SKIP LOCKED",
		j.keyColumn, j.table, j.keyColumn, list, isDue)
	var keys []int64
	err = l.db.Transact(ctx, func(tx *sqlx.Conn) (err error) {
		if keys, err = database.Select[int64](ctx, tx, lockRows, args...); err != nil {
			return err
		}
		return j.update(ctx, tx, keys, j.dueColumn+" = "+nowPlusMicros, c.Lease.Microseconds())
	})
	if err != nil {
		return nil, err
	}
	return keys, nil
}

// update changes those of the rows whose job is not finished.
func (j job) update(ctx context.Context, db sqlx.ExecerContext, keys []int64, assignments string, args ...any) error {
	return j.updateIf(ctx, db, keys, j.dueColumn+" IS NOT NULL", assignments, args...)
}

// updateIf changes those of the rows that meet a condition. The assignments' arguments come before the condition's.
func (j job) updateIf(
	ctx context.Context, db sqlx.ExecerContext, keys []int64, condition, assignments string, args ...any,
) error {
	if len(keys) == 0 {
		return nil
	}
	list, args := database.In(args, keys)
	statement := fmt.Sprintf("UPDATE %s FORCE INDEX (PRIMARY) SET %s WHERE %s AND %s IN %s",
		j.table, assignments, condition, j.keyColumn, list)
	_, err := database.Exec(ctx, db, statement, args...)
	return err
}

const (
	// maxJitter keeps the long waits from adding up to much more or less than the documented span of retries.
	maxJitter = 10 * time.Minute
	// maxDoublings keeps the backoff from overflowing.
	maxDoublings = 20
)

// retrySQL returns the assignments that count one failed try and schedule the next.
func (j job) retrySQL() string { return j.retryAfterSQL(0, 1) }

// retryAfterSQL returns the assignments that count some failed tries and schedule the next, no sooner than minWait.
// The wait starts at a second and doubles with each try, up to maxWait. Jitter then moves it by up to a fifth, so
// that calls which failed together are not retried together. Jitter only ever lengthens minWait.
func (j job) retryAfterSQL(minWait time.Duration, tries int) string {
	jitterOf := func(seconds string) string {
		return fmt.Sprintf("LEAST(%s / 5, %d)", seconds, maxJitter/time.Second)
	}
	backoff := fmt.Sprintf("LEAST(1 << LEAST(%s, %d), %d)", j.triesColumn, maxDoublings, j.maxWait/time.Second)
	minimum := fmt.Sprintf("%.3f", minWait.Seconds())
	seconds := fmt.Sprintf("GREATEST(%s + %s * (2 * RAND() - 1), %s + %s * RAND())",
		backoff, jitterOf(backoff), minimum, jitterOf(minimum))
	return fmt.Sprintf("%s = UTC_TIMESTAMP(3) + INTERVAL FLOOR(%s * 1000000) MICROSECOND, %s = %s + %d",
		j.dueColumn, seconds, j.triesColumn, j.triesColumn, tries)
}

// triesWithin counts the scheduled tries that fit in a wait, after some have failed. It returns at least one.
func (j job) triesWithin(wait time.Duration, failed int) int {
	for count := 0; ; count++ {
		backoff := time.Second << min(failed+count, maxDoublings)
		wait -= min(backoff, j.maxWait)
		if wait < 0 {
			return max(1, count)
		}
	}
}

// maxProblemRunes is the width of the columns that say why a try failed.
const maxProblemRunes = 500

// problemText fits an error into such a column. The conversion to runes also replaces invalid UTF-8.
func problemText(problem error) string {
	if problem == nil {
		return ""
	}
	text := []rune(problem.Error())
	return string(text[:min(len(text), maxProblemRunes)])
}
