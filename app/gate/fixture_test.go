package gate

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testenv"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	hat   = "hat"
	scarf = "scarf"
	// firstEpoch leaves room for an earlier epoch.
	firstEpoch = 5
)

// A fixture is one sale and its gate. Its methods fail the test on an unexpected error.
type fixture struct {
	t      *testing.T
	ctx    context.Context //nolint:containedctx // it is the test's own
	gate   *Gate
	sale   *sale.Sale
	random rand.Source
}

// An edit changes the sale before the gate is loaded.
type edit func(*sale.Sale)

func hidden(s *sale.Sale)     { s.VisibleAt = time.Now().Add(time.Hour) }
func notStarted(s *sale.Sale) { s.StartsAt = time.Now().Add(time.Hour) }
func ended(s *sale.Sale)      { s.EndsAt = time.Now().Add(-time.Hour) }
func paused(s *sale.Sale)     { s.Paused = true }
func draw(s *sale.Sale)       { s.Mode = sale.Draw }
func testSale(s *sale.Sale)   { s.Test = true }
func needsVIP(s *sale.Sale)   { s.RequiredClaim = "vip" }
func withScarf(s *sale.Sale)  { s.Items = append(s.Items, sale.Item{SKU: scarf, Price: 900, Stock: 5}) }

func stock(hats int64) edit     { return func(s *sale.Sale) { s.Items[0].Stock = hats } }
func maxLapses(most int64) edit { return func(s *sale.Sale) { s.MaxLapses = most } }

// unloadedSale is a running sale of 10 hats at 250 CNY, at most 3 an order, that has no keys in Redis yet.
func unloadedSale(t *testing.T, edits ...edit) *fixture {
	t.Helper()
	g, err := New(testenv.RedisURL(t), testenv.UniqueName())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, g.Close()) })
	return addSale(t, g, 1, edits...)
}

// openSale is unloadedSale with an open gate.
func openSale(t *testing.T, edits ...edit) *fixture {
	t.Helper()
	f := unloadedSale(t, edits...)
	f.load(firstEpoch)
	return f
}

func addSale(t *testing.T, g *Gate, id sale.ID, edits ...edit) *fixture {
	now := time.Now()
	s := &sale.Sale{
		ID:            id,
		Currency:      "CNY",
		VisibleAt:     now.Add(-3 * time.Hour),
		StartsAt:      now.Add(-2 * time.Hour),
		EndsAt:        now.Add(2 * time.Hour),
		MaxQuantity:   3,
		PaymentWindow: time.Minute,
		Mode:          sale.Race,
		Items:         []sale.Item{{SKU: hat, Price: 250, Stock: 10}},
		TermsVersion:  3,
	}
	for _, edit := range edits {
		edit(s)
	}
	t.Cleanup(func() { assert.NoError(t, g.redis.Unlink(context.Background(), g.keys(id)...).Err()) })
	return &fixture{t: t, ctx: t.Context(), gate: g, sale: s, random: random.Seeded(1)}
}

func (f *fixture) beginLoading(epoch int64) Loader {
	f.t.Helper()
	loader, err := f.gate.BeginLoading(f.ctx, f.sale.ID, epoch)
	require.NoError(f.t, err)
	return loader
}

func (f *fixture) load(epoch int64, orders ...sale.Order) {
	f.t.Helper()
	loader := f.beginLoading(epoch)
	require.NoError(f.t, loader.Add(f.ctx, orders))
	require.NoError(f.t, loader.Open(f.ctx, f.sale))
}

// change gives the gate the next version of the sale.
func (f *fixture) change(edits ...edit) {
	f.t.Helper()
	for _, edit := range edits {
		edit(f.sale)
	}
	f.sale.TermsVersion++
	require.NoError(f.t, f.gate.SetTerms(f.ctx, f.sale))
}

func shopper(name string) sale.Shopper { return sale.Shopper{Source: sale.SourceJWT, ID: name} }

// hats is a shopper's attempt to buy so many hats.
func hats(name string, quantity int64) sale.Attempt {
	return sale.Attempt{Shopper: shopper(name), SKU: hat, Quantity: quantity}
}

func withKey(attempt sale.Attempt, key sale.RequestKey) sale.Attempt {
	attempt.RequestKey = key
	return attempt
}

func (f *fixture) newOrderID() sale.OrderID {
	return sale.NewOrderID(f.sale.ID, time.Now(), f.random)
}

func (f *fixture) request(attempt sale.Attempt) Request {
	return Request{Sale: f.sale.ID, OrderID: f.newOrderID(), Attempt: attempt}
}

// ledgerOrder is an order of hats that the gate has not seen.
func (f *fixture) ledgerOrder(name string, quantity int64, status sale.Status) sale.Order {
	return sale.Order{
		ID: f.newOrderID(), Shopper: shopper(name), SKU: hat, Quantity: quantity, Status: status, Generation: 1,
	}
}

// admitAll decides the attempts in one call.
func (f *fixture) admitAll(attempts ...sale.Attempt) []Decision {
	f.t.Helper()
	var requests []Request
	for _, attempt := range attempts {
		requests = append(requests, f.request(attempt))
	}
	decisions, err := f.gate.Admit(f.ctx, requests)
	require.NoError(f.t, err)
	return decisions
}

func (f *fixture) admit(attempt sale.Attempt) Decision {
	f.t.Helper()
	return f.admitAll(attempt)[0]
}

// buy is admit for an attempt that must be granted.
func (f *fixture) buy(attempt sale.Attempt) sale.Order {
	f.t.Helper()
	decision := f.admit(attempt)
	require.True(f.t, decision.Granted(), "%+v", decision)
	return *decision.Order
}

// offer numbers the entries from 1.
func (f *fixture) offer(lineVersion int64, attempts ...sale.Attempt) []Decision {
	f.t.Helper()
	var offers []Offer
	for i, attempt := range attempts {
		entry := sale.Entry{Attempt: attempt, Number: int64(i + 1)}
		offers = append(offers, Offer{Entry: entry, OrderID: f.newOrderID()})
	}
	decisions, err := f.gate.AdmitOffers(f.ctx, f.sale.ID, lineVersion, offers)
	require.NoError(f.t, err)
	return decisions
}

func (f *fixture) revive(order sale.Order) Decision {
	f.t.Helper()
	decisions, err := f.gate.AdmitRevivals(f.ctx, f.sale.ID, []sale.Order{order})
	require.NoError(f.t, err)
	return decisions[0]
}

func (f *fixture) release(orders ...sale.Order) (changed int) {
	f.t.Helper()
	count, err := f.gate.Release(f.ctx, f.sale.ID, orders)
	require.NoError(f.t, err)
	return int(count)
}

func expired(order sale.Order) sale.Order {
	order.Status = sale.Expired
	return order
}

func refunded(order sale.Order, writtenOff bool) sale.Order {
	order.Status = sale.Refunded
	order.WrittenOff = writtenOff
	return order
}

// cancelledAfter is the order, cancelled after so many tenths of its time to pay.
func cancelledAfter(order sale.Order, tenths time.Duration) sale.Order {
	order.Status = sale.Cancelled
	order.CancelledAt = order.CreatedAt.Add(order.ExpiresAt.Sub(order.CreatedAt) * tenths / 10)
	return order
}

func (f *fixture) status() *Status {
	f.t.Helper()
	status, err := f.gate.Status(f.ctx, f.sale.ID)
	require.NoError(f.t, err)
	return &status
}

func (f *fixture) usedHats() int {
	f.t.Helper()
	return int(f.status().Item(hat).Used)
}

// joinLine tells the gate that someone waits for so many hats.
func (f *fixture) joinLine(quantity int64) {
	f.t.Helper()
	require.NoError(f.t, f.gate.ReserveForLine(f.ctx, f.sale.ID, map[string]int64{hat: quantity}))
}

func (f *fixture) setLine(version int64, before *Status, minWanted int64) {
	f.t.Helper()
	require.NoError(f.t, f.gate.SetLine(f.ctx, f.sale.ID, version, before, map[string]int64{hat: minWanted}))
}

// setField writes directly to one of the sale's hashes.
func (f *fixture) setField(hash, field, value string) {
	f.t.Helper()
	require.NoError(f.t, f.gate.redis.HSet(f.ctx, f.gate.key(f.sale.ID, hash), field, value).Err())
}

func (f *fixture) deleteHash(hash string) {
	f.t.Helper()
	require.NoError(f.t, f.gate.redis.Unlink(f.ctx, f.gate.key(f.sale.ID, hash)).Err())
}

func (f *fixture) keyCount() int {
	f.t.Helper()
	count, err := f.gate.redis.Exists(f.ctx, f.gate.keys(f.sale.ID)...).Result()
	require.NoError(f.t, err)
	return int(count)
}

// simulateRestart leaves an open gate as a restart of Redis would: its keys name another process.
func (f *fixture) simulateRestart() {
	f.t.Helper()
	f.setField("state", "open_on", "another run_id")
	f.setField("holds", addressField, "another address")
}

// refusalsOf has nil for each attempt that was not refused.
func refusalsOf(decisions []Decision) []error {
	refusals := make([]error, len(decisions))
	for i, decision := range decisions {
		refusals[i] = decision.Refusal
	}
	return refusals
}
