package database

import (
	"context"
	"database/sql/driver"
	"errors"
)

// primaryConnector makes connections that are READ COMMITTED, and that close when the server becomes read-only.
type primaryConnector struct{ driver.Connector }

func (c primaryConnector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn := primaryConn{opened.(mysqlConn)}
	// This is a statement, because MySQL and MariaDB have different names for the session variable.
	const statement = "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"
	if _, err := conn.ExecContext(ctx, statement, nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// mysqlConn is all that database/sql asks of the driver's connections.
type mysqlConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

// A primaryConn closes when a write is refused as read-only, so that after a failover a new connection reaches the new
// primary. The driver's rejectReadOnly does the same, but reports only "bad connection".
type primaryConn struct{ mysqlConn }

func (c primaryConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	result, err := c.mysqlConn.ExecContext(ctx, query, args)
	return result, c.closeIfReadOnly(err)
}

func (c primaryConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	rows, err := c.mysqlConn.QueryContext(ctx, query, args)
	return rows, c.closeIfReadOnly(err)
}

func (c primaryConn) closeIfReadOnly(err error) error {
	if err == nil || !refusesWrites(err) {
		return err
	}
	_ = c.Close()
	return readOnlyError{err}
}
