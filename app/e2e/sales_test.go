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
	"seckill/app/openapi"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

func TestSaleAsShoppersAndOperatorsSeeIt(t *testing.T) {
	s := openShop(t)
	created := as[openapi.Sale](s.admin(http.MethodPost, "/sales", `{"title": "春季 drop 😀", "currency": "CNY", "metadata": {"cost": 5},
		"starts_at": "2127-03-01T10:00:00+08:00", "ends_at": "2127-03-01T12:00:00+08:00",
		"items": [{"sku": "b", "price": 79900, "stock": 100}, {"sku": "a", "price": 0, "stock": 1}]}`), 201)
	want := openapi.Sale{
		ID: "sale_1", Title: "春季 drop 😀", Currency: "CNY", CurrencyDigits: 2, Mode: sale.Race, State: sale.Scheduled, MaxQuantity: 1, PaymentWindowSeconds: 1800,
		StartsAt: time.Date(2127, 3, 1, 2, 0, 0, 0, time.UTC), EndsAt: time.Date(2127, 3, 1, 4, 0, 0, 0, time.UTC),
		VisibleAt: created.VisibleAt, ServerTime: created.ServerTime, Metadata: new(sale.Metadata(`{"cost":5}`)), Test: new(false),
		Version: new(int64(1)),
		Items:   []openapi.Item{{SKU: "b", Price: 79900, Stock: 100, Available: 100}, {SKU: "a", Stock: 1, Available: 1}},
	}
	assert.Equal(t, want, created)

	public := s.public("/v1/sales/sale_1").sale()
	want.Metadata, want.Test, want.Version, want.ServerTime = nil, nil, nil, public.ServerTime
	assert.Equal(t, want, public)

	hidden := s.newSale(1, fields{"visible_at": inFuture(time.Hour)})
	s.public("/v1/sales/" + hidden).notFound()
	s.newSale(1)
	page := as[openapi.SaleList](s.public("/v1/sales?limit=1"), 200)
	assert.Equal(t, "sale_3", page.Data[0].ID)
	assert.True(t, page.HasMore)
	page = as[openapi.SaleList](s.public("/v1/sales?limit=1&starting_after=sale_3"), 200)
	assert.Equal(t, "sale_1", page.Data[0].ID)
	assert.Nil(t, page.Data[0].Metadata)
	assert.False(t, page.HasMore)
	assert.Len(t, as[openapi.SaleList](s.admin(http.MethodGet, "/sales", nil), 200).Data, 3)
}

func TestCreatingASaleIsIdempotent(t *testing.T) {
	s := openShop(t)
	header, body := bearer(s.config.AdminKey), saleBody(5)
	header.Set("Idempotency-Key", "spring")
	create := func(int) reply { return send(t, http.MethodPost, s.api.url+"/v1/admin/sales", header, body) }
	assert.Equal(t, map[int]int{201: 8}, together(8, create))
	require.Equal(t, 1, s.count("SELECT COUNT(*) FROM sales"))

	id := as[openapi.Sale](create(0), 201).ID
	s.buyWhenOpen("ann", id)
	assert.EqualValues(t, 4, as[openapi.Sale](create(0), 201).Items[0].Available, "a repeat must not reset the gate")
	body["title"] = "Another"
	create(0).conflict(sale.CodeKeyReused)
}

func TestLiveSaleTakesChangesAtOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.start(app.RoleAPI) // no worker, so only the gate knows of the orders
	id := s.newSale(2)
	s.buy("ann", id)
	s.buy("bob", id)
	// An answer has the ledger's counts if Redis is slow, hence the repeats.
	eventually(t, "it is sold out", func() bool { return s.admin(http.MethodGet, "/sales/"+id, nil).sale().State == sale.SoldOut })

	s.setStock(id, 1).conflict(sale.CodeStockInUse)
	eventually(t, "the change's own answer has the gate's counts", func() bool {
		return s.setStock(id, 10).sale().Items[0] == openapi.Item{SKU: "42", Price: 79900, Stock: 10, Available: 8}
	})
	s.buy("cyd", id)
	assert.Equal(t, sale.Paused, s.patch(id, fields{"paused": true}).sale().State)
	assert.Equal(t, sale.Paused, s.public("/v1/sales/"+id).sale().State)
	s.try("dee", id).conflict(sale.CodePaused)
	s.patch(id, fields{"paused": false, "items": []fields{{"sku": "42", "stock": 3}, item("43", 1)}}).sale()
	s.try("dee", id, fields{"sku": "42"}).conflict(sale.CodeSoldOut)
	s.buy("dee", id, fields{"sku": "43"})

	s.start(app.RoleWorker)
	s.settles(id, units{unpaid: 4})
}

func TestTermsAreFixedFromTheFirstOrder(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.start(app.RoleAPI)
	id := s.newSale(5)
	terms := fields{"currency": "EUR", "payment_window_seconds": 60, "items": []fields{{"sku": "42", "price": 5}}}
	s.patch(id, terms).sale()
	order := s.buy("ann", id)
	assert.Equal(t, "5 EUR 1m0s", fmt.Sprint(order.Amount, " ", order.Currency, " ", order.ExpiresAt.Sub(order.CreatedAt)))

	fixed := func() {
		t.Helper()
		for _, change := range []fields{{"currency": "USD"}, {"payment_window_seconds": 61}, {"items": []fields{{"sku": "42", "price": 6}}}} {
			s.patch(id, change).conflict(sale.CodeHasOrders)
		}
		s.admin(http.MethodDelete, "/sales/"+id, nil).conflict(sale.CodeHasOrders)
		s.patch(id, terms).sale() // the same values are no change
	}
	fixed() // while only the gate knows of the order
	s.act(order, "cancel").ok()
	fixed()
	s.buy("bob", id)
}

func TestDeletedSaleIsGone(t *testing.T) {
	s := openShop(t)
	id := s.newSale(5)
	require.Equal(t, 204, s.admin(http.MethodDelete, "/sales/"+id, nil).status)
	s.try("ann", id).notFound()
	s.public("/v1/sales/" + id).notFound()
	for _, path := range []string{"", "/orders", "/audit"} {
		s.admin(http.MethodGet, "/sales/"+id+path, nil).notFound()
	}
	s.patch(id, fields{}).notFound()
	assert.Empty(t, as[openapi.SaleList](s.admin(http.MethodGet, "/sales", nil), 200).Data)
	eventually(t, "its keys are dropped", func() bool { return s.redis.Exists(t.Context(), s.key(id, "state"), s.key(id, "holds")).Val() == 0 })
}

func TestStockChangesUnderLoadRejectNoOrder(t *testing.T) {
	s := openShop(t)
	id := s.newSale(30)
	statuses := together(120, func(i int) reply {
		if i%10 == 0 {
			return s.setStock(id, 10+i*7%40)
		}
		return s.try(fmt.Sprint("shopper", i), id)
	})
	stock, sold := s.audit(id).Stock, int64(statuses[202])
	s.settles(id, units{available: stock - sold, unpaid: sold})
	assert.Zero(t, s.count("SELECT COUNT(*) FROM orders WHERE status = 'rejected'"))
}

func TestSettledSaleLeavesRedisAndStillAnswers(t *testing.T) {
	s := openShop(t)
	id := s.newSale(3)
	kept, refunded, open := s.buy("ann", id), s.buy("bob", id), s.buy("cyd", id)
	s.markPaid(kept, "pay-1").ok()
	s.markPaid(refunded, "pay-2").ok()
	s.patch(id, fields{"ends_at": inFuture(-10 * time.Minute)}).sale()
	s.await(open, sale.Unpaid)
	assert.Equal(t, 1, s.count("SELECT COUNT(*) FROM sales WHERE NOT settled"), "an unpaid order keeps the sale unsettled")
	s.act(open, "cancel").ok()

	eventually(t, "the sale has settled", func() bool { return s.count("SELECT COUNT(*) FROM sales WHERE gate_kept") == 0 })
	assert.Zero(t, s.redis.Exists(t.Context(), s.key(id, "state"), s.key(id, "holds"), s.key(id, "queued")).Val())
	assert.Equal(t, kept.ID, s.try("ann", id).order(200).ID)
	s.try("dee", id).conflict(sale.CodeEnded)
	s.admin(http.MethodGet, "/orders/"+string(sale.NewOrderID(1, time.Now(), random.Secure)), nil).notFound()
	s.refund(refunded, true).ok()
	s.settles(id, units{available: 2, paid: 1})

	eventually(t, "it reopens", func() bool { return s.patch(id, fields{"ends_at": inFuture(time.Hour)}).status == 200 })
	s.buy("dee", id)
	assert.Equal(t, kept.ID, s.try("ann", id).order(200).ID)
	s.settles(id, units{available: 1, unpaid: 1, paid: 1})
}

func TestGateReadsTheLongestTerms(t *testing.T) {
	s := openShop(t)
	sku, claim := strings.Repeat("s", sale.MaxSKUBytes), strings.Repeat("c", sale.MaxClaimBytes)
	id := s.newSale(0, fields{"items": []fields{item(sku, sale.MaxQuantity)}, "max_quantity": sale.MaxQuantity, "max_lapses": 1000, "ends_at": "9000-01-01T00:00:00Z"})
	assert.Equal(t, sku, s.buy("ann", id, fields{"quantity": sale.MaxQuantity - 1}).SKU)
	s.patch(id, fields{"required_claim": claim}).ok()
	s.try("bob", id, fields{"sku": sku}).notEligible()
	token := strings.TrimSpace(s.run("token", "cyd", "--claim", claim))
	send(t, http.MethodPost, s.api.url+"/v1/sales/"+id+"/orders", bearer(token), nil).order(http.StatusAccepted)
}
