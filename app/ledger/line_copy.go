package ledger

import (
	"context"
	"database/sql"
	"fmt"

	"seckill/app/line"
	"seckill/app/sale"
)

// linePage is large because its rows are narrow, and a draw may have a million.
const linePage = 50_000

// Entrants reads the entries that took part in a sale's draw.
func (l *Ledger) Entrants(ctx context.Context, s *sale.Sale) ([]line.Entry, error) {
	entrants := make([]line.Entry, 0, s.Line.DrawLength)
	for after := int64(0); after < s.Line.DrawLength; after += linePage {
		if err := l.scanEntries(ctx, func(e line.Entry, version int64) {
			if s.Line.Drew(&sale.Entry{Number: e.Number, Status: e.Status, Version: version}) {
				entrants = append(entrants, e)
			}
		}, "FORCE INDEX (PRIMARY) WHERE sale_id = ? AND number > ? AND number <= ?", s.ID, after, min(after+linePage, s.Line.DrawLength)); err != nil {
			return nil, err
		}
	}
	return entrants, nil
}

// FollowLine visits, a page at a time and in the order of those changes, the entries added or closed after a version.
func (l *Ledger) FollowLine(ctx context.Context, id sale.ID, version int64, visit func([]line.Entry)) error {
	for number := int64(sale.MaxEntries); ; {
		var page []line.Entry
		if err := l.scanEntries(ctx, func(e line.Entry, changedAt int64) { page, version, number = append(page, e), changedAt, e.Number },
			"FORCE INDEX (by_version) WHERE sale_id = ? AND version >= ? AND (version > ? OR number > ?) ORDER BY version, number LIMIT ?",
			id, version, version, number, linePage); err != nil {
			return err
		}
		if visit(page); len(page) < linePage {
			return nil
		}
	}
}

// scanEntries does without reflection and a copy of each string, which would double the time of a draw.
func (l *Ledger) scanEntries(ctx context.Context, visit func(e line.Entry, version int64), rest string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	rows, err := l.db.QueryContext(ctx, "SELECT number, ticket, sku, quantity, status, version FROM entries "+rest, args...)
	if err != nil {
		return fmt.Errorf("mysql: %w", err)
	}
	defer rows.Close()

	var (
		e                   line.Entry
		version             int64
		ticket, sku, status sql.RawBytes
	)
	strings := map[string]string{}
	shared := func(text []byte) string {
		if _, known := strings[string(text)]; !known {
			strings[string(text)] = string(text)
		}
		return strings[string(text)]
	}
	for rows.Next() {
		if err := rows.Scan(&e.Number, &ticket, &sku, &e.Quantity, &status, &version); err != nil {
			return fmt.Errorf("mysql: %w", err)
		}
		e.Ticket, e.SKU, e.Status = sale.Ticket(ticket), shared(sku), sale.EntryStatus(shared(status))
		visit(e, version)
	}
	return rows.Err()
}
