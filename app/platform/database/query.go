package database

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"
)

// Tuples returns count groups of width placeholders: "(?,?),(?,?)".
func Tuples(count, width int) string {
	return strings.Repeat(",("+placeholders(width)+")", count)[1:]
}

func placeholders(count int) string { return strings.Repeat(",?", count)[1:] }

// In returns a list of placeholders for IN, and appends the values to args.
// SQL has no empty list, so without values it returns "(NULL)", which matches no row.
func In[T ~string | ~int64 | ~uint32](args []any, values []T) (string, []any) {
	if len(values) == 0 {
		return "(NULL)", args
	}
	for _, value := range values {
		args = append(args, value)
	}
	return Tuples(1, len(values)), args
}

// SelectAs reads rows and converts each.
func SelectAs[Row, T any](
	ctx context.Context, q sqlx.QueryerContext, convert func(*Row) T, query string, args ...any,
) ([]T, error) {
	rows, err := Select[Row](ctx, q, query, args...)
	if err != nil {
		return nil, err
	}
	values := make([]T, len(rows))
	for i := range rows {
		values[i] = convert(&rows[i])
	}
	return values, nil
}

// Select reads all the rows of a query.
func Select[Row any](ctx context.Context, q sqlx.QueryerContext, query string, args ...any) ([]Row, error) {
	var rows []Row
	if err := sqlx.SelectContext(ctx, q, &rows, query, args...); err != nil {
		return nil, fmt.Errorf("mysql: %w", err)
	}
	return rows, nil
}

// Exec runs a statement and returns how many rows it matched.
func Exec(ctx context.Context, e sqlx.ExecerContext, statement string, args ...any) (int64, error) {
	result, err := e.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, fmt.Errorf("mysql: %w", err)
	}
	return result.RowsAffected()
}

// InsertOne runs an INSERT of one row, and returns the row's AUTO_INCREMENT number.
func InsertOne(ctx context.Context, e sqlx.ExecerContext, statement string, args ...any) (int64, error) {
	result, err := e.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, fmt.Errorf("mysql: %w", err)
	}
	return result.LastInsertId()
}

// Conditions builds a WHERE clause. Without conditions, its SQL is empty.
type Conditions struct {
	SQL  string
	Args []any
}

// Add adds a condition, joined to the others with AND.
func (c *Conditions) Add(condition string, args ...any) {
	keyword := " AND "
	if c.SQL == "" {
		keyword = "WHERE "
	}
	c.SQL += keyword + condition
	c.Args = append(c.Args, args...)
}

// AddIf adds a condition only if it applies.
func (c *Conditions) AddIf(applies bool, condition string, args ...any) {
	if applies {
		c.Add(condition, args...)
	}
}

// NullTime makes the zero time NULL.
func NullTime(t time.Time) sql.NullTime { return sql.NullTime{Time: t, Valid: !t.IsZero()} }
