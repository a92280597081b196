package api

import (
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/e2e/harness"
	"seckill/app/platform/database"
	schema "seckill/sql"
)

// migrationFiles numbers statements from 1, and gives them the comments that a real file has.
func migrationFiles(statements ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i, statement := range statements {
		text := "-- +goose NO TRANSACTION\n-- +goose Up\n-- What's this for? A test.\n" + statement + ";\n"
		files[fmt.Sprintf("%04d_test.sql", i+1)] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

func migrateFrom(s *harness.Shop, files fs.FS) (applied int, err error) {
	l, err := database.Open(s.Tenant.MySQLDSN, 4)
	require.NoError(s.T, err)
	defer l.Close()
	return l.Migrate(s.T.Context(), files)
}

// tableDefinitions leaves out goose's own tables.
func tableDefinitions(s *harness.Shop) map[string]string {
	var tables []string
	require.NoError(s.T, sqlx.NewDb(s.DB, "mysql").Select(&tables,
		"SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() "+
			"AND table_name NOT LIKE 'goose%'"))
	definitions := map[string]string{}
	for _, table := range tables {
		var definition string
		require.NoError(s.T, s.DB.QueryRow("SHOW CREATE TABLE `"+table+"`").Scan(&table, &definition))
		definitions[table] = definition
	}
	return definitions
}

// requireEachResumes runs each statement without recording it, as a process that crashed would, and then migrates.
// The direct run ignores no error, so it also finds a migration that reuses a name by mistake.
func requireEachResumes(s *harness.Shop, files fs.FS) {
	names, err := fs.Glob(files, "*.sql")
	require.NoError(s.T, err)
	soFar := fstest.MapFS{}
	for _, name := range names {
		statement, err := fs.ReadFile(files, name)
		require.NoError(s.T, err)
		_, err = s.DB.Exec(string(statement))
		require.NoError(s.T, err, name)
		want := tableDefinitions(s)

		soFar[name] = &fstest.MapFile{Data: statement}
		applied, err := migrateFrom(s, soFar)
		require.NoError(s.T, err)
		require.Equal(s.T, 1, applied, name)
		require.Equal(s.T, want, tableDefinitions(s), name)
	}
}

func TestEveryMigrationResumesAfterACrash(t *testing.T) {
	t.Parallel()
	requireEachResumes(harness.NewShop(t), schema.Migrations)
}

func TestEachKindOfMigrationResumesAfterACrash(t *testing.T) {
	t.Parallel()
	statements := []string{
		"CREATE TABLE IF NOT EXISTS things (id INT PRIMARY KEY, a INT, UNIQUE KEY one (a))",
		"INSERT IGNORE INTO things (id, a) VALUES (1, 7)",
		"ALTER TABLE things ADD COLUMN b INT NOT NULL DEFAULT 0",
		"ALTER TABLE things ADD KEY by_b (b)",
		"ALTER TABLE things\n    -- Several at once.\n    ADD COLUMN c INT,\n    ADD COLUMN d INT,\n    ADD " +
			"KEY by_c (c)",
		"ALTER TABLE things DROP KEY one, ADD UNIQUE KEY two (a, b)",
		"ALTER TABLE things DROP KEY two, ADD UNIQUE KEY two (a, b, c)",
		"ALTER TABLE things MODIFY b BIGINT NOT NULL DEFAULT 0",
		"UPDATE things SET b = a WHERE b = 0",
	}
	crashed, uninterrupted := harness.NewShop(t), harness.NewShop(t)
	requireEachResumes(crashed, migrationFiles(statements...))

	applied, err := migrateFrom(uninterrupted, migrationFiles(statements...))
	require.NoError(t, err)
	assert.Equal(t, len(statements), applied)
	assert.Equal(t, tableDefinitions(uninterrupted), tableDefinitions(crashed))
	assert.Equal(t, 7, uninterrupted.Count("SELECT b FROM things"))

	applied, err = migrateFrom(uninterrupted, migrationFiles(statements[:3]...))
	require.NoError(t, err, "a process of the release before may restart during a rolling upgrade")
	assert.Zero(t, applied)
}

func TestFailedMigrationIsNotRecorded(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	const create = "CREATE TABLE IF NOT EXISTS things (id INT PRIMARY KEY, a INT)"
	const fill = "INSERT INTO things (id, a) VALUES (1, 7), (2, 7)"
	for statement, cause := range map[string]string{
		"ALTER TABLE things ADD UNIQUE KEY one (a)":        "Duplicate entry",
		"ALTER TABLE things MODIFY missing INT":            "Unknown column",
		"CREATE TABLE IF NOT EXISTS others (a INT, a INT)": "Duplicate column",
	} {
		_, err := migrateFrom(s, migrationFiles(create, fill, statement))
		require.ErrorContains(t, err, cause)
		require.ErrorContains(t, err, "0003_test.sql")
		assert.Equal(t, 2, s.Count("SELECT MAX(version_id) FROM goose_db_version"))
	}
}
