package database_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	createNotes = "CREATE TABLE IF NOT EXISTS notes (id INT NOT NULL)"
	insertNote  = "INSERT INTO notes (id) VALUES (1)"
	addColumn   = "-- A comment comes first.\nALTER TABLE notes ADD COLUMN size INT NOT NULL DEFAULT 5"
)

// migrations numbers the statements from 1.
func migrations(statements ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i, statement := range statements {
		files[fmt.Sprintf("%04d_step.sql", i+1)] = &fstest.MapFile{Data: []byte(statement)}
	}
	return files
}

func TestMigrateAppliesOnlyWhatIsMissing(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	for _, step := range []struct {
		files fstest.MapFS
		want  int
	}{
		{migrations(createNotes, insertNote), 2},
		{migrations(createNotes, insertNote), 0},
		{migrations(createNotes, insertNote, addColumn), 1},
	} {
		applied, err := db.Migrate(t.Context(), step.files)
		require.NoError(t, err)
		assert.Equal(t, step.want, applied)
	}
	assert.Equal(t, []int64{5}, selectInts(t, db, "SELECT size FROM notes"))
}

func TestMigrateAcceptsAnAlterTableThatHasAlreadyRun(t *testing.T) {
	t.Parallel()
	db := newDB(t, createNotes, addColumn)
	applied, err := db.Migrate(t.Context(), migrations(createNotes, addColumn))
	require.NoError(t, err)
	assert.Equal(t, 2, applied)
}

func TestMigrateStopsAtAFailureAndResumesThere(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	// This fails with the same error number as a repeated ALTER TABLE.
	const broken = "CREATE TABLE broken (id INT, id INT)"
	_, err := db.Migrate(t.Context(), migrations(createNotes, broken, insertNote))
	require.ErrorContains(t, err, "0002_step.sql")
	assert.Empty(t, selectInts(t, db, "SELECT id FROM notes"))

	applied, err := db.Migrate(t.Context(), migrations(createNotes, addColumn, insertNote))
	require.NoError(t, err)
	assert.Equal(t, 2, applied)
}

func TestProcessesThatMigrateTogetherApplyEachFileOnce(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	var total atomic.Int64
	var processes sync.WaitGroup
	for range 3 {
		processes.Go(func() {
			applied, err := db.Migrate(t.Context(), migrations(createNotes, insertNote))
			assert.NoError(t, err)
			total.Add(int64(applied))
		})
	}
	processes.Wait()
	assert.EqualValues(t, 2, total.Load())
	assert.Equal(t, []int64{1}, selectInts(t, db, "SELECT id FROM notes"))
}
