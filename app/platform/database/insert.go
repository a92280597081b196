package database

import (
	"context"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/jmoiron/sqlx"
)

const typicalRowBytes = 256

// An Insert builds an INSERT of many rows, with the values written into the statement. A batch of orders has about
// 15,000 values, and passing those through database/sql as arguments is slow. BenchmarkInsert compares the two ways.
//
// Like append, each method returns the longer statement. Each value is written with a comma after it.
type Insert []byte

// NewInsert starts a statement for a table and its columns, such as "items (sku, stock)".
// The number of rows only sizes the buffer.
func NewInsert(tableAndColumns string, rows int) Insert {
	statement := make(Insert, 0, typicalRowBytes*(rows+1))
	return append(statement, "INSERT INTO "+tableAndColumns+" VALUES ("...)
}

// Number adds an integer.
func (v Insert) Number(n int64) Insert { return append(strconv.AppendInt(v, n, 10), ',') }

// Flag adds a boolean.
func (v Insert) Flag(b bool) Insert { return append(strconv.AppendBool(v, b), ',') }

// Null adds NULL.
func (v Insert) Null() Insert { return append(v, "NULL,"...) }

// Text adds text or bytes. It writes them in hexadecimal, so that nothing in them can be read as SQL.
func (v Insert) Text(s string) Insert {
	v = append(v, "x'"...)
	v = hex.AppendEncode(v, []byte(s))
	return append(v, "',"...)
}

// Time adds a time in UTC, truncated to milliseconds. The zero time becomes NULL.
func (v Insert) Time(t time.Time) Insert {
	if t.IsZero() {
		return v.Null()
	}
	v = append(v, '\'')
	// Go formats RFC 3339 several times faster than any other layout. MySQL accepts it without the final Z.
	v = t.UTC().Truncate(time.Millisecond).AppendFormat(v, time.RFC3339Nano)
	return append(v.trim("Z"), "',"...)
}

// EndRow must follow the values of each row, including the last.
func (v Insert) EndRow() Insert { return append(v.trim(","), "),("...) }

// String returns the statement, which must have at least one row.
func (v Insert) String() string { return string(v.trim(",(")) }

// Exec runs the statement, which must have at least one row.
func (v Insert) Exec(ctx context.Context, tx *sqlx.Conn) error {
	_, err := Exec(ctx, tx, v.String())
	return err
}

// trim removes a suffix that the statement is known to end with.
func (v Insert) trim(suffix string) Insert { return v[:len(v)-len(suffix)] }
