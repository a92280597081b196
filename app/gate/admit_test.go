package gate

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

// These tests cover admit.lua.

func TestGrantQueuesTheOrderAndTakesItsUnits(t *testing.T) {
	f := openSale(t)
	request := f.request(sale.Attempt{Shopper: shopper("a\n:n"), Quantity: 2, Metadata: `{"a":1}`, RequestKey: "key"})
	before := f.status()

	decisions, err := f.gate.Admit(f.ctx, []Request{request})
	require.NoError(t, err)

	require.True(t, decisions[0].Granted())
	order, after := decisions[0].Order, f.status()
	assert.WithinRange(t, order.CreatedAt, before.Now, after.Now)
	assert.Equal(t, &sale.Order{
		ID: request.OrderID, Shopper: request.Shopper, SKU: hat, Quantity: 2, Amount: 500, Currency: "CNY",
		Metadata: `{"a":1}`, RequestKey: "key", CreatedAt: order.CreatedAt, ExpiresAt: order.CreatedAt.Add(time.Minute),
		Epoch: firstEpoch, Status: sale.Queued, Generation: 1,
	}, order)
	assert.Equal(t, 2, f.usedHats())
	assert.EqualValues(t, 1, after.Holds)
	assert.EqualValues(t, 1, after.Queued)
	assert.Greater(t, after.Activity, before.Activity)
}

// The attempt begins with every fault at once. Each step checks which one is reported, and then mends it.
func TestRefusalsComeInOrderOfPrecedence(t *testing.T) {
	f := unloadedSale(t, hidden, withScarf, needsVIP, maxLapses(1), ended, paused, draw, notStarted, stock(0))
	f.load(firstEpoch, f.ledgerOrder("ann", 1, sale.Expired))
	attempt := sale.Attempt{Shopper: shopper("ann"), Quantity: 4, Blocked: true, Price: new(int64(249))}
	past, future := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)

	steps := []struct {
		want error
		mend edit
	}{
		{sale.ErrNoSuchSale, func(s *sale.Sale) { s.VisibleAt = past }},
		{sale.ErrSKURequired, func(*sale.Sale) { attempt.SKU = "glove" }},
		{sale.ErrUnknownSKU, func(*sale.Sale) { attempt.SKU = hat }},
		{sale.ErrBlocked, func(*sale.Sale) { attempt.Blocked = false }},
		{sale.ErrLacksClaim, func(*sale.Sale) { attempt.Claims = sale.NewClaims([]string{"vip"}) }},
		{sale.ErrTooManyLapses, maxLapses(2)},
		{sale.ErrOverMaxQuantity, func(*sale.Sale) { attempt.Quantity = 3 }},
		{sale.ErrEnded, func(s *sale.Sale) { s.EndsAt = future }},
		{sale.ErrPaused, func(s *sale.Sale) { s.Paused = false }},
		{sale.ErrJoinLine, func(s *sale.Sale) { s.Mode = sale.Race }},
		{sale.ErrNotStarted, func(s *sale.Sale) { s.StartsAt = past }},
		{sale.ErrPriceChanged, func(*sale.Sale) { attempt.Price = new(int64(250)) }},
		{sale.ErrSoldOut, stock(2)},
		{sale.ErrInsufficientStock, stock(3)},
	}
	require.Len(t, steps, len(refusalByCode))
	for _, step := range steps {
		require.Equal(t, Decision{Refusal: step.want}, f.admit(attempt))
		require.Zero(t, f.usedHats())
		f.change(step.mend)
	}
	f.buy(attempt)
}

func TestTestShoppersAndRealSalesNeverMeet(t *testing.T) {
	tester := sale.Attempt{Shopper: sale.Shopper{Source: sale.SourceTest, ID: "ann"}, Quantity: 1}
	lookalike := hats("test:ann", 1)
	assert.Equal(t, []error{sale.ErrNoSuchSale, nil}, refusalsOf(openSale(t).admitAll(tester, lookalike)))
	assert.Equal(t, []error{nil, sale.ErrNoSuchSale}, refusalsOf(openSale(t, testSale).admitAll(tester, lookalike)))
}

func TestAgreedPriceMustMatchExactly(t *testing.T) {
	for name, c := range map[string]struct {
		price    int64
		currency string
		want     error
	}{
		"the price":                  {250, "", nil},
		"the price and its currency": {250, "CNY", nil},
		"another currency":           {250, "USD", sale.ErrPriceChanged},
		"a lower price":              {25, "", sale.ErrPriceChanged},
		"a higher price":             {2500, "CNY", sale.ErrPriceChanged},
		"nothing to pay":             {0, "", sale.ErrPriceChanged},
	} {
		t.Run(name, func(t *testing.T) {
			attempt := hats("ann", 1)
			attempt.Price, attempt.Currency = &c.price, c.currency
			assert.Equal(t, c.want, openSale(t).admit(attempt).Refusal)
		})
	}
}

func TestBatchIsDecidedInOrderAndNeverOversells(t *testing.T) {
	f := openSale(t, stock(4), withScarf)
	scarves := sale.Attempt{Shopper: shopper("eve"), SKU: scarf, Quantity: 2}

	decisions := f.admitAll(hats("ann", 3), hats("bob", 2), hats("cat", 1), hats("dan", 1), scarves)

	assert.Equal(t, []error{nil, sale.ErrInsufficientStock, nil, sale.ErrSoldOut, nil}, refusalsOf(decisions))
	assert.Equal(t, 4, f.usedHats())
	assert.EqualValues(t, 2, f.status().Item(scarf).Used)
}

func TestLargestBatchFitsInOneCall(t *testing.T) {
	f := openSale(t, stock(MaxBatch), maxLapses(1))
	attempts := make([]sale.Attempt, MaxBatch)
	for i := range attempts {
		attempts[i] = withKey(hats(fmt.Sprint(i), 1), "key")
	}
	var orders []sale.Order
	for _, decision := range f.admitAll(attempts...) {
		require.True(t, decision.Granted())
		orders = append(orders, expired(*decision.Order))
	}
	assert.Equal(t, MaxBatch, f.usedHats())
	assert.Equal(t, MaxBatch, f.release(orders...))
}

func TestRepeatInTheSameBatchGetsTheFirstOrder(t *testing.T) {
	f := openSale(t)
	decisions := f.admitAll(hats("ann", 1), hats("bob", 1), hats("ann", 2))
	first := decisions[0].Order
	assert.Equal(t, Decision{HeldOrder: first.ID, Order: first}, decisions[2])
	assert.Equal(t, 2, f.usedHats())
}

func TestWinnerWhoRetriesIsNeverToldThatTheyLost(t *testing.T) {
	f := openSale(t, stock(1))
	order := f.buy(hats("ann", 1))
	f.change(ended, paused, needsVIP)
	retry := hats("ann", 4)
	retry.Blocked = true

	assert.Equal(t, Decision{HeldOrder: order.ID, Order: &order}, f.admit(retry), "while queued")
	require.NoError(t, f.gate.ClearQueued(f.ctx, []*sale.Order{&order}))
	assert.Equal(t, Decision{HeldOrder: order.ID}, f.admit(retry), "once recorded")
	assert.Equal(t, 1, f.usedHats())
}

func TestRequestKeyMakesOnlyOneOrderForItsShopper(t *testing.T) {
	f := openSale(t)
	closed := f.buy(withKey(hats("ann", 1), "key"))
	f.release(expired(closed))

	decisions := f.admitAll(hats("cat", 1), withKey(hats("bob", 1), "key"), withKey(hats("ann", 1), "key"))
	assert.True(t, decisions[0].Granted())
	assert.True(t, decisions[1].Granted(), "another shopper may use the same key")
	assert.Equal(t, Decision{HeldOrder: closed.ID}, decisions[2])

	f.buy(withKey(hats("ann", 1), "new key"))
	assert.Equal(t, Decision{HeldOrder: closed.ID}, f.admit(withKey(hats("ann", 1), "key")), "not the live order")
}

func TestSalesInOneCallAreDecidedApart(t *testing.T) {
	large := openSale(t)
	small := addSale(t, large.gate, 2, stock(1), func(s *sale.Sale) { s.Currency = "USD" })
	small.load(firstEpoch + 1)
	closed := addSale(t, large.gate, 3)
	damaged := addSale(t, large.gate, 4)
	damaged.load(firstEpoch)
	damaged.setField("state", "terms", "cut short")

	decisions, err := large.gate.Admit(t.Context(), []Request{
		large.request(hats("ann", 1)), small.request(hats("ann", 1)),
		closed.request(hats("ann", 1)), damaged.request(hats("ann", 1)),
		small.request(hats("bob", 1)), large.request(hats("bob", 2)),
	})
	require.NoError(t, err)

	require.True(t, decisions[0].Granted())
	require.True(t, decisions[1].Granted())
	assert.Equal(t, "CNY", decisions[0].Order.Currency)
	assert.Equal(t, "USD", decisions[1].Order.Currency)
	assert.Equal(t, ErrClosed, decisions[2].Err)
	assert.ErrorContains(t, decisions[3].Err, "admit.lua")
	assert.Equal(t, sale.ErrSoldOut, decisions[4].Refusal)
	assert.True(t, decisions[5].Granted())
	assert.Equal(t, []int{3, 1, 0}, []int{large.usedHats(), small.usedHats(), damaged.usedHats()})
	assert.Equal(t, []int64{2, 1}, []int64{large.status().Holds, small.status().Holds})
}

func TestUnitsAreKeptForTheLineOnlyIfItCanUseThem(t *testing.T) {
	for name, c := range map[string]struct {
		left, wanted int64
		want         error
	}{
		"just enough for the line": {left: 2, wanted: 2, want: sale.ErrSoldOut},
		"more than enough":         {left: 10, wanted: 2, want: sale.ErrSoldOut},
		"too few for the line":     {left: 1, wanted: 2, want: nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := openSale(t, stock(c.left), withScarf)
			f.joinLine(c.wanted)
			assert.Equal(t, c.want, f.admit(hats("ann", 1)).Refusal)
			f.buy(sale.Attempt{Shopper: shopper("bob"), SKU: scarf, Quantity: 1})
		})
	}
}

func TestOfferTakesKeptUnitsAndNamesItsEntry(t *testing.T) {
	f := openSale(t, func(s *sale.Sale) { s.OfferWindow = time.Hour })
	f.joinLine(1)

	order := f.offer(0, hats("ann", 1), hats("bob", 2))[1].Order

	require.NotNil(t, order)
	assert.True(t, order.Offered)
	assert.EqualValues(t, 2, order.Entry)
	assert.Equal(t, time.Hour, order.ExpiresAt.Sub(order.CreatedAt))
	assert.Equal(t, 3, f.usedHats())
}

func TestOfferCostsTheLowerOfTheAgreedAndCurrentPrices(t *testing.T) {
	for agreed, want := range map[int64]int64{90: 90, 250: 250, 1000: 250} {
		attempt := hats("ann", 1)
		attempt.Price = &agreed
		order := openSale(t).offer(0, attempt)[0].Order
		require.NotNil(t, order)
		assert.Equal(t, want, order.Amount, "agreed to %d", agreed)
	}
}

func TestOffersStopAtTheFirstThatIsNotGranted(t *testing.T) {
	t.Run("too few units", func(t *testing.T) {
		decisions := openSale(t, stock(2)).offer(0, hats("ann", 1), hats("bob", 2), hats("cat", 1))
		assert.Equal(t, []error{nil, sale.ErrInsufficientStock, sale.ErrSoldOut}, refusalsOf(decisions))
	})
	t.Run("the shopper has an order", func(t *testing.T) {
		f := openSale(t)
		order := f.buy(hats("ann", 1))
		decisions := f.offer(0, hats("ann", 1), hats("bob", 1))
		assert.Equal(t, order.ID, decisions[0].HeldOrder)
		assert.Equal(t, sale.ErrSoldOut, decisions[1].Refusal)
	})
}

func TestOffersFromAnOlderLineAreRefused(t *testing.T) {
	for version, want := range map[int64]error{6: sale.ErrSoldOut, 7: nil, 8: nil} {
		f := openSale(t)
		f.setLine(7, f.status(), 1)
		assert.Equal(t, want, f.offer(version, hats("ann", 1))[0].Refusal, "version %d", version)
	}
}

func TestOffersAndRevivalsSkipTheChecksThatAreOnlyForPurchases(t *testing.T) {
	for name, c := range map[string]struct {
		edit           edit
		offer, revival error
	}{
		"hidden":          {edit: hidden},
		"a draw":          {edit: draw},
		"a claim":         {edit: needsVIP},
		"too many lapses": {edit: maxLapses(1)},
		"over the limit":  {edit: func(s *sale.Sale) { s.MaxQuantity = 1 }},
		"not started":     {edit: notStarted, offer: sale.ErrNotStarted},
		"paused":          {edit: paused, offer: sale.ErrPaused},
		"ended":           {edit: ended, offer: sale.ErrEnded},
		"sold out":        {edit: stock(0), offer: sale.ErrSoldOut, revival: sale.ErrSoldOut},
	} {
		t.Run(name, func(t *testing.T) {
			f := unloadedSale(t, c.edit)
			bobs := f.ledgerOrder("bob", 2, sale.Expired)
			f.load(firstEpoch, f.ledgerOrder("ann", 1, sale.Expired), bobs)
			assert.Equal(t, c.offer, f.offer(0, hats("ann", 2))[0].Refusal)
			assert.Equal(t, c.revival, f.revive(bobs).Refusal)
		})
	}
}

func TestRevivalHoldsTheNextGenerationOnce(t *testing.T) {
	f := openSale(t)
	order := expired(f.buy(hats("ann", 2)))
	f.release(order)

	revived := f.revive(order)

	require.True(t, revived.Granted())
	assert.Equal(t, order.ID, revived.Order.ID)
	assert.EqualValues(t, 2, revived.Order.Generation)
	assert.Equal(t, Decision{HeldOrder: order.ID, Order: revived.Order}, f.revive(order))
	assert.Equal(t, 2, f.usedHats())
}

func TestRevivalYieldsToTheLineUntilTheSaleEnds(t *testing.T) {
	f := openSale(t)
	order := f.ledgerOrder("ann", 1, sale.Expired)
	f.joinLine(1)
	assert.Equal(t, sale.ErrSoldOut, f.revive(order).Refusal)
	f.change(ended)
	assert.NotNil(t, f.revive(order).Order)
}
