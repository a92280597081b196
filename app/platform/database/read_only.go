package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"strings"
)

// The errors with which a server, a session or InnoDB refuses to write.
const (
	errCannotLock          = 1015
	errTableReadOnly       = 1036
	errOptionPrevents      = 1290
	errReadOnlyTransaction = 1792
	errReadOnlyMode        = 1836
	errInnoDBReadOnly      = 1874
)

func refusesWrites(err error) bool {
	if IsError(err, errCannotLock) { // This error has other causes too.
		return strings.Contains(err.Error(), "read only")
	}
	return IsError(err,
		errTableReadOnly, errOptionPrevents, errReadOnlyTransaction, errReadOnlyMode, errInnoDBReadOnly)
}

// A readOnlyError is also driver.ErrBadConn. So database/sql repeats the statement on a new connection,
// unless it was part of a transaction.
type readOnlyError struct{ cause error }

func (e readOnlyError) Error() string   { return "MySQL is read-only: " + e.cause.Error() }
func (e readOnlyError) Unwrap() []error { return []error{e.cause, driver.ErrBadConn} }

// checkWritable returns an error if the server is read-only. It changes nothing, and works on an empty database.
// Migrate calls it first, because goose would retry a refused write and lose the cause.
func (db *DB) checkWritable(ctx context.Context) error {
	var name, value string
	err := db.QueryRowContext(ctx, "SHOW VARIABLES LIKE 'innodb_read_only'").Scan(&name, &value)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if value == "ON" {
		return readOnlyError{errors.New("innodb_read_only is ON")}
	}
	// The other read-only settings exempt some users, so try a write. MySQL refuses it before it looks for the table.
	if _, err := db.ExecContext(ctx, "DELETE FROM installation WHERE FALSE"); refusesWrites(err) {
		return err
	}
	return nil
}
