package api

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func withKey(header http.Header, key string) http.Header {
	if key != "" {
		header.Set("Idempotency-Key", key)
	}
	return header
}

func addStockAt(s *harness.Shop, n *harness.Node, saleID, key string, units int) harness.Response {
	s.T.Helper()
	header := withKey(harness.Bearer(s.Config.AdminKey), key)
	return harness.Send(s.T, http.MethodPost, n.URL+"/v1/admin/sales/"+saleID+"/stock", header,
		fields{"sku": "42", "add": units})
}

func TestStockAddedAtOnceAllCounts(t *testing.T) {
	s := harness.OpenShop(t)
	nodes := []*harness.Node{s.API, s.Start(app.RoleAPI)}
	id := s.NewSale(130)
	assert.Equal(t, map[int]int{200: 8}, harness.Concurrently(8, func(i int) harness.Response {
		return addStockAt(s, nodes[i%2], id, "", []int{10, 20, -5, 5}[i/2])
	}))
	s.AwaitUnits(id, units{Available: 190})

	s.Buy("ann", id)
	addStockAt(s, s.API, id, "", -190).Conflict(sale.CodeStockInUse)
	addStockAt(s, s.API, id, "", -500).Conflict(sale.CodeStockInUse)
	addStockAt(s, s.API, id, "", -189).OK()
	s.TryBuy("bob", id).Conflict(sale.CodeSoldOut)
	for field, body := range map[string]fields{"add": {"sku": "42"}, "sku": {"sku": "99", "add": 1}} {
		s.AsAdmin(http.MethodPost, "/sales/"+id+"/stock", body).InvalidField(field)
	}
	addStockAt(s, s.API, id, "", 1<<62).InvalidField("add")
	addStockAt(s, s.API, "sale_99", "", 1).NotFound()
}

func TestStockAdditionWithAKeyIsMadeOnce(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	other := s.Start(app.RoleAPI)
	id := s.NewSale(0)
	proxies := s.UseProxies()
	nodes := []*harness.Node{other, s.Start(app.RoleAPI)}
	statuses := harness.Concurrently(6, func(i int) harness.Response {
		return addStockAt(s, nodes[i%2], id, "first", 10)
	})
	assert.Equal(t, map[int]int{200: 6}, statuses)
	first := addStockAt(s, other, id, "first", 10)
	assert.EqualValues(t, 10, first.Sale().Items[0].Stock)

	// The addition commits, and reaches the gate only with the repeat.
	proxies.Redis.Apply(&harness.Rule{On: s.ScriptHash("set_terms.lua"), Refuse: true})
	addStockAt(s, nodes[1], id, "second", 5).Unavailable()
	assert.EqualValues(t, 15, addStockAt(s, other, id, "second", 5).Sale().Items[0].Stock)
	s.AwaitUnits(id, units{Available: 15})

	assert.Equal(t, first.Body, addStockAt(s, other, id, "first", 10).Body)
	addStockAt(s, other, id, "first", 11).Conflict(sale.CodeKeyReused)
	addStockAt(s, other, s.NewSale(0), "first", 10).Conflict(sale.CodeKeyReused)

	s.Exec("UPDATE requests SET answered_at = answered_at - INTERVAL 8 DAY WHERE idempotency_key = 'first'")
	s.Start(app.RoleWorker)
	harness.Eventually(t, "only the old response is forgotten", func() bool {
		return s.Count("SELECT COUNT(*) FROM requests") == 1
	})
}

func TestStaleEditIsRefused(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(130)
	read := *s.AsAdmin(http.MethodGet, "/sales/"+id, nil).Sale().Version
	assert.Nil(t, s.Get("/v1/sales/"+id).Sale().Version)

	// Neither orders nor a rebuild are a colleague's change.
	s.AwaitStatus(s.Buy("ann", id), sale.Unpaid)
	s.AsAdmin(http.MethodPost, "/sales/"+id+"/repair", nil).OK()
	assert.Equal(t, map[int]int{200: 1, 409: 3}, harness.Concurrently(4, func(i int) harness.Response {
		return s.PatchSale(id, fields{
			"version": read, "title": fmt.Sprint("title ", i), "items": []fields{{"sku": "42", "stock": 100}},
		})
	}))

	added := addStockAt(s, s.API, id, "", 10).Sale()
	assert.Equal(t, read+2, *added.Version)
	s.PatchSale(id, fields{"version": read + 1, "items": []fields{{"sku": "42", "stock": 100}}}).
		Conflict("version_conflict")
	s.AwaitUnits(id, units{Available: 109, Unpaid: 1})
	s.AsAdmin(http.MethodPost, "/sales", harness.SaleBody(1, fields{"version": 1})).InvalidField("version")
}

func TestSKUsThatLookAlikeAreRefused(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1, fields{
		"items": []fields{harness.Item("A1", 1), harness.Item("café M", 1), harness.Item("a1", 1)},
	})
	for _, sku := range []string{"A1 ", " B", "B\u00a0", "B\u200b", "A\u200b1", "Ａ１", "cafe\u0301 M", "café  M"} {
		added := fields{"items": []fields{harness.Item(sku, 1)}}
		assert.Equal(t, "items[0].sku", s.PatchSale(id, added).Refused(400, sale.CodeInvalid).Field, "%+q", sku)
	}
	both := harness.SaleBody(1, fields{"items": []fields{harness.Item("A1", 1), harness.Item("A1 ", 1)}})
	s.AsAdmin(http.MethodPost, "/sales", both).InvalidField("items[1].sku")

	// One that is stored already can still be changed and sold.
	s.Exec("UPDATE items SET sku = 'A1 ' WHERE sku = 'a1'")
	s.PatchSale(id, fields{"items": []fields{harness.Item("A1 ", 2)}}).OK()
	shownOrder := harness.Decode[openapi.Order](s.TryBuy("ann", id, fields{"sku": "A1 "}), http.StatusAccepted)
	assert.Equal(t, "A1 ", shownOrder.SKU)
}
