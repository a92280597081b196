package checker

import (
	"bytes"
	"context"
	"crypto/sha256"
	"slices"
)

type entryRow struct {
	Joiner
	Number   int64  `db:"number"`
	Ticket   []byte `db:"ticket"`
	SKU      string `db:"sku"`
	Quantity int64  `db:"quantity"`
	Status   string `db:"status"`
	OrderID  string `db:"order_id"`
	Version  int64  `db:"version"`
	Label    Label  `db:"metadata"`
	// Seed is set for an entry that was in a draw.
	Seed []byte `db:"seed"`

	// visit is nil for an entry that its shopper was never told of.
	visit *Visit
}

// checkLines reads the entries after the orders, so one whose order is missing is work in flight.
func (c Checker) checkLines(ctx context.Context, v *Verdict, orders map[string]*orderRow, items []itemRow) error {
	var entries []*entryRow
	if err := c.MySQL.SelectContext(ctx, &entries, `SELECT CONCAT('sale_', sale_id) AS sale_id,
		shopper_id, number, ticket, sku, quantity, status, order_id, e.version, e.metadata,
		IF(drawn AND number <= draw_length AND (status = 'waiting' OR e.version > draw_version),
			draw_seed, NULL) AS seed
		FROM entries e JOIN sales s ON s.id = e.sale_id ORDER BY number`); err != nil {
		return err
	}
	c.checkEntries(v, entries, orders, items)
	return nil
}

// checkEntries takes the entries in the order of their numbers, and judges each on its own.
func (c Checker) checkEntries(v *Verdict, entries []*entryRow, orders map[string]*orderRow, items []itemRow) {
	c.checkVisits(v, entries)
	checkArrivals(v, entries)
	checkClosings(v, entries, orders)
	sortByDraw(entries)
	for _, item := range items {
		line := slices.DeleteFunc(slices.Clone(entries), func(e *entryRow) bool {
			return (Item{e.SaleID, e.SKU}) != item.Item
		})
		checkTurns(v, line, orders)
		for _, e := range line {
			if e.Status == "waiting" && e.Quantity <= item.Stock-item.Used {
				v.Stranded += e.Quantity
				v.addViolation(NeverUndersold, "entry %+v waits, though there is enough of %+v", e, item)
			}
		}
	}
}

// checkClosings matches entries with the orders that were made for them, one to one. An offer copies its entry's label.
func checkClosings(v *Verdict, entries []*entryRow, orders map[string]*orderRow) {
	matched := map[string]bool{}
	for _, e := range entries {
		if e.Status != "ordered" {
			continue
		}
		order := orders[e.OrderID]
		if order == nil || order.Shopper != e.Shopper || order.Label != e.Label || matched[e.OrderID] {
			v.addViolation(LineIsFair, "entry %+v closed with the order %+v", e, order)
		}
		matched[e.OrderID] = true
	}
	for id, order := range orders {
		if order.Offered && !matched[id] && order.Status != "cancelled" && order.Status != "rejected" {
			v.addViolation(LineIsFair, "the offer %+v closed no entry, and was not withdrawn", order)
		}
	}
}

// sortByDraw puts the entries of a draw first, in the order that the manual gives them. A run has one draw.
func sortByDraw(entries []*entryRow) {
	var tickets [][]byte
	for _, e := range entries {
		if e.Seed != nil {
			tickets = append(tickets, e.Ticket)
		}
	}
	slices.SortFunc(tickets, bytes.Compare)
	list := sha256.Sum256(bytes.Join(tickets, nil))
	key := func(e *entryRow) []byte {
		if e.Seed == nil {
			return bytes.Repeat([]byte{255}, sha256.Size)
		}
		sum := sha256.Sum256(slices.Concat(e.Seed, list[:], e.Ticket))
		return sum[:]
	}
	slices.SortStableFunc(entries, func(a, b *entryRow) int { return bytes.Compare(key(a), key(b)) })
}

// checkTurns finds whoever got units of an item while someone who came first, and wanted no more, still waited.
func checkTurns(v *Verdict, line []*entryRow, orders map[string]*orderRow) {
	var direct []*orderRow
	for _, order := range orders {
		if len(line) > 0 && !order.Offered && order.SaleID == line[0].SaleID && order.SKU == line[0].SKU {
			direct = append(direct, order)
		}
	}
	for i, e := range line {
		offer := orders[e.OrderID]
		if offer != nil && offer.Offered {
			v.Offers++
		}
		for _, behind := range line[i+1:] {
			got := orders[behind.OrderID]
			stillWaited := e.Status == "waiting" || e.Version > behind.Version
			if got != nil && got.Offered && e.Quantity <= behind.Quantity && stillWaited {
				v.PassedOver++
				v.addViolation(LineIsFair, "entry %+v was served before %+v", behind, e)
			}
		}
		if e.visit == nil {
			continue
		}
		for _, order := range direct {
			beforeOffer := offer == nil || order.CreatedAt.Before(offer.CreatedAt)
			if order.Quantity >= e.Quantity && e.visit.waitedAt(order.CreatedAt) && beforeOffer {
				v.PassedOver++
				v.addViolation(LineIsFair, "order %+v took units while entry %+v waited", order, e)
			}
		}
	}
}
