package ledger

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

type entryRow struct {
	Number        int64            `db:"number"`
	Ticket        []byte           `db:"ticket"`
	ShopperID     string           `db:"shopper_id"`
	ShopperSource sale.Source      `db:"shopper_source"`
	SKU           string           `db:"sku"`
	Quantity      int64            `db:"quantity"`
	Price         *int64           `db:"price"`
	Metadata      sale.Metadata    `db:"metadata"`
	Claims        sale.Claims      `db:"claims"`
	Status        sale.EntryStatus `db:"status"`
	OrderID       sale.OrderID     `db:"order_id"`
	Version       int64            `db:"version"`
}

func (r *entryRow) entry() sale.Entry {
	return sale.Entry{
		Attempt: sale.Attempt{
			Shopper: sale.Shopper{Source: r.ShopperSource, ID: r.ShopperID}, SKU: r.SKU, Quantity: r.Quantity,
			Price: r.Price, Metadata: r.Metadata, Claims: r.Claims,
		},
		Number: r.Number, Ticket: sale.Ticket(r.Ticket), Status: r.Status, OrderID: r.OrderID, Version: r.Version,
	}
}

func selectEntries(ctx context.Context, q sqlx.QueryerContext, rest string, args ...any) ([]sale.Entry, error) {
	return database.SelectAs(ctx, q, (*entryRow).entry, `
		SELECT number, ticket, shopper_id, shopper_source, sku, quantity, price, metadata, claims,
			status, order_id, version
		FROM entries `+rest, args...)
}

// matchShoppers returns a condition for the shoppers' rows, and its arguments. Ids and sources are matched separately,
// so it may also match another shopper who has one of the ids in another of the sources.
func matchShoppers(shoppers []sale.Shopper) (string, []any) {
	ids := make([]string, len(shoppers))
	sources := []sale.Source{}
	for i, shopper := range shoppers {
		ids[i] = shopper.ID
		if !slices.Contains(sources, shopper.Source) {
			sources = append(sources, shopper.Source)
		}
	}
	idList, args := database.In(nil, ids)
	sourceList, args := database.In(args, sources)
	return "shopper_id IN " + idList + " AND shopper_source IN " + sourceList, args
}

func waitingEntriesOf(ctx context.Context, tx *sqlx.Conn, id sale.ID, shoppers []sale.Shopper) ([]sale.Entry, error) {
	ofShoppers, args := matchShoppers(shoppers)
	return selectEntries(ctx, tx, "FORCE INDEX (one_place) WHERE "+ofShoppers+" AND sale_id = ? AND waiting = TRUE",
		append(args, id)...)
}

// countEntriesOf counts each shopper's entries in a sale, including the closed ones.
func countEntriesOf(
	ctx context.Context, tx *sqlx.Conn, id sale.ID, shoppers []sale.Shopper,
) (map[sale.Shopper]int64, error) {
	type row struct {
		ID      string      `db:"shopper_id"`
		Source  sale.Source `db:"shopper_source"`
		Entries int64       `db:"total"`
	}
	ofShoppers, args := matchShoppers(shoppers)
	rows, err := database.Select[row](ctx, tx, `
		SELECT shopper_id, shopper_source, COUNT(*) AS total FROM entries FORCE INDEX (one_place)
		WHERE `+ofShoppers+" AND sale_id = ? GROUP BY shopper_id, shopper_source", append(args, id)...)
	counts := map[sale.Shopper]int64{}
	for _, r := range rows {
		counts[sale.Shopper{Source: r.Source, ID: r.ID}] = r.Entries
	}
	return counts, err
}

// LastEntries returns each shopper's latest entry in a sale, if they have one.
func (l *Ledger) LastEntries(
	ctx context.Context, id sale.ID, shoppers []sale.Shopper,
) (map[sale.Shopper]*sale.Entry, error) {
	ofShoppers, args := matchShoppers(shoppers)
	numbers, err := database.Select[int64](ctx, l.db, `SELECT MAX(number) FROM entries FORCE INDEX (one_place)
		WHERE `+ofShoppers+" AND sale_id = ? GROUP BY shopper_id, shopper_source", append(args, id)...)
	if len(numbers) == 0 {
		return nil, err
	}
	entries, err := entriesByNumber(ctx, l.db, id, numbers)
	byShopper := make(map[sale.Shopper]*sale.Entry, len(entries))
	for i := range entries {
		byShopper[entries[i].Shopper] = &entries[i]
	}
	return byShopper, err
}

func entriesByNumber(ctx context.Context, q sqlx.QueryerContext, id sale.ID, numbers []int64) ([]sale.Entry, error) {
	list, args := database.In([]any{id}, numbers)
	return selectEntries(ctx, q, "FORCE INDEX (PRIMARY) WHERE sale_id = ? AND number IN "+list, args...)
}

// saveLine writes the aggregate's changes to the line and its entries.
func saveLine(ctx context.Context, tx *sqlx.Conn, stored *StoredSale, aggregate *sale.Aggregate) error {
	if line := &aggregate.Sale.Line; *line != stored.Line {
		_, err := database.Exec(ctx, tx, `UPDATE sales SET line_length = ?, line_version = ?,
			drawn = ?, draw_length = ?, draw_version = ?, gate_kept = gate_kept OR ? WHERE id = ?`,
			line.Length, line.Version,
			line.Drawn, line.DrawLength, line.DrawVersion, aggregate.Sale.NeedsGate(aggregate.Now), stored.ID)
		if err != nil {
			return err
		}
	}
	added, closed, withNewClaims := aggregate.ChangedEntries()
	for _, e := range withNewClaims {
		_, err := database.Exec(ctx, tx, "UPDATE entries SET claims = ? WHERE sale_id = ? AND number = ?",
			e.Claims, stored.ID, e.Number)
		if err != nil {
			return err
		}
	}
	if err := updateClosedEntries(ctx, tx, &aggregate.Sale, closed); err != nil {
		return err
	}
	return insertEntries(ctx, tx, stored.ID, added, aggregate.Now)
}

func insertEntries(ctx context.Context, tx *sqlx.Conn, id sale.ID, added []*sale.Entry, now time.Time) error {
	if len(added) == 0 {
		return nil
	}
	rows := database.NewInsert(`entries (sale_id, number, ticket, shopper_id, shopper_source, sku, quantity, price,
		metadata, claims, joined_at, status, version)`, len(added))
	for _, e := range added {
		rows = rows.Number(int64(id)).Number(e.Number).Text(string(e.Ticket[:])).
			Text(e.Shopper.ID).Text(string(e.Shopper.Source)).
			Text(e.SKU).Number(e.Quantity).Number(*e.Price).
			Text(string(e.Metadata)).Text(string(e.Claims)).Time(now).Text(string(e.Status)).Number(e.Version).
			EndRow()
	}
	return rows.Exec(ctx, tx)
}

// updateClosedEntries joins the table with a list of values, so that one statement gives each entry its own order id.
func updateClosedEntries(ctx context.Context, tx *sqlx.Conn, s *sale.Sale, closed []*sale.Entry) error {
	if len(closed) == 0 {
		return nil
	}
	args := make([]any, 0, 3*len(closed)+2)
	for _, e := range closed {
		args = append(args, e.Number, e.Status, e.OrderID)
	}
	moreRows := strings.Repeat(" UNION ALL SELECT ?, ?, ?", len(closed)-1)
	_, err := database.Exec(ctx, tx, `UPDATE (SELECT ? AS number, ? AS status, ? AS order_id`+moreRows+`) closed
		STRAIGHT_JOIN entries e ON e.sale_id = ? AND e.number = closed.number
		SET e.status = closed.status, e.order_id = closed.order_id, e.version = ?`,
		append(args, s.ID, s.Line.Version)...)
	return err
}
