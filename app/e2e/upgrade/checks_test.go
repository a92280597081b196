//go:build upgrade

package upgrade

import (
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// awaitOutcome waits until an order has a status, with its terms unchanged. One that costs nothing may be paid instead.
func (u *upgrade) awaitOutcome(before openapi.Order, want sale.Status) {
	u.T.Helper()
	var after openapi.Order
	harness.Eventually(u.T, "the order of "+before.ShopperID+" is "+string(want), func() bool {
		if r := u.AsAdmin(http.MethodGet, "/orders/"+before.ID, nil); r.Status == http.StatusOK {
			after = r.Order(http.StatusOK)
		}
		return after.Status == want || before.Amount == 0 && after.Status == sale.Paid
	})
	terms := func(o openapi.Order) []any {
		return []any{
			o.SaleID, o.ShopperID, o.ShopperSource, o.SKU, o.Quantity, o.Amount, o.Currency, o.Metadata,
			o.CreatedAt, o.ExpiresAt, o.Offered,
		}
	}
	assert.Equal(u.T, terms(before), terms(after))
}

func (u *upgrade) checkExpiry() {
	for _, order := range u.inFlight.due {
		u.awaitOutcome(order, sale.Expired)
	}
}

func (u *upgrade) checkQueuedOrders() {
	for _, order := range u.inFlight.queued {
		u.awaitOutcome(order, sale.Unpaid)
		repeat := u.tryBuyWithRetry(order.ShopperID, order.SaleID, fields{"sku": order.SKU, "quantity": order.Quantity})
		assert.Equal(u.T, order.ID, repeat.Order(http.StatusOK).ID)
	}
}

func (u *upgrade) checkRevivals() {
	for _, order := range u.inFlight.late {
		paid := u.AwaitPayments(order, sale.PaymentApplied)
		assert.Equal(u.T, sale.Paid, paid.Status)
	}
	u.AwaitUnits(u.inFlight.lapsing, units{Paid: 2})
}

func (u *upgrade) checkEvents() {
	m := &u.inFlight
	arrives := func(id string, logged any, times int) {
		bodies := u.receiver.Await(u.T, id, times)
		var event any
		require.NoError(u.T, json.Unmarshal([]byte(bodies[len(bodies)-1]), &event))
		assert.Empty(u.T, changesOf(id, logged, event))
	}
	require.NotEmpty(u.T, m.unannounced)
	for id, logged := range m.undelivered {
		arrives(id, logged, 1)
	}
	awaited := slices.Clone(m.unannounced)
	harness.Eventually(u.T, "the events have reached the exchange", func() bool {
		if u.QueueDepth("warehouse") > 0 {
			id := u.TakeMessage("warehouse").MessageId
			awaited = slices.DeleteFunc(awaited, func(other string) bool { return other == id })
		}
		return len(awaited) == 0
	})

	require.NotEmpty(u.T, m.delivered)
	for id := range m.delivered {
		assert.Len(u.T, u.receiver.Await(u.T, id, 1), 1, "the upgrade must not send %s again", id)
	}
	u.AsAdmin(http.MethodPost, "/events/replay", fields{"delivery": "delivered"}).OK()
	for id, logged := range m.delivered {
		arrives(id, logged, 2)
	}
}

func (u *upgrade) checkLine() {
	id := u.inFlight.line
	offered := func(shopper string) openapi.Order {
		offer := u.AwaitOffer(shopper, id)
		assert.EqualValues(u.T, linePrice, offer.Amount)
		assert.Equal(u.T, "CNY", offer.Currency)
		assert.Equal(u.T, lineOfferWindow*time.Second, offer.ExpiresAt.Sub(offer.CreatedAt))
		assert.JSONEq(u.T, `{"for": "`+shopper+`"}`, string(offer.Metadata))
		return offer
	}
	first := offered("first")
	assert.EqualValues(u.T, 1, u.Place("second", id).Position)
	assert.EqualValues(u.T, 2, u.Join("newcomer", id).Position)
	assert.Equal(u.T, sale.EntryLeft, u.Place("leaver", id).Status)
	assert.Equal(u.T, sale.EntryBarred, u.Place("barred", id).Status)
	u.tryBuyWithRetry("passer-by", id).Conflict(sale.CodeSoldOut)
	u.OrderAction(first, "cancel").OK()
	offered("second")
}

func (u *upgrade) checkDraws() {
	r := &u.atRest
	// The commitment is the released binary's, since the sale has read as before.
	commitment := u.DrawRecord(r.comingDraw, "").Draw.Commitment
	u.tryBuyWithRetry("passer-by", r.comingDraw).Conflict(sale.CodeJoinLine)
	u.PatchSale(r.comingDraw, fields{"starts_at": harness.InFuture(-time.Second)}).OK()
	u.AwaitUnits(r.comingDraw, units{Unpaid: 2})

	var record openapi.DrawRecord
	harness.Eventually(u.T, "the record shows the winners", func() bool {
		record = u.DrawRecord(r.comingDraw, "")
		return len(record.Data) == len(r.drawnTickets) && record.Data[1].Status == sale.EntryOrdered
	})
	for _, winner := range record.Data[:2] {
		assert.EqualValues(u.T, 79900, u.AwaitOffer(r.drawnTickets[winner.Ticket], r.comingDraw).Amount)
	}
	u.RunCommand("draw", "verify", r.comingDraw, "--commitment", commitment, "--ticket", record.Data[4].Ticket)

	u.SetStock(r.heldDraw, 3).OK()
	u.AwaitUnits(r.heldDraw, units{Unpaid: 3})
	u.RunCommand("draw", "verify", r.heldDraw)
}

func (u *upgrade) checkEntryPrice() {
	id := u.atRest.repricedDraw
	u.PatchSale(id, fields{"items": []fields{{"sku": "42", "price": 99900}}}).OK()
	u.PatchSale(id, fields{"starts_at": harness.InFuture(-time.Second)}).OK()
	assert.EqualValues(u.T, 79900, u.AwaitOffer("entrant0", id).Amount, "the price at which she joined")
}

func (u *upgrade) checkLogins() {
	r := &u.atRest
	u.WhoIs(r.loggedOut.Token).Unauthorized()
	login := r.login
	if u.keepsRedis {
		u.TryCode(awaitingPhone, u.sms.Code(awaitingPhone)).OK()
	} else {
		u.WhoIs(login.Token).Unauthorized()
		login = u.logIn(signedInPhone)
	}
	assert.Equal(u.T, r.login.ShopperID, harness.DecodeOK[openapi.Shopper](u.WhoIs(login.Token)).ShopperID)
	u.buyByPhone(login).Order(http.StatusOK)
}

func (u *upgrade) checkRepeats() {
	r := &u.atRest
	sales := u.allSales()
	assert.Equal(u.T, r.keyed, harness.Decode[openapi.Sale](u.retry503(u.createWithKey), http.StatusCreated).ID)
	report := harness.DecodeOK[openapi.ImportReport](u.retry503(u.importSales))
	assert.Empty(u.T, report.Problems)
	assert.Equal(u.T, []openapi.ImportedSale{{ID: r.imported[0].ID}, {ID: r.imported[1].ID}}, report.Sales)
	assert.ElementsMatch(u.T, sales, u.allSales())

	payments := u.Count("SELECT COUNT(*) FROM payments")
	paid := u.ReadOrder(r.paid)
	u.payFor(r.paid)
	u.reportAmount("succeeded", "no such order", "stray", 5, "CNY")
	assert.Equal(u.T, payments, u.Count("SELECT COUNT(*) FROM payments"))
	assert.Equal(u.T, paid, u.ReadOrder(r.paid))
}

// checkTerms buys from sales that nobody has changed, so from the terms that the released binary gave their gates.
func (u *upgrade) checkTerms() {
	r := &u.atRest
	order := u.buyWithRetry("pardoned", r.open, fields{"sku": "42", "quantity": 2})
	assert.EqualValues(u.T, 2*79900, order.Amount)
	assert.Equal(u.T, "CNY", order.Currency)
	assert.Equal(u.T, 1200*time.Second, order.ExpiresAt.Sub(order.CreatedAt))
	assert.EqualValues(u.T, 100, u.buyWithRetry("spaced", r.open, fields{"sku": "42 "}).Amount)
	u.buyWithRetry("passer-by", r.imported[1].ID)

	u.tryBuyWithRetry("greedy", r.open, fields{"sku": "42", "quantity": 3}).
		Refused(http.StatusBadRequest, sale.CodeInvalid)
	u.tryBuyWithRetry("greedy", r.open, fields{"sku": "free"}).Conflict(sale.CodeSoldOut)
	u.tryBuyWithRetry("paid", r.open, fields{"sku": "42"}).Conflict(sale.CodeAlreadyOrdered)
	u.tryBuyWithRetry("script", r.open, fields{"sku": "42"}).NotEligible()
	u.tryBuyWithRetry("guest", r.members).NotEligible()

	u.tryBuyWithRetry("lapser", r.lapsed).NotEligible()
	u.PatchSale(r.lapsed, fields{"max_lapses": 2}).OK()
	u.buyWithRetry("lapser", r.lapsed)
}

func (u *upgrade) checkOpenings() {
	r := &u.atRest
	for _, closed := range []struct {
		id      string
		refusal sale.Code
		opening fields
	}{
		{r.scheduled, sale.CodeNotStarted, fields{"starts_at": harness.InFuture(-time.Second)}},
		{r.paused, sale.CodePaused, fields{"paused": false}},
		{r.settled, sale.CodeEnded, fields{"ends_at": harness.InFuture(time.Hour)}},
	} {
		u.tryBuyWithRetry("patient", closed.id).Conflict(closed.refusal)
		u.retry503(func() harness.Response { return u.PatchSale(closed.id, closed.opening) }).OK()
		assert.EqualValues(u.T, 79900, u.BuyWhenOpen("patient", closed.id).Amount)
	}
	u.AwaitUnits(r.scheduled, units{Available: 2, Unpaid: 1})
	u.AwaitUnits(r.paused, units{Available: 1, Unpaid: 2})
	u.AwaitUnits(r.settled, units{Paid: 1, Unpaid: 1})
}

func (u *upgrade) checkOldOrders() {
	r := &u.atRest
	u.awaitCleanAudit(r.open)
	before := u.Audit(r.open)
	u.AwaitStatus(u.payFor(r.unpaid), sale.Paid)
	u.Refund(r.paid, true).OK()
	u.reportAmount("refunded", r.owed.ID, "pay-"+r.owed.ID, r.owed.Amount, "CNY")
	u.AwaitPayments(r.owed, sale.PaymentRefunded)
	// A repeated refund must not put its units back a second time.
	u.Refund(r.owed, true)
	u.AwaitUnits(r.open, units{
		Available: before.Available + 2, Unpaid: before.Unpaid - 2, Paid: before.Paid, WrittenOff: before.WrittenOff,
	})
}

func (u *upgrade) checkAudience() {
	r := &u.atRest
	like := "/v1/sales/" + r.keyed + "/like"
	liking := harness.DecodeOK[openapi.Liking](u.AsShopper("other fan", http.MethodPut, like, nil))
	assert.EqualValues(u.T, 2, liking.Likes)
	newest := u.NewSale(1, fields{"shop_id": r.seller}, daysAhead(5))
	harness.Eventually(u.T, "the follower's feed has the new sale", func() bool {
		feed, _ := u.Feed("fan", "")
		return slices.Contains(feed, newest)
	})
}

func (u *upgrade) checkAudits() {
	for _, id := range u.allSales() {
		u.awaitCleanAudit(id)
	}
	harness.Eventually(u.T, "no work is left", func() bool {
		return u.QueueDepth("seckill.create") == 0 && u.Count("SELECT COUNT(*) FROM releases") == 0 &&
			len(u.Events("delivery=pending")) == 0
	})
	assert.Zero(u.T, u.QueueDepth("seckill.parked"))
	assert.Equal(u.T, 1, u.Count("SELECT COUNT(*) FROM orders WHERE status = 'rejected'"), "only the one from before")
}
