package ledger

import (
	"context"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/jmoiron/sqlx"
)

const typicalRowBytes = 256

// An insert is a statement of many rows, with its values written in: passing 13,000 arguments through database/sql
// costs as much as all the rest of recording. Text goes in as hexadecimal, so nothing in it can be read as SQL.
type insert []byte

func newInsert(tableAndColumns string, rows int) insert {
	return append(make(insert, 0, typicalRowBytes*(rows+1)), "INSERT INTO "+tableAndColumns+" VALUES ("...)
}

func (v insert) number(n int64) insert { return append(strconv.AppendInt(v, n, 10), ',') }
func (v insert) flag(b bool) insert    { return append(strconv.AppendBool(v, b), ',') }
func (v insert) null() insert          { return append(v, "NULL,"...) }

func (v insert) text(s string) insert {
	return append(hex.AppendEncode(append(v, "x'"...), []byte(s)), "',"...)
}

// time uses RFC 3339 less its Z, since Go formats that layout several times faster than any other.
func (v insert) time(t time.Time) insert {
	if t.IsZero() {
		return v.null()
	}
	v = t.UTC().Truncate(time.Millisecond).AppendFormat(append(v, '\''), time.RFC3339Nano)
	return append(v[:len(v)-1], "',"...)
}

func (v insert) endRow() insert { return append(v[:len(v)-1], "),("...) }

// String needs at least one row.
func (v insert) String() string { return string(v[:len(v)-len(",(")]) }

func (v insert) exec(ctx context.Context, tx *sqlx.Conn) error {
	_, err := Exec(ctx, tx, v.String())
	return err
}
