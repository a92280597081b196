package browser

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/sale"
)

// reloadUntilPrice waits out the second for which a sale may be cached.
func (b *tab) reloadUntilPrice(price string) {
	b.t.Helper()
	harness.Eventually(b.t, "the page loads with the price "+price, func() bool {
		b.reload()
		return b.text(".price") == price
	})
}

// The page has no stream here, so it learns of a new price only by being refused.
func TestStorefrontOrdersOnlyAtThePriceOnTheButton(t *testing.T) {
	f := openStorefront(t)
	network := f.useFlakyNetwork()
	id := f.NewSale(1)
	b := f.visit("alice", "/sales/"+id)
	b.sees("Buy now · CN¥799.00")
	f.PatchSale(id, harness.PricedAt(85000)).OK()
	b.tap("Buy now · CN¥799.00")
	b.sees("The price has changed to CN¥850.00 each. Nothing was ordered.", "Buy now · CN¥850.00")
	assert.Empty(t, f.ordersIn(id))

	t.Log("a retry keeps the price that was pressed, even on a page that has loaded the new one")
	network.failAtNextPurchase(false)
	b.tap("Buy now · CN¥850.00")
	b.sees(checking)
	f.PatchSale(id, harness.PricedAt(90000)).OK()
	b.reloadUntilPrice("CN¥900.00")
	b.sees(checking)
	network.down.Store(false)
	b.sees("The price has changed to CN¥900.00 each")
	assert.Empty(t, f.ordersIn(id))

	t.Log("the same number in another currency is another price")
	f.PatchSale(id, fields{"currency": "EUR"}).OK()
	b.tap("Buy now · CN¥900.00")
	b.tap("Buy now · €900.00")
	b.sees("Reserved for you")
	order := f.awaitOrder(id)
	assert.Equal(t, "900.00 EUR", sale.FormatAmount(order.Amount, order.Currency))
}

func TestStorefrontShowsAnEntrysOwnPriceInChinese(t *testing.T) {
	f := openStorefront(t)
	f.useFlakyNetwork()
	id := f.NewSale(0, fields{"payment_window_seconds": 600, "offer_window_seconds": 43200, "max_lapses": 2})
	b := f.visit("alice", "/sales/"+id)
	b.sees("held for 10 minutes", "from the line is held for 12 hours", "After 2 unpaid orders", "cancelled orders")
	b.tap("中文")
	b.sees("排队候补 · ¥799.00")
	f.PatchSale(id, harness.PricedAt(85000)).OK()
	b.tap("排队候补 · ¥799.00")
	b.sees("单价已变为 ¥850.00")
	b.tap("排队候补 · ¥850.00")
	b.sees("排队中")

	f.PatchSale(id, harness.PricedAt(99900)).OK()
	b.reloadUntilPrice("¥999.00")
	b.sees("排队中")
	assert.Contains(t, b.text("#purchase"), "¥850.00")
}

func TestStorefrontAsksNoPaymentForAFreeOrder(t *testing.T) {
	f := openStorefront(t)
	id := f.NewSale(0, fields{"items": []fields{{"sku": "42", "price": 0, "stock": 1}}})
	f.API.Stop()
	f.API = f.Start(app.RoleAPI) // with no worker, the order stays queued
	f.url = f.API.URL

	b := f.visit("alice", "/sales/"+id)
	b.tap("Buy now · Free")
	for _, path := range []string{"/sales/" + id, "/orders"} {
		b.sees("We are confirming your order")
		b.open(f.url + path)
		b.sees("We are confirming your order")
		assert.NotRegexp(t, "Pay now|Time left|To pay|while you pay", b.text("main"), path)
	}
	f.Start(app.RoleWorker)
	b.sees("Confirmed", "There is nothing to pay")
	f.Refund(f.awaitOrder(id), true).OK()
	b.reload()
	b.sees("Your order was cancelled")
	assert.NotRegexp(t, "(?i)refund|payment", b.text(".order"))
}

func TestStorefrontExplainsTooManyTriesToPay(t *testing.T) {
	f := openStorefront(t)
	network := f.useFlakyNetwork()
	f.AwaitStatus(f.Buy("alice", f.NewSale(1)), sale.Unpaid)
	b := f.visit("alice", "/orders")
	network.nextPayment.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "30")
		w.WriteHeader(http.StatusTooManyRequests)
	})))
	b.tap("Pay now")
	b.sees("too many tries to pay")
	b.tap("Pay now")
	b.sees("Sandbox checkout")
}
