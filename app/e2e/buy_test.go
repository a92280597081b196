package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/auth"
	"seckill/app/openapi"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

func TestOrderIsReadableAtOnceAndThenRecorded(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.start(app.RoleAPI)
	id := s.newSale(5, fields{"max_quantity": 2})

	order := s.buy("ann", id, fields{"quantity": 2, "metadata": fields{"address_id": "7"}})
	assert.Equal(t, openapi.Order{
		ID: order.ID, SaleID: id, ShopperID: "ann", ShopperSource: "jwt", SKU: "42", Quantity: 2, Amount: 159800, Currency: "CNY",
		Status: sale.Queued, CreatedAt: order.CreatedAt, ExpiresAt: order.CreatedAt.Add(30 * time.Minute),
		Metadata: `{"address_id":"7"}`, Payments: []openapi.Payment{},
	}, order)
	assert.WithinDuration(t, time.Now(), order.CreatedAt, time.Minute)
	assert.Equal(t, order, s.read(order))
	assert.Equal(t, []openapi.Order{order}, as[openapi.OrderList](s.shopper("ann", http.MethodGet, "/v1/orders", nil), 200).Data)
	s.settles(id, units{available: 3, queued: 2})

	s.start(app.RoleWorker)
	recorded := s.await(order, sale.Unpaid)
	order.Status, order.Version = sale.Unpaid, 1
	assert.Equal(t, order, recorded)
	s.settles(id, units{available: 3, unpaid: 2})
	eventually(t, "the queued entry is cleared", func() bool { return s.redis.Exists(t.Context(), s.key(id, "queued")).Val() == 0 })
}

func TestCrowdGetsExactlyTheStock(t *testing.T) {
	s := openShop(t)
	id := s.newSale(20)
	statuses := together(100, func(i int) reply { return s.try(fmt.Sprint("shopper", i), id) })
	assert.Equal(t, map[int]int{202: 20, 409: 80}, statuses)
	s.settles(id, units{unpaid: 20})
	assert.Equal(t, 20, s.count("SELECT COUNT(*) FROM orders"))
}

func TestOneShopperAskingAtOnceGetsOneOrder(t *testing.T) {
	s := openShop(t)
	id := s.newSale(20)
	assert.Equal(t, map[int]int{202: 1, 200: 49}, together(50, func(int) reply { return s.try("ann", id) }))
	s.settles(id, units{available: 19, unpaid: 1})
}

func TestWinnerIsNeverToldThatTheyLost(t *testing.T) {
	s := openShop(t)
	id := s.newSale(1, fields{"max_quantity": 2, "items": []fields{item("42", 1), item("43", 5)}})
	order := s.buy("ann", id, fields{"sku": "42"})

	for _, change := range []fields{{}, {"paused": true}, {"max_quantity": 1}, {"ends_at": inFuture(-time.Second)}} {
		s.patch(id, change).sale()
		assert.Equal(t, order.ID, s.try("ann", id, fields{"sku": "42"}).order(200).ID)
		for _, other := range []fields{{"sku": "43"}, {"sku": "42", "quantity": 2}} {
			assert.Equal(t, order.ID, s.try("ann", id, other).conflict(sale.CodeAlreadyOrdered).OrderID)
		}
	}
}

func TestRefusalsNameTheirReason(t *testing.T) {
	s := openShop(t)
	s.try("ann", s.newSale(0)).conflict(sale.CodeSoldOut)
	s.try("ann", s.newSale(1, fields{"max_quantity": 2}), fields{"quantity": 2}).conflict(sale.CodeInsufficientStock)
	s.try("ann", s.newSale(1, fields{"starts_at": inFuture(time.Minute)})).conflict(sale.CodeNotStarted)
	s.try("ann", s.newSale(1, fields{"ends_at": inFuture(-time.Second)})).conflict(sale.CodeEnded)
	s.try("ann", s.newSale(1, fields{"paused": true})).conflict(sale.CodePaused)
	s.try("ann", s.newSale(1, fields{"visible_at": inFuture(time.Minute)})).notFound()
	for _, unknown := range []string{"sale_999", "sale_01", "sale_", "sale_99999999999", "1"} {
		s.try("ann", unknown).notFound()
	}
	assert.Zero(t, s.count("SELECT COUNT(*) FROM orders"))
}

func TestSaleOpensAtItsTime(t *testing.T) {
	s := openShop(t)
	id := s.newSale(1, fields{"starts_at": inFuture(1500 * time.Millisecond)})
	order := s.buyWhenOpen("ann", id)
	assert.False(t, order.CreatedAt.Before(s.public("/v1/sales/"+id).sale().StartsAt))
}

func TestItemsHaveTheirOwnStockAndPrice(t *testing.T) {
	s := openShop(t)
	const large = int64(sale.MaxAmount)
	id := s.newSale(0, fields{"items": []fields{item("红 M", 1), {"sku": "红 m", "price": large, "stock": 2}}})

	assert.Equal(t, "sku", s.try("ann", id).refused(400, sale.CodeInvalid).Field)
	assert.Equal(t, "sku", s.try("ann", id, fields{"sku": "红 M "}).refused(400, sale.CodeInvalid).Field)
	assert.EqualValues(t, 79900, s.buy("ann", id, fields{"sku": "红 M"}).Amount)
	s.try("bob", id, fields{"sku": "红 M"}).conflict(sale.CodeSoldOut)
	assert.Equal(t, large, s.await(s.buy("bob", id, fields{"sku": "红 m"}), sale.Unpaid).Amount)
	s.settles(id, units{available: 1, unpaid: 2})
}

func TestShoppersAndMetadataAreOpaque(t *testing.T) {
	s := openShop(t)
	shoppers := []string{"ann", "Ann", "ann ", "änn", "张三😀", "a\nb", "a\x00", "a", "test:x", `'); DROP TABLE orders; --\`, strings.Repeat("长", 42) + "ab"}
	id := s.newSale(len(shoppers))
	const metadata = `{"n":12345678901234567890123,"note":"line\n'\\\" 备注😀 <b>","deep":[{"a":null}]}`
	for _, shopper := range shoppers {
		order := s.shopper(shopper, http.MethodPost, "/v1/sales/"+id+"/orders", `{"metadata": `+metadata+`}`).order(202)
		require.Equal(t, shopper, order.ShopperID)
		assert.EqualValues(t, metadata, s.await(order, sale.Unpaid).Metadata)
		assert.Len(t, as[openapi.OrderList](s.shopper(shopper, http.MethodGet, "/v1/orders", nil), 200).Data, 1)
	}
	s.settles(id, units{unpaid: int64(len(shoppers))})
}

func TestOrdersAreHiddenFromOtherShoppers(t *testing.T) {
	s := openShop(t)
	order := s.buy("ann", s.newSale(1))
	s.shopper("bob", http.MethodGet, "/v1/orders/"+order.ID, nil).notFound()
	s.shopper("bob", http.MethodPost, "/v1/orders/"+order.ID+"/cancel", nil).notFound()
	s.shopper("bob", http.MethodPost, "/v1/orders/"+order.ID+"/pay", nil).notFound()
	s.await(order, sale.Unpaid)

	for _, id := range []sale.OrderID{sale.NewOrderID(1, time.Now(), random.Secure), sale.NewOrderID(77, time.Now(), random.Secure), "ord_1", sale.OrderID(strings.ToLower(order.ID))} {
		s.shopper("ann", http.MethodGet, "/v1/orders/"+string(id), nil).notFound()
		s.shopper("ann", http.MethodPost, "/v1/orders/"+string(id)+"/cancel", nil).notFound()
	}
}

func TestRehearsalsAndRealShoppersNeverMeet(t *testing.T) {
	s := openShop(t, func(c *app.Config) { c.CheckoutURL = "http://127.0.0.1:1/never-called" })
	genuine, test := s.newSale(5), s.newSale(5, fields{"test": true})
	actor := bearer(auth.TestSigner(s.config.AdminKey).Token("ann", time.Now().Add(time.Hour)))

	s.try("ann", test).notFound()
	s.public("/v1/sales/" + test).notFound()
	assert.Len(t, as[openapi.SaleList](s.public("/v1/sales"), 200).Data, 1)
	send(t, http.MethodPost, s.api.url+"/v1/sales/"+genuine+"/orders", actor, nil).notFound()
	send(t, http.MethodGet, s.api.url+"/v1/orders/"+s.buy("ann", genuine).ID, actor, nil).notFound()

	order := send(t, http.MethodPost, s.api.url+"/v1/sales/"+test+"/orders", actor, nil).order(202)
	assert.Equal(t, sale.SourceTest, order.ShopperSource)
	send(t, http.MethodPost, s.api.url+"/v1/orders/"+order.ID+"/pay", actor, nil).conflict(sale.CodeNoProvider)
	s.markPaid(order, "pretend").ok()
	assert.Empty(t, s.payments("").Data)
}

func TestTokenBuckets(t *testing.T) {
	// So slow that no token comes back during the test. The bursts are 1 and 1.
	t.Run("per shopper", func(t *testing.T) {
		s := openShop(t, func(c *app.Config) { c.RateShopper = 0.001 })
		id := s.newSale(5)
		s.buy("ann", id)
		limited := s.try("ann", id)
		limited.refused(429, sale.CodeRateLimited)
		assert.Equal(t, "1", limited.header.Get("Retry-After"))
		s.buy("bob", id)
	})
	t.Run("per process", func(t *testing.T) {
		s := openShop(t, func(c *app.Config) { c.RateTotal = 0.001 })
		id := s.newSale(5)
		order := s.buy("ann", id)
		s.try("bob", id).refused(429, sale.CodeRateLimited)
		s.report("succeeded", order, "pay-1").ok()
		s.settles(id, units{available: 4, paid: 1})
	})
}

func TestListsPageNewestFirst(t *testing.T) {
	s := openShop(t)
	id := s.newSale(1)
	var newestFirst []string
	for range 5 {
		order := s.buy("ann", id)
		s.act(order, "cancel").ok()
		newestFirst = append([]string{order.ID}, newestFirst...)
	}
	for _, list := range []func(query string) reply{
		func(query string) reply { return s.shopper("ann", http.MethodGet, "/v1/orders?"+query, nil) },
		func(query string) reply { return s.admin(http.MethodGet, "/sales/"+id+"/orders?"+query, nil) },
	} {
		var seen []string
		for query, more := "limit=2", true; more; query = "limit=2&starting_after=" + seen[len(seen)-1] {
			page := as[openapi.OrderList](list(query), 200)
			for _, order := range page.Data {
				seen = append(seen, order.ID)
			}
			more = page.HasMore
		}
		assert.Equal(t, newestFirst, seen)
		assert.False(t, as[openapi.OrderList](list("limit=5"), 200).HasMore)
	}
}
