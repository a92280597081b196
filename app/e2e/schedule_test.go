package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/openapi"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

func startingIn(d time.Duration) fields {
	return fields{"starts_at": inFuture(d), "ends_at": inFuture(d + 2*time.Hour)}
}

func (s *shop) hasKeys(saleID string) bool {
	s.t.Helper()
	count, err := s.redis.Exists(s.t.Context(), s.key(saleID, "state"), s.key(saleID, "holds")).Result()
	require.NoError(s.t, err)
	return count > 0
}

// schedule imports sales that start after a time.
func (s *shop) schedule(count int, after time.Duration) openapi.ImportReport {
	s.t.Helper()
	sales := make([]fields, count)
	for i := range sales {
		sales[i] = saleBody(1, startingIn(after), fields{"title": fmt.Sprint("slot ", i)})
	}
	report := as[openapi.ImportReport](s.admin(http.MethodPost, "/imports", fields{"sales": sales}), http.StatusOK)
	require.True(s.t, report.OK)
	return report
}

func TestSaleThatIsFarOffHasNoGateUntilItIsNear(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.start(app.RoleAPI)
	far, passing := s.newSale(1, startingIn(48*time.Hour)), s.newSale(1, startingIn(48*time.Hour))
	s.setStock(far, 3).ok()
	s.setStock(far, 2).ok()
	assert.False(t, s.hasKeys(far))
	s.settles(far, units{available: 2})
	assert.Len(t, as[openapi.SaleList](s.public("/v1/sales?current=true"), http.StatusOK).Data, 2)
	s.admin(http.MethodGet, "/orders/"+string(sale.NewOrderID(1, time.Now(), random.Secure)), nil).notFound()

	// No worker runs, so the change itself must have loaded the gate.
	s.patch(far, startingIn(-time.Minute)).ok()
	s.buy("ann", far)

	s.exec("UPDATE sales SET starts_at = UTC_TIMESTAMP(3) + INTERVAL 59 MINUTE WHERE id = 2")
	eventually(t, "the missing gate is reported", func() bool { return s.api.metric(t, "seckill_gates_closed") == 1 })
	worker := s.start(app.RoleWorker)
	eventually(t, "the sale that came near has a gate", func() bool { return s.hasKeys(passing) })
	s.settles(passing, units{available: 1})
	assert.Zero(t, worker.metric(t, "seckill_gate_rebuilds_total"))
}

func TestSaleWithoutAGateRefusesAsItsGateWould(t *testing.T) {
	s := openShop(t)
	s.admin(http.MethodPost, "/blocks", fields{"shopper_id": "script"}).ok()
	two := []fields{item("42", 1), item("43", 1)}
	for _, c := range []struct {
		code    sale.Code
		terms   fields
		shopper string
		body    fields
	}{
		{sale.CodeNotStarted, nil, "ann", fields{}},
		{sale.CodeNotStarted, nil, "ann", fields{"price": 1}},
		{sale.CodeNotFound, fields{"visible_at": inFuture(20 * time.Minute)}, "ann", fields{}},
		{sale.CodeNotFound, fields{"test": true}, "ann", fields{}},
		{sale.CodeInvalid, fields{"items": two}, "script", fields{}},
		{sale.CodeInvalid, nil, "script", fields{"sku": "99"}},
		{sale.CodeNotEligible, fields{"required_claim": "member"}, "script", fields{"quantity": 2}},
		{sale.CodeNotEligible, fields{"required_claim": "member"}, "ann", fields{"quantity": 2}},
		{sale.CodeInvalid, fields{"paused": true}, "ann", fields{"quantity": 2}},
		{sale.CodePaused, fields{"paused": true, "mode": "draw"}, "ann", fields{}},
		{sale.CodeJoinLine, fields{"mode": "draw"}, "ann", fields{}},
	} {
		near, far := s.newSale(1, c.terms, startingIn(30*time.Minute)), s.newSale(1, c.terms, startingIn(48*time.Hour))
		require.True(t, s.hasKeys(near) && !s.hasKeys(far))
		byGate := s.try(c.shopper, near, c.body)
		assert.Equal(t, c.code, as[openapi.Problem](byGate, byGate.status).Code, c)
		assert.JSONEq(t, string(byGate.body), string(s.try(c.shopper, far, c.body).body), c)
	}
}

func TestFarDrawGetsItsGateWithItsFirstEntry(t *testing.T) {
	s := openShop(t)
	id := s.newDraw(1, startingIn(48*time.Hour))
	assert.False(t, s.hasKeys(id))
	assert.Equal(t, map[int]int{200: 20}, together(20, func(i int) reply { return s.line(http.MethodPut, fmt.Sprint(i), id) }))
	eventually(t, "it has a gate", func() bool { return s.hasKeys(id) })
	assert.EqualValues(t, 20, s.audit(id).Waiting)
	s.patch(id, startingIn(-time.Second)).ok()
	s.settles(id, units{unpaid: 1})
}

func TestFarDrawCanBeChangedBeforeAWorkerHasLoadedIt(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.start(app.RoleAPI)
	id := s.newDraw(5, startingIn(48*time.Hour))
	s.join("ann", id)
	s.patch(id, fields{"items": []fields{{"sku": "42", "price": 100_000, "stock": 4}}}).ok()
	assert.EqualValues(t, 79900, *s.place("ann", id).Price)
	s.settles(id, units{available: 4})
}

func TestSaleThatIsPutOffLosesItsGateUnlessItHasOrders(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.start(app.RoleAPI)
	unused, used := s.newSale(1), s.newSale(1)
	queued := s.buy("ann", used)
	s.purge("seckill.create") // so that only the gate has it
	for _, id := range []string{used, unused} {
		s.patch(id, startingIn(48*time.Hour)).ok()
	}
	s.start(app.RoleWorker)
	eventually(t, "the unused gate has gone", func() bool { return s.count("SELECT gate_kept FROM sales WHERE id = 1") == 0 })
	assert.False(t, s.hasKeys(unused))
	s.await(queued, sale.Unpaid)
	s.settles(used, units{unpaid: 1})
	assert.True(t, s.hasKeys(used))

	s.patch(unused, startingIn(-time.Minute)).ok()
	s.buy("bob", unused)
}

func TestSaleThatWasPutOffCanBeChangedAfterItsKeysAreLost(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.start(app.RoleAPI)
	id := s.newSale(5)
	s.patch(id, startingIn(48*time.Hour)).ok()
	s.loseRedis(id)
	s.setStock(id, 4).ok()
	s.settles(id, units{available: 4})
}

func TestGateIsNotDroppedOnAnOldReadingOfItsSale(t *testing.T) {
	s, _ := wiredShop(t)
	id := s.newSale(1)
	s.patch(id, startingIn(48*time.Hour)).ok()
	w, release := s.wire(), make(chan struct{})
	w.redisWire.apply(&rule{on: s.script("drop_gate.lua"), times: 1, hold: release})
	worker := s.start(app.RoleWorker)
	w.redisWire.awaitStrike(t)
	s.patch(id, startingIn(-time.Minute)).ok()
	worker.stop()
	close(release)
	eventually(t, "the delayed call has landed", func() bool { return w.redisWire.connections() == 0 })
	s.buy("ann", id)
}

func TestSellingSaleIsRebuiltWhileUpcomingOnesWait(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.start(app.RoleAPI)
	live := s.newSale(2)
	upcoming := s.schedule(30, 30*time.Minute).Sales
	s.schedule(300, 48*time.Hour)
	assert.LessOrEqual(t, s.count("SELECT COUNT(*) FROM sales WHERE gate_kept"), 31, "a far sale costs no loop anything")
	s.buy("ann", live)

	// The locks keep each upcoming gate from being loaded, as a long queue of them would.
	unlock := s.lockSales("id BETWEEN 2 AND 31")
	for _, one := range upcoming {
		s.loseRedis(one.ID)
	}
	s.loseRedis(live)
	s.start(app.RoleWorker)
	s.buyWhenOpen("bob", live)
	s.try("bob", upcoming[0].ID).conflict(sale.CodeNotStarted)
	unlock()
	s.settles(upcoming[29].ID, units{available: 1})
	s.settles(live, units{unpaid: 2})
}

func TestFarSaleReachesFeedsAndTheRanking(t *testing.T) {
	s := openShop(t)
	hats := s.newSeller("Hats")
	s.shopper("ann", http.MethodPut, "/v1/shops/"+hats+"/follow", nil).ok()
	id := s.newSale(1, startingIn(48*time.Hour), fields{"shop_id": hats, "visible_at": inFuture(time.Second)})
	// By SQL, since a second of asking the API would use up her rate.
	eventually(t, "it is pushed", func() bool { return s.count("SELECT COUNT(*) FROM feeds") == 1 })
	assert.Equal(t, []string{id}, s.awaitFeed("ann", 1))
	s.shopper("ann", http.MethodPut, "/v1/sales/"+id+"/like", nil).ok()
	eventually(t, "it is ranked", func() bool { return len(as[openapi.MostWanted](s.public("/v1/most-wanted"), http.StatusOK).Data) == 1 })
	assert.Zero(t, s.count("SELECT COUNT(*) FROM feed_checks"), "after which it needs no more looking at")
}

func TestGateThatCannotBeReadCountsAsClosed(t *testing.T) {
	s, w := wiredShop(t)
	s.newSale(1)
	w.redisWire.apply(&rule{on: s.script("read_status.lua"), refuse: true})
	eventually(t, "the gate counts as closed", func() bool { return s.api.metric(t, "seckill_gates_closed") == 1 })
	s.awaitNeeds("gate_closed")
}
