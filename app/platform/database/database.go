// Package database opens pools of MySQL connections, runs transactions and migrations, and helps to write queries.
package database

import (
	"database/sql"
	"errors"
	"maps"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"
)

const (
	// waitTimeoutSeconds is when MySQL drops a silent connection. That frees the locks of a frozen process.
	waitTimeoutSeconds = "4"
	// lockWaitTimeoutSeconds is how long a statement waits for a row lock.
	lockWaitTimeoutSeconds = "2"
	// maxIdleTime closes a connection before MySQL would drop it.
	maxIdleTime = 2 * time.Second
)

// A DB is a pool of connections to one database.
type DB struct {
	*sqlx.DB
	config *mysql.Config
}

// Open prepares a pool with a limit on its connections. It does not connect yet.
func Open(dsn string, connections int) (*DB, error) {
	config, err := parseDSN(dsn)
	if err != nil {
		return nil, err
	}
	pool, err := open(config, map[string]string{
		"wait_timeout":             waitTimeoutSeconds,
		"net_read_timeout":         waitTimeoutSeconds,
		"net_write_timeout":        waitTimeoutSeconds,
		"innodb_lock_wait_timeout": lockWaitTimeoutSeconds,
	})
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	pool.SetConnMaxIdleTime(maxIdleTime)
	return &DB{DB: pool, config: config}, nil
}

func parseDSN(dsn string) (*mysql.Config, error) {
	config, err := mysql.ParseDSN(dsn)
	if err != nil {
		return nil, err
	}
	if config.DBName == "" {
		return nil, errors.New("names no database; the form is user:password@tcp(host:3306)/database")
	}
	config.InterpolateParams = true // A query then takes one round trip, with no prepared statement.
	config.ParseTime = true
	config.ClientFoundRows = true // An UPDATE then counts the rows that it matched, even if it changed none.
	config.RejectReadOnly = false // primaryConn does this, and keeps the cause in the error.
	config.Loc = time.UTC
	config.Timeout = time.Second
	config.Logger = &mysql.NopLogger{}
	return config, config.Apply(mysql.Charset("utf8mb4", ""), mysql.TimeTruncate(time.Millisecond))
}

// open sets the given session variables on each connection, over any that the DSN sets.
func open(config *mysql.Config, variables map[string]string) (*sqlx.DB, error) {
	params := map[string]string{}
	maps.Copy(params, config.Params)
	maps.Copy(params, variables)
	params["time_zone"] = "'+00:00'"
	params["sql_mode"] = "'STRICT_ALL_TABLES'"
	params["autocommit"] = "1"

	config = config.Clone()
	config.Params = params
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sqlx.NewDb(sql.OpenDB(primaryConnector{connector}), "mysql"), nil
}
