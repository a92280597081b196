package database

import (
	"errors"
	"slices"

	"github.com/go-sql-driver/mysql"
)

// The numbers of the MySQL errors that callers act on.
const (
	DuplicateKey     = 1062
	LockWaitTimeout  = 1205
	HasChildRows     = 1451
	NoParentRow      = 1452
	LockNotAvailable = 3572
)

const (
	errDatabaseDenied         = 1044
	errAccessDenied           = 1045
	errUnknownDatabase        = 1049
	errTableDenied            = 1142
	errDeadlock               = 1213
	errAccessDeniedNoPassword = 1698
)

// IsError reports whether MySQL answered with one of these error numbers.
func IsError(err error, numbers ...uint16) bool {
	mysqlErr, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, mysqlErr.Number)
}

// IsMisconfigured reports whether MySQL refused the DSN itself, so that waiting will not help.
func IsMisconfigured(err error) bool {
	return IsError(err,
		errDatabaseDenied, errAccessDenied, errAccessDeniedNoPassword, errUnknownDatabase, errTableDenied)
}
