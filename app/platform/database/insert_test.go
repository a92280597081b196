package database_test

import (
	"database/sql"
	"math"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/platform/database"
)

func TestInsertStoresValuesUnchanged(t *testing.T) {
	t.Parallel()
	db := newDB(t, `CREATE TABLE samples (id BIGINT PRIMARY KEY, flag BOOL, words VARCHAR(64), bytes VARBINARY(64),
		at DATETIME(3)) CHARACTER SET = utf8mb4`)
	type sample struct {
		ID           int64
		Flag         bool
		Words, Bytes string
		At           sql.NullTime
	}
	noon := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	eastOfUTC := time.FixedZone("", 8*60*60)
	tests := []struct {
		want  sample
		given time.Time
	}{
		{want: sample{ID: math.MinInt64}},
		{want: sample{ID: 0, Flag: true, Words: `it's "?" \ ),(`, At: database.NullTime(noon)}, given: noon},
		{
			want:  sample{ID: 1, Words: "秒杀 🛒", Bytes: "\x00\xff'", At: database.NullTime(noon)},
			given: noon.In(eastOfUTC),
		},
		{
			want:  sample{ID: math.MaxInt64, At: database.NullTime(noon.Add(999 * time.Millisecond))},
			given: noon.Add(time.Second - time.Nanosecond),
		},
	}
	var want []sample
	rows := database.NewInsert("samples (id, flag, words, bytes, at)", len(tests))
	for _, test := range tests {
		s := test.want
		rows = rows.Number(s.ID).Flag(s.Flag).Text(s.Words).Text(s.Bytes).Time(test.given).EndRow()
		want = append(want, s)
	}
	require.NoError(t, db.Transact(t.Context(), func(tx *sqlx.Conn) error { return rows.Exec(t.Context(), tx) }))

	got, err := database.Select[sample](t.Context(), db, "SELECT id, flag, words, bytes, at FROM samples ORDER BY id")
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

// BenchmarkInsert writes 1,000 rows that are shaped like orders. The time includes MySQL's work, and the allocations
// show the client's.
func BenchmarkInsert(b *testing.B) {
	const (
		rowCount = 1000
		table    = `orders (sale_id, id, shopper_id, source, sku, quantity, amount, currency, metadata,
			created_at, expires_at, offered, epoch, status, request_key)`
	)
	// The strings are variables, because passing a constant as an argument allocates nothing.
	o := &struct {
		id, shopper, source, sku, currency, metadata, status, key string
		at                                                        time.Time
	}{"ord_01JNE4Q8Z00000G7YB3M5T9XKD", "shopper-123456", "jwt", "black-256", "CNY", "{}", "unpaid", "", time.Now()}

	builder := func() (string, []any) {
		rows := database.NewInsert(table, rowCount)
		for i := range int64(rowCount) {
			rows = rows.Number(1).Text(o.id).Text(o.shopper).Text(o.source).Text(o.sku).Number(1).Number(79900 + i).
				Text(o.currency).Text(o.metadata).Time(o.at).Time(o.at).Flag(false).Number(1).Text(o.status).
				Text(o.key).EndRow()
		}
		return rows.String(), nil
	}
	placeholders := func() (string, []any) {
		args := make([]any, 0, 15*rowCount)
		for i := range int64(rowCount) {
			args = append(args, int64(1), o.id, o.shopper, o.source, o.sku, int64(1), 79900+i,
				o.currency, o.metadata, o.at, o.at, false, int64(1), o.status, o.key)
		}
		return "INSERT INTO " + table + " VALUES " + database.Tuples(rowCount, 15), args
	}

	run := func(b *testing.B, build func() (string, []any)) {
		db := newDB(b, `CREATE TABLE orders (sale_id INT, id BINARY(30), shopper_id VARBINARY(128),
			source VARBINARY(16), sku VARBINARY(64), quantity INT, amount BIGINT, currency VARBINARY(3),
			metadata VARCHAR(2048), created_at DATETIME(3), expires_at DATETIME(3), offered BOOL, epoch BIGINT,
			status VARBINARY(16), request_key VARBINARY(16))`)
		b.ReportAllocs()
		for b.Loop() {
			statement, args := build()
			_, err := database.Exec(b.Context(), db, statement, args...)
			require.NoError(b, err)
		}
	}
	b.Run("builder", func(b *testing.B) { run(b, builder) })
	b.Run("placeholders", func(b *testing.B) { run(b, placeholders) })
}
