package ledger

import (
	"context"
	"slices"

	"github.com/jmoiron/sqlx"

	"seckill/app/sale"
)

// changeLine runs work on a book that knows of no entries yet, and returns the sale as that leaves it.
func (l *Ledger) changeLine(ctx context.Context, id sale.ID, work func(*sqlx.Conn, *sale.Book) error) (after *sale.Sale, err error) {
	err = l.withSale(ctx, id, func(tx *sqlx.Conn, s *Stored) error {
		if s.Deleted {
			return sale.ErrNoSuchSale
		}
		book := sale.NewBook(&s.Sale, s.Now, nil, nil)
		book.HoldDrawIfDue()
		if err := work(tx, book); err != nil {
			return err
		}
		after = &book.Sale
		return saveBook(ctx, tx, s, book)
	})
	return after, err
}

// HoldDraw holds a sale's draw if that is due.
func (l *Ledger) HoldDraw(ctx context.Context, id sale.ID) (*sale.Sale, error) {
	return l.changeLine(ctx, id, func(*sqlx.Conn, *sale.Book) error { return nil })
}

// Joined is what came of one attempt to join a line.
type Joined struct {
	// Sale is as the whole batch left it.
	Sale    *sale.Sale
	Entry   *sale.Entry
	Refusal error
}

// Join gives each attempt an entry, or finds the one that its shopper has. It first assumes that nobody has one,
// which the unique key checks for free, unless somebody in the batch before did.
func (l *Ledger) Join(ctx context.Context, id sale.ID, attempts []sale.Attempt) (joined []Joined, added []*sale.Entry, err error) {
	shoppers, joined := make([]sale.Shopper, len(attempts)), make([]Joined, len(attempts))
	for i := range attempts {
		shoppers[i] = attempts[i].Shopper
	}
	look := l.joinsRepeat.Load()
	_, err = l.changeLine(ctx, id, func(tx *sqlx.Conn, book *sale.Book) (err error) {
		var waiting []sale.Entry
		if look || book.Sale.Line.Length+int64(len(attempts)) > sale.MaxEntries {
			waiting, err = waitingEntriesOf(ctx, tx, id, shoppers)
			l.joinsRepeat.Store(len(waiting) > 0)
		}
		look = true // if the transaction is tried again
		book.Knows(waiting)
		for i := range attempts {
			joined[i].Sale = &book.Sale
			joined[i].Entry, joined[i].Refusal = book.Join(attempts[i])
		}
		added, _, _ = book.ChangedEntries()
		return err
	})
	return joined, added, err
}

// Leave closes the entries that these shoppers have waiting.
func (l *Ledger) Leave(ctx context.Context, id sale.ID, shoppers []sale.Shopper) (*sale.Sale, error) {
	return l.changeLine(ctx, id, func(tx *sqlx.Conn, book *sale.Book) error {
		waiting, err := waitingEntriesOf(ctx, tx, id, shoppers)
		book.Knows(waiting)
		for _, shopper := range shoppers {
			book.Leave(shopper)
		}
		return err
	})
}

// Vet returns, in the order given, the attempts of those entries that may have an offer. It closes the others.
func (l *Ledger) Vet(ctx context.Context, id sale.ID, numbers []int64) (fit []sale.Attempt, err error) {
	_, err = l.changeLine(ctx, id, func(tx *sqlx.Conn, book *sale.Book) error {
		entries, err := entriesByNumber(ctx, tx, id, numbers)
		if err != nil {
			return err
		}
		entries = slices.DeleteFunc(entries, func(e sale.Entry) bool { return e.Status != sale.EntryWaiting })
		shoppers, byNumber := make([]sale.Shopper, len(entries)), map[int64]*sale.Entry{}
		for i := range entries {
			shoppers[i], byNumber[entries[i].Number] = entries[i].Shopper, &entries[i]
		}
		records, err := recordsOf(ctx, tx, id, shoppers)
		book.Knows(entries)
		fit = nil
		for _, number := range numbers {
			if entry := byNumber[number]; entry != nil && book.Vet(entry.Shopper, records[entry.Shopper]) {
				fit = append(fit, entry.Attempt)
			}
		}
		return err
	})
	return fit, err
}

func recordsOf(ctx context.Context, tx *sqlx.Conn, id sale.ID, shoppers []sale.Shopper) (map[sale.Shopper]sale.Record, error) {
	whose, args := ofShoppers(shoppers)
	orders, err := selectAll(ctx, tx, (*orderRow).order, "SELECT "+holdColumns+" FROM orders FORCE INDEX (one_live_order) WHERE "+whose+" AND sale_id = ?", append(args, id)...)
	if err != nil {
		return nil, err
	}
	records := map[sale.Shopper]sale.Record{}
	for _, order := range orders {
		record := records[order.Shopper]
		if order.Lapsed() {
			record.Lapses++
		}
		if order.Status.Live() {
			record.Holds = order.ID
		}
		records[order.Shopper] = record
	}
	blocks, err := selectBlocks(ctx, tx, "WHERE blocked AND "+whose, args...)
	for _, block := range blocks {
		record := records[block.Shopper]
		record.Blocked = true
		records[block.Shopper] = record
	}
	return records, err
}

// seat closes the entries of shoppers whose orders have just been placed. Without a line it costs nothing.
func seat(ctx context.Context, tx *sqlx.Conn, book *sale.Book, placed []*sale.Order) error {
	if book.Sale.Waiting() > 0 && len(placed) > 0 {
		shoppers := make([]sale.Shopper, len(placed))
		for i, order := range placed {
			shoppers[i] = order.Shopper
		}
		waiting, err := waitingEntriesOf(ctx, tx, book.Sale.ID, shoppers)
		if err != nil {
			return err
		}
		book.Knows(waiting)
	}
	book.Seat(placed)
	return nil
}
