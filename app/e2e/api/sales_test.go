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
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func TestSaleAsShoppersAndOperatorsSeeIt(t *testing.T) {
	s := harness.OpenShop(t)
	response := s.AsAdmin(http.MethodPost, "/sales", `{"title": "春季 drop 😀", "currency": "CNY", "metadata": {"cost": 5},
		"starts_at": "2127-03-01T10:00:00+08:00", "ends_at": "2127-03-01T12:00:00+08:00",
		"items": [{"sku": "b", "price": 79900, "stock": 100}, {"sku": "a", "price": 0, "stock": 1}]}`)
	created := harness.Decode[openapi.Sale](response, 201)
	want := openapi.Sale{
		ID: "sale_1", Title: "春季 drop 😀", Currency: "CNY", CurrencyDigits: 2, Mode: sale.Race, State: sale.Scheduled,
		MaxQuantity: 1, PaymentWindowSeconds: 1800, StartsAt: time.Date(2127, 3, 1, 2, 0, 0, 0, time.UTC),
		EndsAt:    time.Date(2127, 3, 1, 4, 0, 0, 0, time.UTC),
		VisibleAt: created.VisibleAt, ServerTime: created.ServerTime, Metadata: new(sale.Metadata(`{"cost":5}`)),
		Test: new(false), Version: new(int64(1)),
		Items: []openapi.Item{
			{SKU: "b", Price: 79900, Stock: 100, Available: 100}, {SKU: "a", Stock: 1, Available: 1},
		},
	}
	assert.Equal(t, want, created)

	public := s.Get("/v1/sales/sale_1").Sale()
	want.Metadata, want.Test, want.Version, want.ServerTime = nil, nil, nil, public.ServerTime
	assert.Equal(t, want, public)

	hidden := s.NewSale(1, fields{"visible_at": harness.InFuture(time.Hour)})
	s.Get("/v1/sales/" + hidden).NotFound()
	s.NewSale(1)
	page := harness.DecodeOK[openapi.SaleList](s.Get("/v1/sales?limit=1"))
	assert.Equal(t, "sale_3", page.Data[0].ID)
	assert.True(t, page.HasMore)
	page = harness.DecodeOK[openapi.SaleList](s.Get("/v1/sales?limit=1&starting_after=sale_3"))
	assert.Equal(t, "sale_1", page.Data[0].ID)
	assert.Nil(t, page.Data[0].Metadata)
	assert.False(t, page.HasMore)
	assert.Len(t, harness.DecodeOK[openapi.SaleList](s.AsAdmin(http.MethodGet, "/sales", nil)).Data, 3)
}

func TestCreatingASaleIsIdempotent(t *testing.T) {
	s := harness.OpenShop(t)
	header := harness.Bearer(s.Config.AdminKey)
	body := harness.SaleBody(5)
	header.Set("Idempotency-Key", "spring")
	create := func(int) harness.Response { return s.Send(http.MethodPost, "/v1/admin/sales", header, body) }
	assert.Equal(t, map[int]int{201: 8}, harness.Concurrently(8, create))
	require.Equal(t, 1, s.Count("SELECT COUNT(*) FROM sales"))

	id := harness.Decode[openapi.Sale](create(0), 201).ID
	s.BuyWhenOpen("ann", id)
	shownSale := harness.Decode[openapi.Sale](create(0), 201)
	assert.EqualValues(t, 4, shownSale.Items[0].Available, "a repeat must not reset the gate")
	body["title"] = "Another"
	create(0).Conflict(sale.CodeKeyReused)
}

func TestLiveSaleTakesChangesAtOnce(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Start(app.RoleAPI) // no worker, so only the gate knows of the orders
	id := s.NewSale(2)
	s.Buy("ann", id)
	s.Buy("bob", id)
	// If Redis is slow, a response has the ledger's counts. That is why these requests are repeated.
	harness.Eventually(t, "it is sold out", func() bool {
		return s.AsAdmin(http.MethodGet, "/sales/"+id, nil).Sale().State == sale.SoldOut
	})

	s.SetStock(id, 1).Conflict(sale.CodeStockInUse)
	harness.Eventually(t, "the change's own response has the gate's counts", func() bool {
		return s.SetStock(id, 10).Sale().Items[0] == openapi.Item{SKU: "42", Price: 79900, Stock: 10, Available: 8}
	})
	s.Buy("cyd", id)
	assert.Equal(t, sale.Paused, s.PatchSale(id, fields{"paused": true}).Sale().State)
	assert.Equal(t, sale.Paused, s.Get("/v1/sales/"+id).Sale().State)
	s.TryBuy("dee", id).Conflict(sale.CodePaused)
	s.PatchSale(id, fields{"paused": false, "items": []fields{{"sku": "42", "stock": 3}, harness.Item("43", 1)}}).Sale()
	s.TryBuy("dee", id, fields{"sku": "42"}).Conflict(sale.CodeSoldOut)
	s.Buy("dee", id, fields{"sku": "43"})

	s.Start(app.RoleWorker)
	s.AwaitUnits(id, units{Unpaid: 4})
}

func TestTermsAreFixedFromTheFirstOrder(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Start(app.RoleAPI)
	id := s.NewSale(5)
	terms := fields{"currency": "EUR", "payment_window_seconds": 60, "items": []fields{{"sku": "42", "price": 5}}}
	s.PatchSale(id, terms).Sale()
	order := s.Buy("ann", id)
	assert.Equal(t, "5 EUR 1m0s",
		fmt.Sprint(order.Amount, " ", order.Currency, " ", order.ExpiresAt.Sub(order.CreatedAt)))

	fixed := func() {
		t.Helper()
		for _, change := range []fields{
			{"currency": "USD"}, {"payment_window_seconds": 61}, {"items": []fields{{"sku": "42", "price": 6}}},
		} {
			s.PatchSale(id, change).Conflict(sale.CodeHasOrders)
		}
		s.AsAdmin(http.MethodDelete, "/sales/"+id, nil).Conflict(sale.CodeHasOrders)
		s.PatchSale(id, terms).Sale() // the same values are no change
	}
	fixed() // while only the gate knows of the order
	s.OrderAction(order, "cancel").OK()
	fixed()
	s.Buy("bob", id)
}

func TestDeletedSaleIsGone(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(5)
	require.Equal(t, 204, s.AsAdmin(http.MethodDelete, "/sales/"+id, nil).Status)
	s.TryBuy("ann", id).NotFound()
	s.Get("/v1/sales/" + id).NotFound()
	for _, path := range []string{"", "/orders", "/audit"} {
		s.AsAdmin(http.MethodGet, "/sales/"+id+path, nil).NotFound()
	}
	s.PatchSale(id, fields{}).NotFound()
	assert.Empty(t, harness.DecodeOK[openapi.SaleList](s.AsAdmin(http.MethodGet, "/sales", nil)).Data)
	harness.Eventually(t, "its keys are dropped", func() bool {
		return s.Redis.Exists(t.Context(), s.GateKey(id, "state"), s.GateKey(id, "holds")).Val() == 0
	})
}

func TestStockChangesUnderLoadRejectNoOrder(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(30)
	statuses := harness.Concurrently(120, func(i int) harness.Response {
		if i%10 == 0 {
			return s.SetStock(id, 10+i*7%40)
		}
		return s.TryBuy(fmt.Sprint("shopper", i), id)
	})
	stock := s.Audit(id).Stock
	sold := int64(statuses[202])
	s.AwaitUnits(id, units{Available: stock - sold, Unpaid: sold})
	assert.Zero(t, s.Count("SELECT COUNT(*) FROM orders WHERE status = 'rejected'"))
}

func TestSettledSaleLeavesRedisAndStillResponds(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(3)
	kept, refunded, open := s.Buy("ann", id), s.Buy("bob", id), s.Buy("cyd", id)
	s.MarkPaid(kept, "pay-1").OK()
	s.MarkPaid(refunded, "pay-2").OK()
	s.PatchSale(id, fields{"ends_at": harness.InFuture(-10 * time.Minute)}).Sale()
	s.AwaitStatus(open, sale.Unpaid)
	count := s.Count("SELECT COUNT(*) FROM sales WHERE NOT settled")
	assert.Equal(t, 1, count, "an unpaid order keeps the sale unsettled")
	s.OrderAction(open, "cancel").OK()

	harness.Eventually(t, "the sale has settled", func() bool {
		return s.Count("SELECT COUNT(*) FROM sales WHERE gate_kept") == 0
	})
	keys := []string{s.GateKey(id, "state"), s.GateKey(id, "holds"), s.GateKey(id, "queued")}
	assert.Zero(t, s.Redis.Exists(t.Context(), keys...).Val())
	assert.Equal(t, kept.ID, s.TryBuy("ann", id).Order(200).ID)
	s.TryBuy("dee", id).Conflict(sale.CodeEnded)
	s.AsAdmin(http.MethodGet, "/orders/"+string(harness.NewOrderID(1)), nil).NotFound()
	s.Refund(refunded, true).OK()
	s.AwaitUnits(id, units{Available: 2, Paid: 1})

	harness.Eventually(t, "it reopens", func() bool {
		return s.PatchSale(id, fields{"ends_at": harness.InFuture(time.Hour)}).Status == 200
	})
	s.Buy("dee", id)
	assert.Equal(t, kept.ID, s.TryBuy("ann", id).Order(200).ID)
	s.AwaitUnits(id, units{Available: 1, Unpaid: 1, Paid: 1})
}

func TestGateReadsTheLongestTerms(t *testing.T) {
	s := harness.OpenShop(t)
	sku, claim := strings.Repeat("s", sale.MaxSKUBytes), strings.Repeat("c", sale.MaxClaimBytes)
	id := s.NewSale(0, fields{
		"items": []fields{harness.Item(sku, sale.MaxQuantity)}, "max_quantity": sale.MaxQuantity, "max_lapses": 1000,
		"ends_at": "9000-01-01T00:00:00Z",
	})
	assert.Equal(t, sku, s.Buy("ann", id, fields{"quantity": sale.MaxQuantity - 1}).SKU)
	s.PatchSale(id, fields{"required_claim": claim}).OK()
	s.TryBuy("bob", id, fields{"sku": sku}).NotEligible()
	token := strings.TrimSpace(s.RunCommand("token", "cyd", "--claim", claim))
	s.Send(http.MethodPost, "/v1/sales/"+id+"/orders", harness.Bearer(token), nil).Order(http.StatusAccepted)
}
