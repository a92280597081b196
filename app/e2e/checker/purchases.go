package checker

import (
	"time"
)

// A Purchase is a request to order, as the crowd sent it.
type Purchase struct {
	// Key is both its Idempotency-Key and its label, or empty.
	Key Label
	// Price is the price of one unit that it agreed to, or zero if it named none.
	Price  int64
	SentAt time.Time
}

// A replay is a keyed purchase that got a closed order.
type replay struct {
	key     Label
	orderID string
}

// RecordKey notes a purchase's key before it is sent, since it may make orders that the crowd is never told of.
func (j *Journal) RecordKey(key Label) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.keys[key] = true
}

// RecordPurchase notes the response to a purchase. isNew is true for a 202.
func (j *Journal) RecordPurchase(purchase Purchase, order Order, isNew bool) {
	j.mu.Lock()
	c, closed := j.closed[order.ID]
	switch {
	case !order.live() && purchase.Key != "":
		j.replays[replay{purchase.Key, order.ID}] = true
	case !order.live(), closed && c.at.Before(purchase.SentAt) && order.Version <= c.version:
		j.verdict.addViolation(RepeatsAreSafe, "a purchase got the closed order %s", order.ID)
	}
	if isNew && j.accepted[order.ID] {
		j.verdict.addViolation(RepeatsAreSafe, "order %s got 202 twice", order.ID)
	}
	if isNew && purchase.Price != 0 && order.Amount != purchase.Price*order.Quantity {
		j.verdict.addViolation(MoneyAccounted, "order %+v was made by a purchase at the price %d",
			order, purchase.Price)
	}
	j.accepted[order.ID] = j.accepted[order.ID] || isNew
	j.mu.Unlock()
	j.RecordOrder(order)
}

// checkKeys checks that a key made at most one order, and got no closed order but that one.
func (c Checker) checkKeys(v *Verdict, orders map[string]*orderRow) {
	made := map[Label][]*orderRow{}
	for _, order := range orders {
		if !c.Journal.keys[order.Label] {
			continue
		}
		for _, other := range made[order.Label] {
			if other.Epoch != order.Epoch {
				v.Remade++
			} else {
				v.addViolation(RepeatsAreSafe, "the key %s made the orders %s and %s", order.Label, other.ID, order.ID)
			}
		}
		made[order.Label] = append(made[order.Label], order)
	}
	v.Keyed, v.Replays = len(made), len(c.Journal.replays)
	for r := range c.Journal.replays {
		if order := orders[r.orderID]; order != nil && order.Label != r.key {
			v.addViolation(RepeatsAreSafe, "the key %s got the closed order %s, which it did not make",
				r.key, r.orderID)
		}
	}
}
