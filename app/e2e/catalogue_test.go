package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func (s *shop) newSeller(name string) string { return s.addShop(fields{"name": name}) }

func (s *shop) addShop(body fields) string {
	s.t.Helper()
	return as[openapi.Shop](s.admin(http.MethodPost, "/shops", body), http.StatusCreated).ID
}

func (r reply) saleIDs() (ids []string) {
	r.t.Helper()
	for _, listed := range as[openapi.SaleList](r, http.StatusOK).Data {
		ids = append(ids, listed.ID)
	}
	return ids
}

func TestShopsAndWhatPagesShowOfSales(t *testing.T) {
	s := openShop(t)
	body := fields{"name": "春 Shoes", "description": "Line one\n<b>two</b>", "image_url": "https://shop.example/a.png?w=1"}
	made := as[openapi.Shop](s.admin(http.MethodPost, "/shops", body), http.StatusCreated)
	assert.Equal(t, made, as[openapi.Shop](s.admin(http.MethodPost, "/shops", body), http.StatusCreated))
	assert.Equal(t, openapi.Shop{ID: made.ID, Name: "春 Shoes", Description: "Line one\n<b>two</b>", ImageURL: "https://shop.example/a.png?w=1"},
		as[openapi.Shop](s.public("/v1/shops/"+made.ID), http.StatusOK))
	s.admin(http.MethodPost, "/shops", fields{"name": "春 Shoes"}).conflict(sale.CodeNameInUse)
	other := s.newSeller("Hats")
	s.admin(http.MethodPatch, "/shops/"+other, fields{"name": "春 Shoes"}).conflict(sale.CodeNameInUse)
	page := as[openapi.ShopList](s.public("/v1/shops?limit=1"), http.StatusOK)
	assert.Equal(t, openapi.ShopList{Data: []openapi.Shop{{ID: other, Name: "Hats"}}, HasMore: true}, page)
	assert.Equal(t, []openapi.Shop{made}, as[openapi.ShopList](s.public("/v1/shops?starting_after="+other), http.StatusOK).Data)

	id := s.newSale(5, fields{"shop_id": made.ID, "description": "Soft.", "image_url": "http://shop.example/b.png",
		"items": []fields{{"sku": "42", "name": "Size 42", "price": 1, "stock": 5}, item("43", 5)}})
	past := s.newSale(1, fields{"shop_id": made.ID, "ends_at": inFuture(-time.Second)})
	s.newSale(1)
	s.buy("ann", id, fields{"sku": "42"})
	s.setStock(id, 4).ok()
	shown := s.public("/v1/sales/" + id).sale()
	assert.Equal(t, []string{made.ID, "Soft.", "http://shop.example/b.png", "Size 42"}, []string{shown.ShopID, shown.Description, shown.ImageURL, shown.Items[0].Name})
	assert.Equal(t, []string{past, id}, s.public("/v1/sales?shop_id="+made.ID).saleIDs())
	assert.Equal(t, []string{id}, s.public("/v1/sales?current=true&shop_id="+made.ID).saleIDs())

	for _, bad := range []fields{
		{"shop_id": "shop_999"}, {"shop_id": "7"}, {"image_url": "javascript:alert(1)"}, {"image_url": "//shop.example/a.png"},
		{"description": strings.Repeat("x", 8001)}, {"description": "a\x1b[2J"},
	} {
		assert.Contains(t, bad, s.patch(id, bad).refused(http.StatusBadRequest, sale.CodeInvalid).Field)
		assert.Contains(t, bad, s.admin(http.MethodPost, "/sales", saleBody(1, bad)).refused(http.StatusBadRequest, sale.CodeInvalid).Field)
	}

	s.admin(http.MethodDelete, "/shops/"+made.ID, nil).conflict(sale.CodeHasSales)
	s.patch(id, fields{"shop_id": ""}).ok()
	assert.Equal(t, http.StatusNoContent, s.admin(http.MethodDelete, "/sales/"+past, nil).status)
	assert.Equal(t, http.StatusNoContent, s.admin(http.MethodDelete, "/shops/"+made.ID, nil).status)
	s.public("/v1/shops/" + made.ID).notFound()
}

func TestPublicReadsSuitACDNAndShowAnEditEverywhereWithinASecond(t *testing.T) {
	s := openShop(t)
	other, seller := s.start(app.RoleAPI), s.newSeller("Hats")
	id := s.newSale(5)
	get := func(n *node, path, etag string) reply {
		return send(t, http.MethodGet, n.url+path, http.Header{"If-None-Match": {`"other", ` + etag}}, nil)
	}
	etags := map[string]string{}
	for _, path := range []string{"/v1/sales/" + id, "/v1/sales", "/v1/shops/" + seller, "/v1/shops"} {
		first := s.public(path)
		etags[path] = first.header.Get("ETag")
		unchanged := get(other, path, etags[path])
		assert.Equal(t, http.StatusNotModified, unchanged.status, path)
		assert.Empty(t, unchanged.body)
		for _, r := range []reply{first, unchanged} {
			assert.Equal(t, []string{"public, max-age=1", etags[path]}, []string{r.header.Get("Cache-Control"), r.header.Get("ETag")})
		}
	}
	missing := send(t, http.MethodGet, other.url+"/v1/sales/sale_2", nil, nil)
	for _, private := range []reply{missing, s.shopper("ann", http.MethodGet, "/v1/orders", nil), s.admin(http.MethodGet, "/sales", nil), s.public("/v1/storefront")} {
		assert.Equal(t, "no-store", private.header.Get("Cache-Control"))
	}

	s.patch(id, fields{"title": "Renamed"}).ok()
	s.admin(http.MethodPatch, "/shops/"+seller, fields{"name": "Renamed"}).ok()
	etags["/v1/sales/"+s.newSale(1, fields{"title": "Renamed"})] = `"none"`
	edited := time.Now()
	for path, etag := range etags {
		eventually(t, path+" shows the edit", func() bool {
			asked := time.Since(edited)
			shows := strings.Contains(string(get(other, path, etag).body), "Renamed")
			require.True(t, shows || asked < time.Second, "%s was old after %s", path, asked)
			return shows
		})
	}
}

// It runs alone, since it counts all the server's queries.
func TestACrowdOnAColdOrUnknownSaleCostsOneQuery(t *testing.T) {
	s := newShop(t)
	s.start(app.RoleAPI)
	id := s.newSale(5)
	s.exec("SET GLOBAL log_output = 'TABLE'")
	s.exec("TRUNCATE mysql.general_log")
	s.exec("SET GLOBAL general_log = 1")
	began := time.Now()
	statuses := together(400, func(i int) reply { return s.public("/v1/sales/" + []string{id, "sale_77"}[i%2]) })
	reloads := int(time.Since(began) / (400 * time.Millisecond))
	s.exec("SET GLOBAL general_log = 0")

	assert.Equal(t, map[int]int{200: 200, 404: 200}, statuses)
	queries := s.count("SELECT COUNT(*) FROM mysql.general_log WHERE argument LIKE '%FROM sales%'")
	assert.GreaterOrEqual(t, queries, 2)
	assert.LessOrEqual(t, queries, 2*(1+reloads))
}
