package api

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func startingIn(d time.Duration) fields {
	return fields{"starts_at": harness.InFuture(d), "ends_at": harness.InFuture(d + 2*time.Hour)}
}

func hasKeys(s *harness.Shop, saleID string) bool {
	s.T.Helper()
	count, err := s.Redis.Exists(s.T.Context(), s.GateKey(saleID, "state"), s.GateKey(saleID, "holds")).Result()
	require.NoError(s.T, err)
	return count > 0
}

// importScheduled imports sales that start after a time.
func importScheduled(s *harness.Shop, count int, after time.Duration) openapi.ImportReport {
	s.T.Helper()
	sales := make([]fields, count)
	for i := range sales {
		sales[i] = harness.SaleBody(1, startingIn(after), fields{"title": fmt.Sprint("slot ", i)})
	}
	report := harness.DecodeOK[openapi.ImportReport](s.AsAdmin(http.MethodPost, "/imports", fields{"sales": sales}))
	require.True(s.T, report.OK)
	return report
}

func TestSaleThatIsFarOffHasNoGateUntilItIsNear(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Start(app.RoleAPI)
	far, passing := s.NewSale(1, startingIn(48*time.Hour)), s.NewSale(1, startingIn(48*time.Hour))
	s.SetStock(far, 3).OK()
	s.SetStock(far, 2).OK()
	assert.False(t, hasKeys(s, far))
	s.AwaitUnits(far, units{Available: 2})
	assert.Len(t, harness.DecodeOK[openapi.SaleList](s.Get("/v1/sales?current=true")).Data, 2)
	s.AsAdmin(http.MethodGet, "/orders/"+string(harness.NewOrderID(1)), nil).NotFound()

	// No worker runs, so the change itself must have loaded the gate.
	s.PatchSale(far, startingIn(-time.Minute)).OK()
	s.Buy("ann", far)

	s.Exec("UPDATE sales SET starts_at = UTC_TIMESTAMP(3) + INTERVAL 59 MINUTE WHERE id = 2")
	harness.Eventually(t, "the missing gate is reported", func() bool {
		return s.API.Metric(t, "seckill_gates_closed") == 1
	})
	worker := s.Start(app.RoleWorker)
	harness.Eventually(t, "the sale that came near has a gate", func() bool { return hasKeys(s, passing) })
	s.AwaitUnits(passing, units{Available: 1})
	assert.Zero(t, worker.Metric(t, "seckill_gate_rebuilds_total"))
}

func TestSaleWithoutAGateRefusesAsItsGateWould(t *testing.T) {
	s := harness.OpenShop(t)
	s.AsAdmin(http.MethodPost, "/blocks", fields{"shopper_id": "script"}).OK()
	two := []fields{harness.Item("42", 1), harness.Item("43", 1)}
	for _, c := range []struct {
		code    sale.Code
		terms   fields
		shopper string
		body    fields
	}{
		{sale.CodeNotStarted, nil, "ann", fields{}},
		{sale.CodeNotStarted, nil, "ann", fields{"price": 1}},
		{sale.CodeNotFound, fields{"visible_at": harness.InFuture(20 * time.Minute)}, "ann", fields{}},
		{sale.CodeNotFound, fields{"test": true}, "ann", fields{}},
		{sale.CodeInvalid, fields{"items": two}, "script", fields{}},
		{sale.CodeInvalid, nil, "script", fields{"sku": "99"}},
		{sale.CodeNotEligible, fields{"required_claim": "member"}, "script", fields{"quantity": 2}},
		{sale.CodeNotEligible, fields{"required_claim": "member"}, "ann", fields{"quantity": 2}},
		{sale.CodeInvalid, fields{"paused": true}, "ann", fields{"quantity": 2}},
		{sale.CodePaused, fields{"paused": true, "mode": "draw"}, "ann", fields{}},
		{sale.CodeJoinLine, fields{"mode": "draw"}, "ann", fields{}},
	} {
		near, far := s.NewSale(1, c.terms, startingIn(30*time.Minute)), s.NewSale(1, c.terms, startingIn(48*time.Hour))
		require.True(t, hasKeys(s, near) && !hasKeys(s, far))
		byGate := s.TryBuy(c.shopper, near, c.body)
		assert.Equal(t, c.code, harness.Decode[openapi.Problem](byGate, byGate.Status).Code, c)
		assert.JSONEq(t, string(byGate.Body), string(s.TryBuy(c.shopper, far, c.body).Body), c)
	}
}

func TestFarDrawGetsItsGateWithItsFirstEntry(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewDraw(1, startingIn(48*time.Hour))
	assert.False(t, hasKeys(s, id))
	statuses := harness.Concurrently(20, func(i int) harness.Response {
		return s.Line(http.MethodPut, fmt.Sprint(i), id)
	})
	assert.Equal(t, map[int]int{200: 20}, statuses)
	harness.Eventually(t, "it has a gate", func() bool { return hasKeys(s, id) })
	assert.EqualValues(t, 20, s.Audit(id).Waiting)
	s.PatchSale(id, startingIn(-time.Second)).OK()
	s.AwaitUnits(id, units{Unpaid: 1})
}

func TestFarDrawCanBeChangedBeforeAWorkerHasLoadedIt(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Start(app.RoleAPI)
	id := s.NewDraw(5, startingIn(48*time.Hour))
	s.Join("ann", id)
	s.PatchSale(id, fields{"items": []fields{{"sku": "42", "price": 100_000, "stock": 4}}}).OK()
	assert.EqualValues(t, 79900, *s.Place("ann", id).Price)
	s.AwaitUnits(id, units{Available: 4})
}

func TestSaleThatIsPutOffLosesItsGateUnlessItHasOrders(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Start(app.RoleAPI)
	unused, used := s.NewSale(1), s.NewSale(1)
	queued := s.Buy("ann", used)
	purgeQueue(s, "seckill.create") // so that only the gate has it
	for _, id := range []string{used, unused} {
		s.PatchSale(id, startingIn(48*time.Hour)).OK()
	}
	s.Start(app.RoleWorker)
	harness.Eventually(t, "the unused gate has gone", func() bool {
		return s.Count("SELECT gate_kept FROM sales WHERE id = 1") == 0
	})
	assert.False(t, hasKeys(s, unused))
	s.AwaitStatus(queued, sale.Unpaid)
	s.AwaitUnits(used, units{Unpaid: 1})
	assert.True(t, hasKeys(s, used))

	s.PatchSale(unused, startingIn(-time.Minute)).OK()
	s.Buy("bob", unused)
}

func TestSaleThatWasPutOffCanBeChangedAfterItsKeysAreLost(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Start(app.RoleAPI)
	id := s.NewSale(5)
	s.PatchSale(id, startingIn(48*time.Hour)).OK()
	s.DeleteGate(id)
	s.SetStock(id, 4).OK()
	s.AwaitUnits(id, units{Available: 4})
}

func TestGateIsNotDroppedOnAnOldReadingOfItsSale(t *testing.T) {
	s, _ := openProxiedShop(t)
	id := s.NewSale(1)
	s.PatchSale(id, startingIn(48*time.Hour)).OK()
	proxies := s.UseProxies()
	release := make(chan struct{})
	proxies.Redis.Apply(&harness.Rule{On: s.ScriptHash("drop_gate.lua"), Times: 1, Hold: release})
	worker := s.Start(app.RoleWorker)
	proxies.Redis.AwaitMatch(t)
	s.PatchSale(id, startingIn(-time.Minute)).OK()
	worker.Stop()
	close(release)
	harness.Eventually(t, "the delayed call has landed", func() bool { return proxies.Redis.Connections() == 0 })
	s.Buy("ann", id)
}

func TestSellingSaleIsRebuiltWhileUpcomingOnesWait(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Start(app.RoleAPI)
	live := s.NewSale(2)
	upcoming := importScheduled(s, 30, 30*time.Minute).Sales
	importScheduled(s, 300, 48*time.Hour)
	count := s.Count("SELECT COUNT(*) FROM sales WHERE gate_kept")
	assert.LessOrEqual(t, count, 31, "a far sale costs no loop anything")
	s.Buy("ann", live)

	// The locks keep each upcoming gate from being loaded, as a long queue of them would.
	unlock := lockSales(s, "id BETWEEN 2 AND 31")
	for _, one := range upcoming {
		s.DeleteGate(one.ID)
	}
	s.DeleteGate(live)
	s.Start(app.RoleWorker)
	s.BuyWhenOpen("bob", live)
	s.TryBuy("bob", upcoming[0].ID).Conflict(sale.CodeNotStarted)
	unlock()
	s.AwaitUnits(upcoming[29].ID, units{Available: 1})
	s.AwaitUnits(live, units{Unpaid: 2})
}

func TestFarSaleReachesFeedsAndTheRanking(t *testing.T) {
	s := harness.OpenShop(t)
	hats := newSeller(s, "Hats")
	s.AsShopper("ann", http.MethodPut, "/v1/shops/"+hats+"/follow", nil).OK()
	id := s.NewSale(1, startingIn(48*time.Hour), fields{"shop_id": hats, "visible_at": harness.InFuture(time.Second)})
	// This uses SQL, because a second of polling the API would use up the shopper's rate limit.
	harness.Eventually(t, "it is pushed", func() bool { return s.Count("SELECT COUNT(*) FROM feeds") == 1 })
	assert.Equal(t, []string{id}, awaitFeed(s, "ann", 1))
	s.AsShopper("ann", http.MethodPut, "/v1/sales/"+id+"/like", nil).OK()
	harness.Eventually(t, "it is ranked", func() bool {
		return len(harness.DecodeOK[openapi.MostWanted](s.Get("/v1/most-wanted")).Data) == 1
	})
	assert.Zero(t, s.Count("SELECT COUNT(*) FROM feed_checks"), "the sale needs no more feed checks")
}

func TestGateThatCannotBeReadCountsAsClosed(t *testing.T) {
	s, proxies := openProxiedShop(t)
	s.NewSale(1)
	proxies.Redis.Apply(&harness.Rule{On: s.ScriptHash("read_status.lua"), Refuse: true})
	harness.Eventually(t, "the gate counts as closed", func() bool {
		return s.API.Metric(t, "seckill_gates_closed") == 1
	})
	awaitNeeds(s, "gate_closed")
}
