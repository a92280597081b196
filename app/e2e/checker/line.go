package checker

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"slices"
	"time"
)

// A Joiner is a shopper in the line of one sale. The crowd's joiners come only once.
type Joiner struct {
	SaleID  string `db:"sale_id"`
	Shopper string `db:"shopper_id"`
}

// A stay is what a joiner was told.
type stay struct {
	placedAt time.Time
	// mayLeave is set before they ask to leave, and hasLeft once they are told that they have.
	mayLeave, hasLeft bool
}

// Placed notes that a shopper was told that they have a place.
func (j *Journal) Placed(who Joiner) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stays[who] = &stay{placedAt: time.Now()}
}

// Leaving notes that a placed shopper asks to leave, and again if they are told that they have.
func (j *Journal) Leaving(who Joiner, hasLeft bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stays[who].mayLeave, j.stays[who].hasLeft = true, hasLeft
}

type entryRow struct {
	Joiner
	Number   int64  `db:"number"`
	Ticket   []byte `db:"ticket"`
	SKU      string `db:"sku"`
	Quantity int64  `db:"quantity"`
	Status   string `db:"status"`
	OrderID  string `db:"order_id"`
	Version  int64  `db:"version"`
	// Seed is set for an entry that was in a draw.
	Seed []byte `db:"seed"`
}

// checkLines reads the entries after the orders, so one whose order is missing is work in flight.
func (c Checker) checkLines(ctx context.Context, v *Verdict, orders map[string]*orderRow, items []itemRow) error {
	var entries []*entryRow
	if err := c.MySQL.SelectContext(ctx, &entries, `SELECT CONCAT('sale_', sale_id) AS sale_id, shopper_id, number, ticket, sku, quantity, status, order_id, e.version,
		IF(drawn AND number <= draw_length AND (status = 'waiting' OR e.version > draw_version), draw_seed, NULL) AS seed
		FROM entries e JOIN sales s ON s.id = e.sale_id ORDER BY number`); err != nil {
		return err
	}
	first := map[Joiner]*entryRow{}
	for _, e := range entries {
		first[e.Joiner] = cmp.Or(first[e.Joiner], e)
		if order := orders[e.OrderID]; e.Status == "ordered" && (order == nil || order.Shopper != e.Shopper) {
			v.breach(LineIsFair, "entry %+v closed with the order %+v", e, order)
		}
	}
	v.Joins = len(c.Journal.stays)
	for who, told := range c.Journal.stays {
		if e := first[who]; e == nil || e.Status == "barred" || e.Status == "left" && !told.mayLeave || told.hasLeft && e.Status == "waiting" {
			v.Lost++
			v.breach(NeverLost, "%+v was told %+v, and their entry is %+v", who, told, e)
		}
	}
	shuffle(entries)
	for _, item := range items {
		line := slices.DeleteFunc(slices.Clone(entries), func(e *entryRow) bool { return (Item{e.SaleID, e.SKU}) != item.Item })
		c.checkTurns(v, line, orders)
		for _, e := range line {
			if e.Status == "waiting" && e.Quantity <= item.Stock-item.Used {
				v.Stranded += e.Quantity
				v.breach(NeverUndersold, "entry %+v waits, though there is enough of %+v", e, item)
			}
		}
	}
	return nil
}

// shuffle puts the entries of a draw first, in the order that the manual gives them. A run has one draw.
func shuffle(entries []*entryRow) {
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
		return new(sha256.Sum256(slices.Concat(e.Seed, list[:], e.Ticket)))[:]
	}
	slices.SortStableFunc(entries, func(a, b *entryRow) int { return bytes.Compare(key(a), key(b)) })
}

// checkTurns finds whoever got units of an item while someone who came first, and wanted no more, still waited.
func (c Checker) checkTurns(v *Verdict, line []*entryRow, orders map[string]*orderRow) {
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
			if got := orders[behind.OrderID]; got != nil && got.Offered && e.Quantity <= behind.Quantity && (e.Status == "waiting" || e.Version > behind.Version) {
				v.PassedOver++
				v.breach(LineIsFair, "entry %+v was served before %+v", behind, e)
			}
		}
		// A joiner who repeats a request can have a second entry, of which they were never told.
		told := c.Journal.stays[e.Joiner]
		if told == nil || told.mayLeave || slices.ContainsFunc(line[:i], func(earlier *entryRow) bool { return earlier.Joiner == e.Joiner }) {
			continue
		}
		for _, order := range direct {
			if order.Quantity >= e.Quantity && order.CreatedAt.After(told.placedAt) && (offer == nil || order.CreatedAt.Before(offer.CreatedAt)) {
				v.PassedOver++
				v.breach(LineIsFair, "order %+v took units while entry %+v waited", order, e)
			}
		}
	}
}
