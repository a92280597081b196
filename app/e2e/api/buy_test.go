package api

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
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func TestOrderIsReadableAtOnceAndThenRecorded(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Start(app.RoleAPI)
	id := s.NewSale(5, fields{"max_quantity": 2})

	order := s.Buy("ann", id, fields{"quantity": 2, "metadata": fields{"address_id": "7"}})
	assert.Equal(t, openapi.Order{
		ID: order.ID, SaleID: id, ShopperID: "ann", ShopperSource: "jwt", SKU: "42", Quantity: 2, Amount: 159800,
		Currency: "CNY", Status: sale.Queued, CreatedAt: order.CreatedAt,
		ExpiresAt: order.CreatedAt.Add(30 * time.Minute), Metadata: `{"address_id":"7"}`, Payments: []openapi.Payment{},
	}, order)
	assert.WithinDuration(t, time.Now(), order.CreatedAt, time.Minute)
	assert.Equal(t, order, s.ReadOrder(order))
	orders := harness.DecodeOK[openapi.OrderList](s.AsShopper("ann", http.MethodGet, "/v1/orders", nil))
	assert.Equal(t, []openapi.Order{order}, orders.Data)
	s.AwaitUnits(id, units{Available: 3, Queued: 2})

	s.Start(app.RoleWorker)
	recorded := s.AwaitStatus(order, sale.Unpaid)
	order.Status, order.Version = sale.Unpaid, 1
	assert.Equal(t, order, recorded)
	s.AwaitUnits(id, units{Available: 3, Unpaid: 2})
	harness.Eventually(t, "the queued entry is cleared", func() bool {
		return s.Redis.Exists(t.Context(), s.GateKey(id, "queued")).Val() == 0
	})
}

func TestCrowdGetsExactlyTheStock(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(20)
	statuses := harness.Concurrently(100, func(i int) harness.Response {
		return s.TryBuy(fmt.Sprint("shopper", i), id)
	})
	assert.Equal(t, map[int]int{202: 20, 409: 80}, statuses)
	s.AwaitUnits(id, units{Unpaid: 20})
	assert.Equal(t, 20, s.Count("SELECT COUNT(*) FROM orders"))
}

func TestOneShopperAskingAtOnceGetsOneOrder(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(20)
	statuses := harness.Concurrently(50, func(int) harness.Response { return s.TryBuy("ann", id) })
	assert.Equal(t, map[int]int{202: 1, 200: 49}, statuses)
	s.AwaitUnits(id, units{Available: 19, Unpaid: 1})
}

func TestRepeatedPurchaseFindsItsOrderAfterTheSaleChanges(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1, fields{"max_quantity": 2, "items": []fields{harness.Item("42", 1), harness.Item("43", 5)}})
	order := s.Buy("ann", id, fields{"sku": "42"})

	for _, change := range []fields{
		{}, {"paused": true}, {"max_quantity": 1}, {"ends_at": harness.InFuture(-time.Second)},
	} {
		s.PatchSale(id, change).Sale()
		assert.Equal(t, order.ID, s.TryBuy("ann", id, fields{"sku": "42"}).Order(200).ID)
		for _, other := range []fields{{"sku": "43"}, {"sku": "42", "quantity": 2}} {
			assert.Equal(t, order.ID, s.TryBuy("ann", id, other).Conflict(sale.CodeAlreadyOrdered).OrderID)
		}
	}
}

func TestRefusalsNameTheirReason(t *testing.T) {
	s := harness.OpenShop(t)
	s.TryBuy("ann", s.NewSale(0)).Conflict(sale.CodeSoldOut)
	s.TryBuy("ann", s.NewSale(1, fields{"max_quantity": 2}), fields{"quantity": 2}).Conflict(sale.CodeInsufficientStock)
	s.TryBuy("ann", s.NewSale(1, fields{"starts_at": harness.InFuture(time.Minute)})).Conflict(sale.CodeNotStarted)
	s.TryBuy("ann", s.NewSale(1, fields{"ends_at": harness.InFuture(-time.Second)})).Conflict(sale.CodeEnded)
	s.TryBuy("ann", s.NewSale(1, fields{"paused": true})).Conflict(sale.CodePaused)
	s.TryBuy("ann", s.NewSale(1, fields{"visible_at": harness.InFuture(time.Minute)})).NotFound()
	for _, unknown := range []string{"sale_999", "sale_01", "sale_", "sale_99999999999", "1"} {
		s.TryBuy("ann", unknown).NotFound()
	}
	assert.Zero(t, s.Count("SELECT COUNT(*) FROM orders"))
}

func TestSaleOpensAtItsTime(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1, fields{"starts_at": harness.InFuture(1500 * time.Millisecond)})
	order := s.BuyWhenOpen("ann", id)
	assert.False(t, order.CreatedAt.Before(s.Get("/v1/sales/"+id).Sale().StartsAt))
}

func TestItemsHaveTheirOwnStockAndPrice(t *testing.T) {
	s := harness.OpenShop(t)
	const large = int64(sale.MaxAmount)
	id := s.NewSale(0, fields{"items": []fields{harness.Item("红 M", 1), {"sku": "红 m", "price": large, "stock": 2}}})

	s.TryBuy("ann", id).InvalidField("sku")
	s.TryBuy("ann", id, fields{"sku": "红 M "}).InvalidField("sku")
	assert.EqualValues(t, 79900, s.Buy("ann", id, fields{"sku": "红 M"}).Amount)
	s.TryBuy("bob", id, fields{"sku": "红 M"}).Conflict(sale.CodeSoldOut)
	assert.Equal(t, large, s.AwaitStatus(s.Buy("bob", id, fields{"sku": "红 m"}), sale.Unpaid).Amount)
	s.AwaitUnits(id, units{Available: 1, Unpaid: 2})
}

func TestShoppersAndMetadataAreOpaque(t *testing.T) {
	s := harness.OpenShop(t)
	shoppers := []string{
		"ann", "Ann", "ann ", "änn", "张三😀", "a\nb", "a\x00", "a", "test:x", `'); DROP TABLE orders; --\`,
		strings.Repeat("长", 42) + "ab",
	}
	id := s.NewSale(len(shoppers))
	const metadata = `{"n":12345678901234567890123,"note":"line\n'\\\" 备注😀 <b>","deep":[{"a":null}]}`
	for _, shopper := range shoppers {
		response := s.AsShopper(shopper, http.MethodPost, "/v1/sales/"+id+"/orders", `{"metadata": `+metadata+`}`)
		order := response.Order(202)
		require.Equal(t, shopper, order.ShopperID)
		assert.EqualValues(t, metadata, s.AwaitStatus(order, sale.Unpaid).Metadata)
		orders := harness.DecodeOK[openapi.OrderList](s.AsShopper(shopper, http.MethodGet, "/v1/orders", nil))
		assert.Len(t, orders.Data, 1)
	}
	s.AwaitUnits(id, units{Unpaid: int64(len(shoppers))})
}

func TestOrdersAreHiddenFromOtherShoppers(t *testing.T) {
	s := harness.OpenShop(t)
	order := s.Buy("ann", s.NewSale(1))
	s.AsShopper("bob", http.MethodGet, "/v1/orders/"+order.ID, nil).NotFound()
	s.AsShopper("bob", http.MethodPost, "/v1/orders/"+order.ID+"/cancel", nil).NotFound()
	s.AsShopper("bob", http.MethodPost, "/v1/orders/"+order.ID+"/pay", nil).NotFound()
	s.AwaitStatus(order, sale.Unpaid)

	for _, id := range []sale.OrderID{
		harness.NewOrderID(1), harness.NewOrderID(77), "ord_1", sale.OrderID(strings.ToLower(order.ID)),
	} {
		s.AsShopper("ann", http.MethodGet, "/v1/orders/"+string(id), nil).NotFound()
		s.AsShopper("ann", http.MethodPost, "/v1/orders/"+string(id)+"/cancel", nil).NotFound()
	}
}

func TestTestSalesAndRealShoppersAreKeptApart(t *testing.T) {
	s := harness.OpenShop(t, func(c *app.Config) { c.CheckoutURL = "http://127.0.0.1:1/never-called" })
	genuine, test := s.NewSale(5), s.NewSale(5, fields{"test": true})
	actor := harness.Bearer(auth.TestSigner(s.Config.AdminKey).Token("ann", time.Now().Add(time.Hour)))

	s.TryBuy("ann", test).NotFound()
	s.Get("/v1/sales/" + test).NotFound()
	assert.Len(t, harness.DecodeOK[openapi.SaleList](s.Get("/v1/sales")).Data, 1)
	s.Send(http.MethodPost, "/v1/sales/"+genuine+"/orders", actor, nil).NotFound()
	s.Send(http.MethodGet, "/v1/orders/"+s.Buy("ann", genuine).ID, actor, nil).NotFound()

	order := s.Send(http.MethodPost, "/v1/sales/"+test+"/orders", actor, nil).Order(202)
	assert.Equal(t, sale.SourceTest, order.ShopperSource)
	s.Send(http.MethodPost, "/v1/orders/"+order.ID+"/pay", actor, nil).Conflict(sale.CodeNoProvider)
	s.MarkPaid(order, "pretend").OK()
	assert.Empty(t, listPayments(s, "").Data)
}

func TestTokenBuckets(t *testing.T) {
	// The rates are so low that each bucket has one token for the whole test.
	t.Run("per shopper", func(t *testing.T) {
		s := harness.OpenShop(t, func(c *app.Config) { c.RateShopper = 0.001 })
		id := s.NewSale(5)
		s.Buy("ann", id)
		limited := s.TryBuy("ann", id)
		limited.Refused(429, sale.CodeRateLimited)
		assert.Equal(t, "1", limited.Header.Get("Retry-After"))
		s.Buy("bob", id)
	})
	t.Run("per process", func(t *testing.T) {
		s := harness.OpenShop(t, func(c *app.Config) { c.RateTotal = 0.001 })
		id := s.NewSale(5)
		order := s.Buy("ann", id)
		s.TryBuy("bob", id).Refused(429, sale.CodeRateLimited)
		s.ReportPayment("succeeded", order, "pay-1").OK()
		s.AwaitUnits(id, units{Available: 4, Paid: 1})
	})
}

func TestListsPageNewestFirst(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1)
	var newestFirst []string
	for range 5 {
		order := s.Buy("ann", id)
		s.OrderAction(order, "cancel").OK()
		newestFirst = append([]string{order.ID}, newestFirst...)
	}
	for _, list := range []func(query string) harness.Response{
		func(query string) harness.Response {
			return s.AsShopper("ann", http.MethodGet, "/v1/orders?"+query, nil)
		},
		func(query string) harness.Response {
			return s.AsAdmin(http.MethodGet, "/sales/"+id+"/orders?"+query, nil)
		},
	} {
		var seen []string
		query := "limit=2"
		for more := true; more; {
			page := harness.DecodeOK[openapi.OrderList](list(query))
			for _, order := range page.Data {
				seen = append(seen, order.ID)
			}
			more = page.HasMore
			query = "limit=2&starting_after=" + seen[len(seen)-1]
		}
		assert.Equal(t, newestFirst, seen)
		assert.False(t, harness.DecodeOK[openapi.OrderList](list("limit=5")).HasMore)
	}
}
