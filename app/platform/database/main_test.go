package database_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/app/dev/testenv"
	"seckill/app/platform/database"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// newDB opens a new database, and runs the statements in it.
func newDB(t testing.TB, statements ...string) *database.DB {
	t.Helper()
	db, err := database.Open(testenv.MySQLDSN(t), 4)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	for _, statement := range statements {
		_, err := database.Exec(t.Context(), db, statement)
		require.NoError(t, err)
	}
	return db
}

func selectInts(t *testing.T, db *database.DB, query string, args ...any) []int64 {
	t.Helper()
	values, err := database.Select[int64](t.Context(), db, query, args...)
	require.NoError(t, err)
	return values
}
