package browser

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func signInAt(s *harness.Shop, name, path string) *tab {
	s.T.Helper()
	b := openConsole(s, path)
	b.signInToConsole(s.Config.AdminKey, name)
	b.sees("Sign out")
	return b
}

func (b *tab) seesValue(label, value string) {
	b.t.Helper()
	b.until(labelled+".value === %s", label, value)
}

func TestConsoleCountsWhatTwoOperatorsAddToStock(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(130)
	ann, bob := signInAt(s, "Ann", "/admin/sales/"+id), signInAt(s, "Bob", "/admin/sales/"+id)
	for b, units := range map[*tab]string{ann: "10", bob: "20"} {
		b.tap("Add stock")
		b.set("Units to add", units)
	}
	ann.until("window.loseResponse = true")
	ann.tap("Add units")
	ann.sees("It may have gone through")
	bob.closeDialogWith("Add units")
	ann.set("Units to add", "11")
	ann.tap("Add units")
	ann.sees("An earlier try went through")
	ann.set("Units to add", "10")
	ann.closeDialogWith("Add units")
	ann.seesFigures("Available 160 of 160")
	s.AwaitUnits(id, units{Available: 160})
	ann.tap("View log")
	ann.sees("Add stock", "Ann", "Bob")
}

func TestConsoleKeepsTheEditsOfTwoOperators(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(130)
	edit := "/admin/sales/" + id + "/edit"
	ann, bob := signInAt(s, "Ann", edit), signInAt(s, "Bob", edit)
	for label, value := range map[string]string{
		"Title": "Ann's title", "Price": "500", "Stock": "140", "Seconds to pay from the line": "43200",
	} {
		ann.set(label, value)
	}
	ann.tap("Add an item")
	for label, value := range map[string]string{"SKU": "43", "Price": "20", "Stock": "7"} {
		ann.set(label, value)
	}
	for label, value := range map[string]string{
		"Title": "Bob's title", "Description": "Bob's text", "Currency": "JPY", "Price": "16000", "Stock": "150",
	} {
		bob.set(label, value)
	}
	bob.tap("Save changes")
	bobs := shownSale(s, bob)

	ann.tap("Save changes")
	ann.sees("A colleague changed this sale", "Bob's title", "150", "The currency is now JPY")
	ann.seesValue("Title", "Ann's title")
	ann.seesValue("Description", "Bob's text")
	ann.seesValue("Currency", "JPY")
	ann.seesValue("SKU", "43")
	ann.tap("Save changes")
	ann.sees("Choose which value to keep")
	assert.Equal(t, bobs.Version, s.LiveFigures(id).Sale.Version)

	ann.tap("Keep mine")  // the title
	ann.tap("Use theirs") // the first item's price
	ann.tap("Use theirs") // its stock
	ann.tap("Keep mine")  // the new item's price
	ann.until("window.loseResponse = true")
	ann.tap("Save changes")
	ann.sees("It may have gone through")
	ann.tap("Save changes")
	saved := shownSale(s, ann)
	want := []string{"Ann's title", "Bob's text", "JPY"}
	assert.Equal(t, want, []string{saved.Title, saved.Description, saved.Currency})
	assert.EqualValues(t, 43200, saved.OfferWindowSeconds)
	assert.Equal(t, []openapi.Item{
		{SKU: "42", Price: 16000, Stock: 150, Available: 150}, {SKU: "43", Price: 20, Stock: 7, Available: 7},
	}, saved.Items)
}

func TestConsoleCorrectsAPriceAndRestocksARefund(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(2)
	order := s.AwaitStatus(s.Buy("ann", id), sale.Unpaid)
	s.ReportPayment("succeeded", order, "pay-1").OK()
	s.ReportPayment("refunded", order, "pay-1").OK()
	s.AwaitUnits(id, units{Available: 1, WrittenOff: 1})

	b := signInAt(s, "Ada", "/admin/sales/"+id+"/edit")
	b.set("Price", "79.90")
	b.tap("Save changes")
	b.until(`document.querySelector("form [role=alert]").innerText.includes("pause")`)
	s.PatchSale(id, fields{"paused": true}).OK()
	b.tap("Save changes")
	b.sees("A colleague changed this sale")
	b.tap("Save changes")
	corrected := shownSale(s, b)
	assert.EqualValues(t, 7990, corrected.Items[0].Price)
	assert.True(t, corrected.Paused)

	b.open(s.API.URL + "/admin/orders/" + order.ID)
	b.tap("Restock")
	b.closeDialogWith("Restock")
	b.sees("Order restocked")
	b.until(`![...document.querySelectorAll("button")].some((button) => button.innerText === "Restock")`)
	s.AwaitUnits(id, units{Available: 2})
}

func TestConsolePagesThroughPaymentsWithOneID(t *testing.T) {
	s := harness.OpenShop(t)
	orders := s.ReuseAPaymentID()
	response := s.AsAdmin(http.MethodGet, "/payments?status=unmatched", nil)
	unmatched := harness.DecodeOK[openapi.PaymentList](response).Data
	b := signInAt(s, "Ada", "/admin")
	b.beforeEachPage(`{
		const send = fetch;
		window.fetch = (url, request) => {
			if (url.pathname === "/v1/admin/payments") url.searchParams.set("limit", 1);
			return send(url, request);
		};
	}`)
	b.open(s.API.URL + "/admin/payments")
	b.sees(orders[0].ID, orders[1].ID, orders[2].ID, unmatched[0].Problem)
	assert.Equal(t, 3, await[int](b, `document.querySelectorAll("tbody tr").length`))
	b.tap(orders[2].ID)
	b.sees("History", "shopper2")
}
