package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jmoiron/sqlx"
)

const (
	firstRetry   = time.Second
	longestRetry = 6 * time.Hour
	// longestProviderRetry is shorter, since a shopper is waiting for money.
	longestProviderRetry = 10 * time.Minute
	// maxProblemRunes is the width of the columns that say why a try failed.
	maxProblemRunes = 500
)

// An errand is a call to the outside that a row owes. The row has the columns <verb>_at, the time of
// the next try, and <verb>_tries.
type errand struct{ table, key, verb, only string }

var (
	announcing = errand{"order_events", "id", "announce", "TRUE"}
	delivering = errand{"order_events", "id", "deliver", "delivery = 'pending'"}
	refunding  = errand{"payments", "number", "refund", "TRUE"}
	closing    = errand{"sessions", "number", "close", "TRUE"}
)

// A Claim is how much work to take, and for how long. Work that is not done by then is another's to take.
type Claim struct {
	Limit int
	Lease time.Duration
}

// claim returns the keys of rows that are due, after counting a try and putting the next off for the lease.
func (l *Ledger) claim(ctx context.Context, e errand, c Claim) (keys []int64, err error) {
	due := fmt.Sprintf("%s AND %s_at <= UTC_TIMESTAMP(3)", e.only, e.verb)
	// Without locks first: that is all that an idle pass costs, and no index is locked before its row.
	seen, err := selectAll(ctx, l.db, itself[int64], fmt.Sprintf("SELECT %s FROM %s WHERE %s ORDER BY %s_at LIMIT ?", e.key, e.table, due, e.verb), c.Limit)
	if len(seen) == 0 {
		return nil, err
	}
	err = l.transact(ctx, func(tx *sqlx.Conn) error {
		list, args := in(nil, seen)
		keys, err = selectAll(ctx, tx, itself[int64],
			fmt.Sprintf("SELECT %[1]s FROM %s FORCE INDEX (PRIMARY) WHERE %[1]s IN %[3]s AND %s FOR UPDATE SKIP LOCKED", e.key, e.table, list, due), args...)
		if len(keys) == 0 {
			return err
		}
		return e.update(ctx, tx, keys, fmt.Sprintf("%[1]s_tries = %[1]s_tries + 1, %[1]s_at = "+later, e.verb), c.Lease.Microseconds())
	})
	if err != nil {
		return nil, err
	}
	return keys, nil
}

// later is a time so many microseconds from now.
const later = "UTC_TIMESTAMP(3) + INTERVAL ? MICROSECOND"

func (e errand) update(ctx context.Context, to sqlx.ExecerContext, keys []int64, assignments string, args ...any) error {
	if len(keys) == 0 {
		return nil
	}
	list, args := in(args, keys)
	_, err := exec(ctx, to, fmt.Sprintf("UPDATE %s FORCE INDEX (PRIMARY) SET %s WHERE %s IN %s", e.table, assignments, e.key, list), args...)
	return err
}

// retryDelay doubles with each try.
func retryDelay(tries int) time.Duration {
	return min(firstRetry<<min(max(0, tries-1), 20), longestRetry)
}

func providerDelay(tries int) time.Duration { return min(retryDelay(tries), longestProviderRetry) }

// describe fits an error into a column. The conversion to runes also replaces broken text.
func describe(problem error) string {
	if problem == nil {
		return ""
	}
	text := []rune(problem.Error())
	return string(text[:min(len(text), maxProblemRunes)])
}
