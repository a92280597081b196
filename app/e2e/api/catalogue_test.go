package api

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func TestShopsAndWhatPagesShowOfSales(t *testing.T) {
	s := harness.OpenShop(t)
	body := fields{
		"name": "春 Shoes", "description": "Line one\n<b>two</b>", "image_url": "https://shop.example/a.png?w=1",
	}
	made := harness.Decode[openapi.Shop](s.AsAdmin(http.MethodPost, "/shops", body), http.StatusCreated)
	assert.Equal(t, made, harness.Decode[openapi.Shop](s.AsAdmin(http.MethodPost, "/shops", body), http.StatusCreated))
	shownShop := harness.DecodeOK[openapi.Shop](s.Get("/v1/shops/" + made.ID))
	assert.Equal(t, openapi.Shop{
		ID: made.ID, Name: "春 Shoes", Description: "Line one\n<b>two</b>", ImageURL: "https://shop.example/a.png?w=1",
	}, shownShop)
	s.AsAdmin(http.MethodPost, "/shops", fields{"name": "春 Shoes"}).Conflict(sale.CodeNameInUse)
	other := newSeller(s, "Hats")
	s.AsAdmin(http.MethodPatch, "/shops/"+other, fields{"name": "春 Shoes"}).Conflict(sale.CodeNameInUse)
	page := harness.DecodeOK[openapi.ShopList](s.Get("/v1/shops?limit=1"))
	assert.Equal(t, openapi.ShopList{Data: []openapi.Shop{{ID: other, Name: "Hats"}}, HasMore: true}, page)
	shops := harness.DecodeOK[openapi.ShopList](s.Get("/v1/shops?starting_after=" + other))
	assert.Equal(t, []openapi.Shop{made}, shops.Data)

	id := s.NewSale(5, fields{"shop_id": made.ID, "description": "Soft.", "image_url": "http://shop.example/b.png",
		"items": []fields{{"sku": "42", "name": "Size 42", "price": 1, "stock": 5}, harness.Item("43", 5)}})
	past := s.NewSale(1, fields{"shop_id": made.ID, "ends_at": harness.InFuture(-time.Second)})
	s.NewSale(1)
	s.Buy("ann", id, fields{"sku": "42"})
	s.SetStock(id, 4).OK()
	shown := s.Get("/v1/sales/" + id).Sale()
	want := []string{made.ID, "Soft.", "http://shop.example/b.png", "Size 42"}
	assert.Equal(t, want, []string{shown.ShopID, shown.Description, shown.ImageURL, shown.Items[0].Name})
	assert.Equal(t, []string{past, id}, saleIDs(s.Get("/v1/sales?shop_id="+made.ID)))
	assert.Equal(t, []string{id}, saleIDs(s.Get("/v1/sales?current=true&shop_id="+made.ID)))

	for _, bad := range []fields{
		{"shop_id": "shop_999"}, {"shop_id": "7"}, {"image_url": "javascript:alert(1)"},
		{"image_url": "//shop.example/a.png"}, {"description": strings.Repeat("x", 8001)}, {"description": "a\x1b[2J"},
	} {
		assert.Contains(t, bad, s.PatchSale(id, bad).Refused(http.StatusBadRequest, sale.CodeInvalid).Field)
		response := s.AsAdmin(http.MethodPost, "/sales", harness.SaleBody(1, bad))
		problem := response.Refused(http.StatusBadRequest, sale.CodeInvalid)
		assert.Contains(t, bad, problem.Field)
	}

	s.AsAdmin(http.MethodDelete, "/shops/"+made.ID, nil).Conflict(sale.CodeHasSales)
	s.PatchSale(id, fields{"shop_id": ""}).OK()
	assert.Equal(t, http.StatusNoContent, s.AsAdmin(http.MethodDelete, "/sales/"+past, nil).Status)
	assert.Equal(t, http.StatusNoContent, s.AsAdmin(http.MethodDelete, "/shops/"+made.ID, nil).Status)
	s.Get("/v1/shops/" + made.ID).NotFound()
}

func TestPublicReadsSuitACDNAndShowAnEditEverywhereWithinASecond(t *testing.T) {
	s := harness.OpenShop(t)
	other := s.Start(app.RoleAPI)
	seller := newSeller(s, "Hats")
	id := s.NewSale(5)
	get := func(n *harness.Node, path, etag string) harness.Response {
		return harness.Send(t, http.MethodGet, n.URL+path, http.Header{"If-None-Match": {`"other", ` + etag}}, nil)
	}
	etags := map[string]string{}
	for _, path := range []string{"/v1/sales/" + id, "/v1/sales", "/v1/shops/" + seller, "/v1/shops"} {
		first := s.Get(path)
		etags[path] = first.Header.Get("ETag")
		unchanged := get(other, path, etags[path])
		assert.Equal(t, http.StatusNotModified, unchanged.Status, path)
		assert.Empty(t, unchanged.Body)
		for _, r := range []harness.Response{first, unchanged} {
			want := []string{"public, max-age=1", etags[path]}
			assert.Equal(t, want, []string{r.Header.Get("Cache-Control"), r.Header.Get("ETag")})
		}
	}
	missing := harness.Send(t, http.MethodGet, other.URL+"/v1/sales/sale_2", nil, nil)
	for _, private := range []harness.Response{
		missing, s.AsShopper("ann", http.MethodGet, "/v1/orders", nil), s.AsAdmin(http.MethodGet, "/sales", nil),
		s.Get("/v1/storefront"),
	} {
		assert.Equal(t, "no-store", private.Header.Get("Cache-Control"))
	}

	s.PatchSale(id, fields{"title": "Renamed"}).OK()
	s.AsAdmin(http.MethodPatch, "/shops/"+seller, fields{"name": "Renamed"}).OK()
	etags["/v1/sales/"+s.NewSale(1, fields{"title": "Renamed"})] = `"none"`
	edited := time.Now()
	for path, etag := range etags {
		harness.Eventually(t, path+" shows the edit", func() bool {
			asked := time.Since(edited)
			shows := strings.Contains(string(get(other, path, etag).Body), "Renamed")
			require.True(t, shows || asked < time.Second, "%s was old after %s", path, asked)
			return shows
		})
	}
}

// The test has its own MySQL, because it counts all the server's queries. It is not parallel, because it needs
// exact counts from a burst of requests.
func TestACrowdOnAColdOrUnknownSaleCostsOneQuery(t *testing.T) {
	s := harness.NewShopOnPrivateMySQL(t)
	s.Start(app.RoleAPI)
	id := s.NewSale(5)
	s.Exec("SET GLOBAL log_output = 'TABLE'")
	s.Exec("TRUNCATE mysql.general_log")
	s.Exec("SET GLOBAL general_log = 1")
	began := time.Now()
	statuses := harness.Concurrently(400, func(i int) harness.Response {
		// On a busy machine a load may time out. That takes longer than a reload's interval, so the bound holds.
		for {
			response := s.Get("/v1/sales/" + []string{id, "sale_77"}[i%2])
			if response.Status != http.StatusServiceUnavailable || time.Since(began) > time.Minute {
				return response
			}
		}
	})
	reloads := int(time.Since(began) / (400 * time.Millisecond))
	s.Exec("SET GLOBAL general_log = 0")

	assert.Equal(t, map[int]int{200: 200, 404: 200}, statuses)
	queries := s.Count("SELECT COUNT(*) FROM mysql.general_log WHERE argument LIKE '%FROM sales%'")
	assert.GreaterOrEqual(t, queries, 2)
	assert.LessOrEqual(t, queries, 2*(1+reloads))
}
