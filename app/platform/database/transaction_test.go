package database_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/platform/database"
)

const createCounters = "CREATE TABLE counters (id INT PRIMARY KEY, total INT NOT NULL DEFAULT 0)"

func insertCounter(ctx context.Context, tx *sqlx.Conn, id int) error {
	_, err := database.Exec(ctx, tx, "INSERT INTO counters (id) VALUES (?)", id)
	return err
}

func TestTransactKeepsOnlyTheTryThatSucceeds(t *testing.T) {
	t.Parallel()
	db := newDB(t, createCounters)
	errRefused := errors.New("refused")
	for _, test := range []struct {
		name string
		// Each try inserts its own number. The first tries then insert it again, which is a duplicate key.
		duplicates int
		result     error
		wantTries  int
		wantRows   []int64
	}{
		{name: "success commits", wantTries: 1, wantRows: []int64{1}},
		{name: "an error rolls back and is not retried", result: errRefused, wantTries: 1},
		{name: "a duplicate key is retried", duplicates: 2, wantTries: 3, wantRows: []int64{3}},
		{name: "the fifth duplicate key is returned", duplicates: 9, wantTries: 5},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := database.Exec(t.Context(), db, "DELETE FROM counters")
			require.NoError(t, err)
			tries := 0
			err = db.Transact(t.Context(), func(tx *sqlx.Conn) error {
				tries++
				require.NoError(t, insertCounter(t.Context(), tx, tries))
				if tries <= test.duplicates {
					return insertCounter(t.Context(), tx, tries)
				}
				return test.result
			})
			if test.duplicates >= test.wantTries {
				assert.True(t, database.IsError(err, database.DuplicateKey), "got %v", err)
			} else {
				assert.Equal(t, test.result, err)
			}
			assert.Equal(t, test.wantTries, tries)
			assert.Equal(t, test.wantRows, selectInts(t, db, "SELECT id FROM counters"))
		})
	}
}

func TestTransactRetriesTheLoserOfADeadlock(t *testing.T) {
	t.Parallel()
	db := newDB(t, createCounters, "INSERT INTO counters (id) VALUES (1), (2)")
	increment := func(tx *sqlx.Conn, id int) error {
		_, err := database.Exec(t.Context(), tx, "UPDATE counters SET total = total + 1 WHERE id = ?", id)
		return err
	}
	var tries atomic.Int64
	var writers, firstLocks sync.WaitGroup
	firstLocks.Add(2)
	for _, ids := range [][2]int{{1, 2}, {2, 1}} {
		waitForOther := sync.OnceFunc(func() {
			firstLocks.Done()
			firstLocks.Wait()
		})
		writers.Go(func() {
			assert.NoError(t, db.Transact(t.Context(), func(tx *sqlx.Conn) error {
				tries.Add(1)
				err := increment(tx, ids[0])
				waitForOther()
				if err != nil {
					return err
				}
				return increment(tx, ids[1])
			}))
		})
	}
	writers.Wait()
	assert.GreaterOrEqual(t, tries.Load(), int64(3))
	assert.Equal(t, []int64{2, 2}, selectInts(t, db, "SELECT total FROM counters"))
}

func TestAnAbandonedTransactionDoesNotReturnToThePool(t *testing.T) {
	t.Parallel()
	db := newDB(t, createCounters)
	db.SetMaxOpenConns(1) // An open transaction would then show its own row to the next query.

	t.Run("after its context is cancelled", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		err := db.Transact(ctx, func(tx *sqlx.Conn) error {
			defer cancel()
			return insertCounter(ctx, tx, 1)
		})
		require.ErrorIs(t, err, context.Canceled)
		assert.Empty(t, selectInts(t, db, "SELECT id FROM counters"))
	})
	t.Run("after a panic", func(t *testing.T) {
		assert.PanicsWithValue(t, "bug", func() {
			_ = db.Transact(t.Context(), func(tx *sqlx.Conn) error {
				require.NoError(t, insertCounter(t.Context(), tx, 2))
				panic("bug")
			})
		})
		assert.Empty(t, selectInts(t, db, "SELECT id FROM counters"))
	})
}

func TestAWriteThatIsRefusedAsReadOnlyMovesToANewConnection(t *testing.T) {
	t.Parallel()
	db := newDB(t, createCounters)
	db.SetMaxOpenConns(1)
	for _, statement := range []string{"SET SESSION TRANSACTION READ ONLY", "INSERT INTO counters (id) VALUES (7)"} {
		_, err := database.Exec(t.Context(), db, statement)
		require.NoError(t, err)
	}
	assert.Equal(t, []int64{7}, selectInts(t, db, "SELECT id FROM counters"))
}
