package ledger

import (
	"cmp"
	"context"
	"encoding/hex"
	"slices"
	"strconv"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/sale"
)

const typicalRowBytes = 256

// insertOrders writes its statement itself: passing 13,000 arguments through database/sql costs as much as
// all the rest of recording. Text goes in as hexadecimal, so nothing in it can be read as SQL.
func insertOrders(ctx context.Context, tx *sqlx.Conn, id sale.ID, orders []*sale.Order) error {
	if len(orders) == 0 {
		return nil
	}
	statement := append(make(values, 0, typicalRowBytes*len(orders)), `INSERT INTO orders (sale_id, id, shopper_id, shopper_source,
		sku, quantity, amount, currency, metadata, created_at, expires_at, epoch, status) VALUES `...)
	// In the order of the primary key, InnoDB appends to one page and leaves it full.
	for _, o := range slices.SortedFunc(slices.Values(orders), func(a, b *sale.Order) int { return cmp.Compare(a.ID, b.ID) }) {
		statement = append(statement, '(').number(int64(id)).text(string(o.ID)).text(o.Shopper.ID).text(string(o.Shopper.Source)).
			text(o.SKU).number(o.Quantity).number(o.Amount).text(o.Currency).text(string(o.Metadata)).
			time(o.CreatedAt).time(o.ExpiresAt).number(o.Epoch).text(string(o.Status))
		statement = append(statement[:len(statement)-1], "),"...)
	}
	_, err := exec(ctx, tx, string(statement[:len(statement)-1]))
	return err
}

// values appends SQL literals, each with a comma after it.
type values []byte

func (v values) number(n int64) values { return append(strconv.AppendInt(v, n, 10), ',') }

func (v values) text(s string) values {
	return append(hex.AppendEncode(append(v, "x'"...), []byte(s)), "',"...)
}

// time uses RFC 3339 less its Z, since Go formats that layout several times faster than any other.
func (v values) time(t time.Time) values {
	v = t.UTC().Truncate(time.Millisecond).AppendFormat(append(v, '\''), time.RFC3339Nano)
	return append(v[:len(v)-1], "',"...)
}
