package sale_test

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"seckill/app/platform/random"
	"seckill/app/sale"
)

// The numbers are small, so that steps often meet on the same shopper, order and unit.
const (
	stock         = 4
	maxLapses     = 2
	shopperCount  = 4
	directOrders  = 8
	paymentWindow = 10 * time.Minute
	saleLength    = 6 * paymentWindow
	memberClaim   = "member"
)

// A machine takes each step on both the store and the model. Rapid calls its exported methods in a
// random order, and calls Check after each.
type machine struct {
	store   *store
	model   *model
	random  rand.Source
	history history
	// offers are all the offers made. The first deliveredOffers of them have been sent to the store.
	offers          []*sale.Order
	deliveredOffers int
}

func newMachine(mode sale.Mode, reached map[string]bool) *machine {
	m := &model{
		now:         start,
		startsAt:    start,
		endsAt:      start.Add(saleLength),
		maxQuantity: 2,
		awaitsDraw:  mode == sale.Draw,
		orders:      map[sale.OrderID]*modelOrder{},
		reached:     reached,
	}
	if mode == sale.Draw {
		m.startsAt = start.Add(paymentWindow)
	}
	s := sale.Sale{
		Mode:        mode,
		Currency:    "CNY",
		StartsAt:    m.startsAt,
		EndsAt:      m.endsAt,
		MaxQuantity: m.maxQuantity,
		MaxLapses:   maxLapses,
		Items:       []sale.Item{{SKU: sku, Price: price, Stock: stock}},
	}
	return &machine{
		store:   &store{sale: s, orders: map[sale.OrderID]sale.Order{}},
		model:   m,
		random:  random.Seeded(1),
		history: newHistory(),
	}
}

// Orders and payments.

func (x *machine) RecordOrders(t *rapid.T) {
	queued := rapid.SliceOfN(rapid.Custom(x.drawOrder), 1, 3).Draw(t, "orders")
	x.record(t, queued)
}

func (x *machine) record(t *rapid.T, queued []*sale.Order) {
	if x.model.settled {
		t.Skip("a settled sale has no gate to admit orders")
	}
	x.model.record(queued)
	for _, order := range x.store.record(t, x.model.now, queued) {
		x.checkDeadline(t, order)
	}
}

func (x *machine) ApplyCommands(t *rapid.T) {
	commands := rapid.SliceOfN(rapid.Custom(x.drawCommand), 1, 5).Draw(t, "commands")
	x.apply(t, commands...)
}

// Pay is one of the commands too. It has its own step because most of the rare cases need a payment.
func (x *machine) Pay(t *rapid.T) {
	order := x.drawOrder(t)
	x.apply(t, sale.Command{Action: sale.PaymentSucceeded, OrderID: order.ID, Payment: drawPayment(t, order)})
}

func (x *machine) ExpireAll(t *rapid.T) { x.applyToAll(t, sale.Expire) }

func (x *machine) applyToAll(t *rapid.T, action sale.Action) {
	var commands []sale.Command
	for _, id := range x.store.orderIDs() {
		commands = append(commands, sale.Command{Action: action, OrderID: id})
	}
	x.apply(t, commands...)
}

func (x *machine) apply(t *rapid.T, commands ...sale.Command) {
	x.store.transact(t, x.model.now, func(aggregate *sale.Aggregate) {
		for _, c := range commands {
			order := aggregate.Order(c.OrderID)
			if order != nil {
				c.Generation = order.Generation + 1
			}
			want := x.model.apply(c)
			err := aggregate.Apply(c)
			same(t, want, codeOf(err), "the result for", c.OrderID)

			usesDeadline := c.Action == sale.StartCheckout || c.Action == sale.EndSession || c.Action == sale.Expire
			if usesDeadline && err == nil && order.Status == sale.Unpaid {
				x.checkDeadline(t, order)
			}
		}
	})
}

// GrantRevival delivers the gate's grant, which may be a repeat, or from before a rebuild.
func (x *machine) GrantRevival(t *rapid.T) {
	grant, recorded := x.store.orders[x.drawOrder(t).ID]
	if !recorded {
		t.Skip("the order is not recorded")
	}
	isNew := !rarely(t, "repeat")
	trusted := !rarely(t, "dropped by a rebuild")
	if isNew {
		grant.Generation++
	}
	if isNew && trusted {
		x.model.decidePendingPayments(grant.ID, true)
	}
	x.store.transact(t, x.model.now, func(aggregate *sale.Aggregate) { aggregate.Revive(&grant, trusted) })
}

// Time and the sale's terms.

func (x *machine) Wait(t *rapid.T) {
	waits := []time.Duration{time.Minute / 2, paymentWindow - time.Minute, paymentWindow}
	x.model.now = x.model.now.Add(rapid.SampledFrom(waits).Draw(t, "wait"))
}

func (x *machine) ExtendDeadlines(t *rapid.T) {
	extension := rapid.SampledFrom([]time.Duration{time.Minute, paymentWindow + time.Minute}).Draw(t, "extension")
	x.model.extendedUntil = later(x.model.extendedUntil, x.model.now.Add(extension))
	x.store.sale.ExtendedUntil = x.model.extendedUntil
}

func (x *machine) ChangeTerms(t *rapid.T) {
	x.model.maxQuantity = 2
	if rarely(t, "one each") {
		x.model.maxQuantity = 1
	}
	x.model.membersOnly = rarely(t, "members only")
	x.store.sale.MaxQuantity = x.model.maxQuantity
	x.store.sale.RequiredClaim = ""
	if x.model.membersOnly {
		x.store.sale.RequiredClaim = memberClaim
	}
}

// SettleOrReopen ends the sale and closes all that is in flight, or moves the end into the future.
func (x *machine) SettleOrReopen(t *rapid.T) {
	m := x.model
	if m.settled {
		m.endsAt = m.now.Add(saleLength)
	} else {
		if !rarely(t, "settle") {
			t.Skip("most steps should find the sale open")
		}
		m.now = later(m.now, m.endsAt).Add(saleLength)
		x.applyToAll(t, sale.Expire)
		x.applyToAll(t, sale.RefuseRevival)
	}
	m.settled = !m.settled
	x.store.sale.Settled = m.settled
	x.store.sale.EndsAt = m.endsAt
}

// The line.

// changeLine holds the draw first if it is due, as the ledger does.
func (x *machine) changeLine(t *rapid.T, work func(*sale.Aggregate)) {
	x.model.holdDrawIfDue()
	x.store.transact(t, x.model.now, func(aggregate *sale.Aggregate) {
		aggregate.HoldDrawIfDue()
		work(aggregate)
	})
}

func (x *machine) Join(t *rapid.T) {
	x.changeLine(t, func(aggregate *sale.Aggregate) {
		for range rapid.IntRange(1, 2).Draw(t, "joins") {
			x.join(t, aggregate, drawShopper(t), rapid.Int64Range(1, 2).Draw(t, "quantity"))
		}
	})
}

func (x *machine) join(t *rapid.T, aggregate *sale.Aggregate, shopper sale.Shopper, quantity int64) {
	attempt := sale.Attempt{Shopper: shopper, Quantity: quantity}
	isMember := !rarely(t, "not a member")
	if isMember {
		attempt.Claims = sale.NewClaims([]string{memberClaim})
	}
	want := x.model.join(shopper, quantity, isMember)
	entry, err := aggregate.Join(attempt, x.random)
	same(t, want, codeOf(err), "the result of a join by", shopper)
	if err == nil {
		same(t, x.model.waitingEntryOf(shopper).number, entry.Number, "the entry of", shopper)
	}
}

// Leave may be followed at once by a join for the same quantity, which only its number tells apart.
func (x *machine) Leave(t *rapid.T) {
	shopper := drawShopper(t)
	entry := x.model.waitingEntryOf(shopper)
	x.changeLine(t, func(aggregate *sale.Aggregate) {
		x.model.leave(shopper)
		require.NoError(t, aggregate.Leave(shopper, 1))
	})
	if entry != nil && rapid.Bool().Draw(t, "rejoin") {
		x.changeLine(t, func(aggregate *sale.Aggregate) { x.join(t, aggregate, shopper, entry.quantity) })
	}
}

// MakeOffers only queues its offers, so other steps can come before they are recorded.
func (x *machine) MakeOffers(t *rapid.T) {
	if x.model.now.Before(x.model.startsAt) || !x.model.now.Before(x.model.endsAt) {
		t.Skip("offers are made only while the sale is open")
	}
	var shoppers []sale.Shopper
	facts := map[sale.Shopper]sale.ShopperFacts{}
	for _, entry := range x.store.waitingEntries() {
		shoppers = append(shoppers, entry.Shopper)
		facts[entry.Shopper] = x.drawFacts(t, entry.Shopper)
	}
	if x.store.sale.Mode == sale.Draw {
		shoppers = rapid.Permutation(shoppers).Draw(t, "drawn order")
	}
	x.changeLine(t, func(aggregate *sale.Aggregate) {
		want := x.model.allocate(shoppers, facts)
		var got []int64
		for _, entry := range aggregate.Allocate(aggregate.Sale.Items[0].Available(), shoppers, facts) {
			got = append(got, entry.Number)
			offer := x.newOrder(fmt.Sprint("offer", len(x.offers)), entry.Shopper, entry.Quantity)
			offer.Offered = true
			offer.Entry = entry.Number
			x.offers = append(x.offers, offer)
		}
		require.Equal(t, want, got, "the entries that get an offer")
	})
}

func (x *machine) RecordOffers(t *rapid.T) {
	if x.deliveredOffers == len(x.offers) {
		t.Skip("no offer is queued")
	}
	x.record(t, x.offers[x.deliveredOffers:])
	x.deliveredOffers = len(x.offers)
}
