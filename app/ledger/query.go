package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"
)

// tuples returns count groups of width placeholders: "(?,?),(?,?)".
func tuples(count, width int) string {
	return strings.Repeat(",("+placeholders(width)+")", count)[1:]
}

func placeholders(count int) string { return strings.Repeat(",?", count)[1:] }

// in returns a list for IN, which is never empty, and appends its values to args.
func in[T ~string | ~int64 | ~uint32](args []any, values []T) (string, []any) {
	if len(values) == 0 {
		return "(NULL)", args
	}
	for _, value := range values {
		args = append(args, value)
	}
	return tuples(1, len(values)), args
}

// selectAll reads rows and converts each.
func selectAll[Row, T any](ctx context.Context, q sqlx.QueryerContext, convert func(*Row) T, query string, args ...any) ([]T, error) {
	var rows []Row
	if err := sqlx.SelectContext(ctx, q, &rows, query, args...); err != nil {
		return nil, fmt.Errorf("mysql: %w", err)
	}
	values := make([]T, len(rows))
	for i := range rows {
		values[i] = convert(&rows[i])
	}
	return values, nil
}

func itself[T any](value *T) T { return *value }

// Exec runs a statement and returns how many rows it matched.
func Exec(ctx context.Context, e sqlx.ExecerContext, statement string, args ...any) (int64, error) {
	result, err := e.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, fmt.Errorf("mysql: %w", err)
	}
	return result.RowsAffected()
}

// insertOne returns the number that the table gave the row.
func insertOne(ctx context.Context, e sqlx.ExecerContext, statement string, args ...any) (int64, error) {
	result, err := e.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, fmt.Errorf("mysql: %w", err)
	}
	return result.LastInsertId()
}

// conditions builds a WHERE clause.
type conditions struct {
	sql  string
	args []any
}

func (c *conditions) add(condition string, args ...any) {
	joint := " AND "
	if c.sql == "" {
		joint = "WHERE "
	}
	c.sql, c.args = c.sql+joint+condition, append(c.args, args...)
}

func (c *conditions) addIf(applies bool, condition string, args ...any) {
	if applies {
		c.add(condition, args...)
	}
}

func nullTime(t time.Time) sql.NullTime { return sql.NullTime{Time: t, Valid: !t.IsZero()} }
