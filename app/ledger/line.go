package ledger

import (
	"context"
	"slices"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// changeLine locks a sale, holds its draw if that is due, runs work and saves the changes. It returns the changed sale.
// The aggregate starts without entries, so work must load those that it needs.
func (l *Ledger) changeLine(
	ctx context.Context, id sale.ID, work func(*sqlx.Conn, *sale.Aggregate) error,
) (*sale.Sale, error) {
	var changed *sale.Sale
	err := l.withLockedSale(ctx, id, Wait, func(tx *sqlx.Conn, s *StoredSale) error {
		if s.Deleted {
			return sale.ErrNoSuchSale
		}
		aggregate := s.newAggregate(nil, nil)
		aggregate.HoldDrawIfDue()
		if err := work(tx, aggregate); err != nil {
			return err
		}
		changed = &aggregate.Sale
		return saveWork(ctx, tx, &unitOfWork{stored: s, aggregate: aggregate})
	})
	return changed, err
}

// HoldDraw holds a sale's draw if that is due.
func (l *Ledger) HoldDraw(ctx context.Context, id sale.ID) (*sale.Sale, error) {
	return l.changeLine(ctx, id, func(*sqlx.Conn, *sale.Aggregate) error { return nil })
}

// Leave closes the shoppers' waiting entries. It returns the changed sale, and a refusal or nil for each shopper.
func (l *Ledger) Leave(ctx context.Context, id sale.ID, shoppers []sale.Shopper) (*sale.Sale, []error, error) {
	refusals := make([]error, len(shoppers))
	changed, err := l.changeLine(ctx, id, func(tx *sqlx.Conn, aggregate *sale.Aggregate) error {
		waiting, err := waitingEntriesOf(ctx, tx, id, shoppers)
		if err != nil {
			return err
		}
		counts, err := countEntriesOf(ctx, tx, id, shoppers)
		if err != nil {
			return err
		}
		aggregate.LoadEntries(waiting)
		for i, shopper := range shoppers {
			refusals[i] = aggregate.Leave(shopper, counts[shopper])
		}
		return nil
	})
	return changed, refusals, err
}

// An Allocation is the outcome of sharing units among the first entries of a line.
type Allocation struct {
	// Offers are the entries that get units, in line order, as they were at LineVersion.
	Offers      []sale.Entry
	LineVersion int64
	// ClosedEntries says that some entries were closed, because their shoppers may not have an offer.
	ClosedEntries bool
}

// Allocate decides which entries get some of the units. The entries' numbers are given in line order.
func (l *Ledger) Allocate(ctx context.Context, id sale.ID, units int64, numbers []int64) (Allocation, error) {
	var allocation Allocation
	_, err := l.changeLine(ctx, id, func(tx *sqlx.Conn, aggregate *sale.Aggregate) error {
		entries, err := entriesByNumber(ctx, tx, id, numbers)
		if err != nil {
			return err
		}
		waiting := slices.DeleteFunc(entries, func(e sale.Entry) bool { return e.Status != sale.EntryWaiting })
		shoppers := shoppersInOrder(waiting, numbers)
		facts, err := selectShopperFacts(ctx, tx, id, shoppers)
		if err != nil {
			return err
		}
		aggregate.LoadEntries(waiting)
		offers := aggregate.Allocate(units, shoppers, facts)
		_, closed, _ := aggregate.ChangedEntries()
		allocation = Allocation{
			Offers:        offers,
			LineVersion:   aggregate.Sale.Line.Version,
			ClosedEntries: len(closed) > 0,
		}
		return nil
	})
	return allocation, err
}

// shoppersInOrder returns the entries' shoppers in the order of the numbers. It skips a number that has no entry.
func shoppersInOrder(entries []sale.Entry, numbers []int64) []sale.Shopper {
	byNumber := map[int64]sale.Shopper{}
	for _, entry := range entries {
		byNumber[entry.Number] = entry.Shopper
	}
	var shoppers []sale.Shopper
	for _, number := range numbers {
		if shopper, found := byNumber[number]; found {
			shoppers = append(shoppers, shopper)
		}
	}
	return shoppers
}

// selectShopperFacts reads what decides whether each shopper may have an offer.
func selectShopperFacts(
	ctx context.Context, tx *sqlx.Conn, id sale.ID, shoppers []sale.Shopper,
) (map[sale.Shopper]sale.ShopperFacts, error) {
	ofShoppers, args := matchShoppers(shoppers)
	orders, err := database.SelectAs(ctx, tx, (*orderRow).order,
		"SELECT "+holdColumns+" FROM orders FORCE INDEX (one_live_order) WHERE "+ofShoppers+" AND sale_id = ?",
		append(args, id)...)
	if err != nil {
		return nil, err
	}
	byShopper := map[sale.Shopper]sale.ShopperFacts{}
	for _, order := range orders {
		facts := byShopper[order.Shopper]
		facts.Lapses += order.Lapses()
		if order.Status.Live() {
			facts.LiveOrder = order.ID
		}
		byShopper[order.Shopper] = facts
	}
	blocks, err := selectBlocks(ctx, tx, "WHERE blocked AND "+ofShoppers, args...)
	for _, block := range blocks {
		facts := byShopper[block.Shopper]
		facts.Blocked = true
		byShopper[block.Shopper] = facts
	}
	return byShopper, err
}

// closeEntriesOfBuyers closes the entries of the shoppers whose orders were just added.
// It reads nothing if nobody is waiting in the sale's line.
func closeEntriesOfBuyers(ctx context.Context, tx *sqlx.Conn, aggregate *sale.Aggregate, added []*sale.Order) error {
	if aggregate.Sale.Waiting() > 0 && len(added) > 0 {
		shoppers := make([]sale.Shopper, len(added))
		for i, order := range added {
			shoppers[i] = order.Shopper
		}
		waiting, err := waitingEntriesOf(ctx, tx, aggregate.Sale.ID, shoppers)
		if err != nil {
			return err
		}
		aggregate.LoadEntries(waiting)
	}
	aggregate.CloseEntries(added)
	return nil
}
