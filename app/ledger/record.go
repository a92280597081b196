package ledger

import (
	"cmp"
	"context"
	"slices"

	"github.com/jmoiron/sqlx"

	"seckill/app/sale"
)

// Recorded is what came of a batch of queued orders.
type Recorded struct {
	// Orders are as they now stand, in the order given.
	Orders []*sale.Order
	// Added counts those that were new.
	Added  int
	Events []sale.Event
}

// Record stores a sale's queued orders and revivals once each, however often they arrive.
func (l *Ledger) Record(ctx context.Context, id sale.ID, queued []*sale.Order) (recorded Recorded, err error) {
	err = l.withSale(ctx, id, func(tx *sqlx.Conn, s *Stored) error {
		book, placed, err := place(ctx, tx, s, queued)
		if err != nil {
			return err
		}
		if err := markStaleIfMiscounted(ctx, tx, s, placed); err != nil {
			return err
		}
		if err := seat(ctx, tx, book, placed); err != nil {
			return err
		}
		if err := matchEarlyPayments(ctx, tx, book, placed); err != nil {
			return err
		}
		orders := make([]*sale.Order, len(queued))
		for i, arrived := range queued {
			if arrived.Generation > 1 {
				book.Revive(arrived, arrived.Epoch >= s.LoadedEpoch)
			}
			orders[i] = book.Order(arrived.ID)
		}
		recorded = Recorded{Orders: orders, Added: len(placed), Events: book.Events}
		return saveBook(ctx, tx, s, book)
	})
	return recorded, err
}

// place first assumes that every order and shopper is new, which the unique keys check for free.
// Only when they object does it read what is there. INSERT IGNORE would lose rows and miscount units.
func place(ctx context.Context, tx *sqlx.Conn, s *Stored, queued []*sale.Order) (*sale.Book, []*sale.Order, error) {
	book := sale.NewBook(&s.Sale, s.Now, nil, nil)
	placed := book.Place(queued)
	// A rejection is believed only on the full facts: a repeat in the batch may have taken its units.
	if !slices.ContainsFunc(placed, isRejected) {
		if err := insertOrders(ctx, tx, s.ID, placed); !isMySQLError(err, errDuplicateKey) {
			return book, placed, err
		}
	}

	orderIDs, shopperIDs := make([]sale.OrderID, len(queued)), make([]string, len(queued))
	for i := range queued {
		orderIDs[i], shopperIDs[i] = queued[i].ID, queued[i].Shopper.ID
	}
	recorded, err := ordersByID(ctx, tx, s.ID, orderIDs)
	if err != nil {
		return nil, nil, err
	}
	live, err := liveOrdersOf(ctx, tx, s.ID, shopperIDs)
	if err != nil {
		return nil, nil, err
	}
	book = sale.NewBook(&s.Sale, s.Now, append(recorded, live...), nil)
	placed = book.Place(queued)
	return book, placed, insertOrders(ctx, tx, s.ID, placed)
}

func insertOrders(ctx context.Context, tx *sqlx.Conn, id sale.ID, orders []*sale.Order) error {
	if len(orders) == 0 {
		return nil
	}
	rows := newInsert(`orders (sale_id, id, shopper_id, shopper_source, sku, quantity, amount, currency, metadata,
		created_at, expires_at, offered, epoch, status)`, len(orders))
	// In the order of the primary key, InnoDB appends to one page and leaves it full.
	for _, o := range slices.SortedFunc(slices.Values(orders), func(a, b *sale.Order) int { return cmp.Compare(a.ID, b.ID) }) {
		rows = rows.number(int64(id)).text(string(o.ID)).text(o.Shopper.ID).text(string(o.Shopper.Source)).
			text(o.SKU).number(o.Quantity).number(o.Amount).text(o.Currency).text(string(o.Metadata)).
			time(o.CreatedAt).time(o.ExpiresAt).flag(o.Offered).number(o.Epoch).text(string(o.Status)).endRow()
	}
	return rows.exec(ctx, tx)
}

func isRejected(order *sale.Order) bool { return order.Status == sale.Rejected }

// markStaleIfMiscounted calls for a rebuild after an order that the gate's loading may have missed,
// one that the gate should not have granted, or any order in a sale that was thought to be over.
func markStaleIfMiscounted(ctx context.Context, tx *sqlx.Conn, s *Stored, placed []*sale.Order) error {
	miscounted := slices.ContainsFunc(placed, func(o *sale.Order) bool {
		return s.Settled || (o.Epoch < s.LoadedEpoch) != isRejected(o)
	})
	if !miscounted || s.Deleted {
		return nil
	}
	s.Settled = false
	_, err := exec(ctx, tx, "UPDATE sales SET gate_stale = TRUE, gate_kept = TRUE, settled = FALSE WHERE id = ?", s.ID)
	return err
}

// matchEarlyPayments reads a range, which costs one index probe since a batch's ids are close in time.
func matchEarlyPayments(ctx context.Context, tx *sqlx.Conn, book *sale.Book, placed []*sale.Order) error {
	if len(placed) == 0 {
		return nil
	}
	first, last := placed[0].ID, placed[0].ID
	for i := range placed {
		first, last = min(first, placed[i].ID), max(last, placed[i].ID)
	}
	early, err := selectPayments(ctx, tx, "WHERE status IN ('unmatched', 'refunded') AND order_id BETWEEN ? AND ? ORDER BY number", first, last)
	book.MatchEarly(placed, early)
	return err
}
