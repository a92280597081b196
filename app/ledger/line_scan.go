package ledger

import (
	"context"
	"database/sql"
	"fmt"

	"seckill/app/line/lineindex"
	"seckill/app/sale"
)

// entriesPerPage is large because the rows are narrow, and a draw may have a million entries.
const entriesPerPage = 50_000

// DrawEntries reads the entries that took part in a sale's draw.
func (l *Ledger) DrawEntries(ctx context.Context, s *sale.Sale) ([]lineindex.Entry, error) {
	entries := make([]lineindex.Entry, 0, s.Line.DrawLength)
	keepIfInDraw := func(e lineindex.Entry, version int64) {
		if s.Line.WasInDraw(&sale.Entry{Number: e.Number, Status: e.Status, Version: version}) {
			entries = append(entries, e)
		}
	}
	for after := int64(0); after < s.Line.DrawLength; after += entriesPerPage {
		last := min(after+entriesPerPage, s.Line.DrawLength)
		err := l.scanEntries(ctx, keepIfInDraw,
			"FORCE INDEX (PRIMARY) WHERE sale_id = ? AND number > ? AND number <= ?", s.ID, after, last)
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// ScanLineChanges visits the entries that were added or closed after a version of the line.
// It visits them a page at a time, in the order of those changes.
func (l *Ledger) ScanLineChanges(ctx context.Context, id sale.ID, version int64, visit func([]lineindex.Entry)) error {
	// Each page starts after this version and number. No entry has a higher number, so the first page starts with
	// the next version.
	lastVersion, lastNumber := version, int64(sale.MaxEntries)
	for {
		var page []lineindex.Entry
		addToPage := func(e lineindex.Entry, version int64) {
			page = append(page, e)
			lastVersion, lastNumber = version, e.Number
		}
		err := l.scanEntries(ctx, addToPage, `FORCE INDEX (by_version)
			WHERE sale_id = ? AND version >= ? AND (version > ? OR number > ?) ORDER BY version, number LIMIT ?`,
			id, lastVersion, lastVersion, lastNumber, entriesPerPage)
		if err != nil {
			return err
		}
		visit(page)
		if len(page) < entriesPerPage {
			return nil
		}
	}
}

// scanEntries scans rows by hand. Reflection, and a copy of each string, would double the time of a draw.
func (l *Ledger) scanEntries(
	ctx context.Context, visit func(e lineindex.Entry, version int64), rest string, args ...any,
) error {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	query := "SELECT number, ticket, sku, quantity, status, version FROM entries " + rest
	rows, err := l.db.QueryContext(ctx, query, args...)
	if err != nil {
		return fmt.Errorf("mysql: %w", err)
	}
	defer rows.Close()

	// A line has few different SKUs and statuses, so its entries share one copy of each.
	interned := map[string]string{}
	intern := func(text []byte) string {
		if _, known := interned[string(text)]; !known {
			interned[string(text)] = string(text)
		}
		return interned[string(text)]
	}
	var (
		e                   lineindex.Entry
		version             int64
		ticket, sku, status sql.RawBytes
	)
	for rows.Next() {
		if err := rows.Scan(&e.Number, &ticket, &sku, &e.Quantity, &status, &version); err != nil {
			return fmt.Errorf("mysql: %w", err)
		}
		e.Ticket = sale.Ticket(ticket)
		e.SKU = intern(sku)
		e.Status = sale.EntryStatus(intern(status))
		visit(e, version)
	}
	return rows.Err()
}
