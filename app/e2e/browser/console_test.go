package browser

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func TestConsoleShowsEventsThatReachedNobody(t *testing.T) {
	s := harness.OpenShop(t, harness.RequirePaidEvents)
	s.BuyAndPay("ann", s.NewSale(1))
	b := openConsole(s, "/admin")
	b.signInToConsole(s.Config.AdminKey, "Ada")
	b.tap("See events that reached nobody")
	b.sees("Order paid", "No queue took it")
	s.Subscribe("warehouse", "order.paid", nil)
	b.confirm("Replay all to RabbitMQ", "Send again")
	b.sees("Nothing needs a person")
	s.AwaitQueueDepth("warehouse", 1)
}

const (
	markup = `<img src=x onerror=alert(1)>`
	// faultyNetwork records the page's writes. It can lose the response to the next one, or fail every read.
	faultyNetwork = `{
		const send = fetch;
		window.fetch = async (url, request) => {
			if (request.method === "GET" && window.readsFail) throw new TypeError();
			if (request.method === "GET") return send(url, request);
			sessionStorage.lastWrite = request.body;
			const response = await send(url, request);
			if (!window.loseResponse) return response;
			window.loseResponse = false;
			throw new TypeError();
		};
	}`
	// labelled finds the last field with a label, which among items is the newest row's.
	labelled = `[...document.querySelectorAll("label")].findLast((label) => label.innerText.startsWith(%s)).control`
)

// openConsole opens the console's sign-in form on a desktop in Shanghai's time zone.
func openConsole(s *harness.Shop, path string) *tab {
	s.T.Helper()
	b := newTab(s.T)
	b.do(chromedp.EmulateViewport(1366, 1000))
	devToolsCommand(b, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Shanghai"})
	b.beforeEachPage(faultyNetwork)
	b.open(s.API.URL + path)
	return b
}

func (b *tab) signInToConsole(key, name string) {
	b.t.Helper()
	b.set("Your name", name)
	b.fillIn("Key", key)
}

func (b *tab) set(label, value string) {
	b.t.Helper()
	b.until("("+labelled+".value = %s, true)", label, value)
}

func (b *tab) seesFieldError(label, text string) {
	b.t.Helper()
	b.until("((field) => field === document.activeElement && field.parentElement.innerText.includes(%s))("+labelled+")",
		text, label)
}

// seesFigures takes each figure as the first words of its tile, such as "Paid 2".
func (b *tab) seesFigures(figures ...string) {
	b.t.Helper()
	b.until(`%s.every((figure) => [...document.querySelectorAll(".tiles > div")]
		.some((tile) => (tile.innerText + " ").replace(/\s+/g, " ").startsWith(figure + " ")))`, figures)
}

// confirm presses a button, and then the one in its dialog.
func (b *tab) confirm(opener, response string) {
	b.t.Helper()
	b.tap(opener)
	b.closeDialogWith(response)
}

func (b *tab) closeDialogWith(label string) {
	b.t.Helper()
	b.until(`document.querySelector("dialog")`)
	b.tap(label)
	b.until(`!document.querySelector("dialog")`)
}

func (b *tab) lastWrite() string {
	b.t.Helper()
	return await[string](b, "sessionStorage.lastWrite")
}

// shownSale waits for a sale's page, and reads that sale from the API.
func shownSale(s *harness.Shop, b *tab) openapi.Sale {
	s.T.Helper()
	b.sees("Each second")
	_, id, _ := strings.Cut(b.currentURL(), "/admin/sales/")
	return s.AsAdmin(http.MethodGet, "/sales/"+id, nil).Sale()
}

func TestConsoleRunsASale(t *testing.T) {
	s := harness.OpenShop(t, func(c *app.Config) { c.RabbitMQUIURL = "http://127.0.0.1:1/rabbit" })
	b := openConsole(s, "/admin")
	b.signInToConsole("not the key 钥匙", "")
	b.seesFieldError("Key", "not the admin key")
	b.signInToConsole(s.Config.AdminKey, "小王")
	b.sees("Nothing needs a person", "There are no sales")
	b.until(`document.querySelector("nav a[href='http://127.0.0.1:1/rabbit']") && localStorage.length === 0 && ` +
		`!document.cookie`)

	// A browser gives the Iraqi dinar no decimals, and ISO 4217 three.
	b.tap("New sale")
	for label, value := range map[string]string{
		"Title": markup, "Currency": "iqd", "Starts": "2020-01-01T08:00", "Ends": "2019-01-01T08:00", "SKU": "42",
		"Price": "1.0055", "Stock": "2",
	} {
		b.set(label, value)
	}
	b.tap("Create sale")
	b.seesFieldError("Price", "at most 3 decimals")
	b.set("Price", "1.005")
	b.tap("Create sale")
	b.seesFieldError("Ends", "must be after")
	b.set("Ends", "2099-01-01T08:00")
	b.until("window.loseResponse = true")
	b.tap("Create sale")
	created := shownSale(s, b)
	id := created.ID
	assert.Equal(t, 1, s.Count("SELECT COUNT(*) FROM sales"), "the request was repeated, and made one sale")
	assert.EqualValues(t, 1005, created.Items[0].Price)
	assert.Equal(t, time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), created.StartsAt)
	b.sees(markup, "Asia/Shanghai", "Units and money add up")

	ann := s.BuyWhenOpen("ann", id)
	bob := s.Buy("bob", id)
	s.TryBuy("cat", id).Conflict(sale.CodeSoldOut)
	s.AsShopper("cat", http.MethodPut, "/v1/sales/"+id+"/line", nil).OK()
	s.MarkPaid(ann, "pay-1").OK()
	s.AwaitStatus(bob, sale.Unpaid)
	b.seesFigures("Available 0", "Queued 0", "Unpaid 1", "Paid 1", "In line 1", "Revenue IQD 1.005")
	b.sees("2 orders (peak", "1 payment (peak 1/s)")
	assert.Contains(t, b.text(".outcomes.refused"), "Sold out\n1")
	b.until(`(document.querySelector(".chart").focus(), true)`)
	b.press(kb.Home)
	b.until(`document.activeElement.ariaValueText.endsWith("0 attempts, 0 orders, 0 payments")`)

	b.tap("Add stock")
	b.press("3")
	b.until("window.readsFail = true")
	b.sees("These figures are stale", "The status is stale")
	b.until("!(window.readsFail = false)")
	b.until(`!document.body.innerText.includes("stale") && document.activeElement.value === "3"`)
	b.until("window.loseResponse = true")
	b.tap("Add units")
	b.sees("It may have gone through")
	b.closeDialogWith("Add units")
	b.seesFigures("Available 2 of 5", "Unpaid 2", "In line 0")

	b.confirm("Pause", "Go back")
	assert.False(t, s.LiveFigures(id).Sale.Paused)
	b.confirm("Pause", "Pause")
	b.until(`document.activeElement.innerText === "Resume"`)
	s.TryBuy("dan", id).Conflict(sale.CodePaused)
	b.confirm("Resume", "Resume")
	assert.False(t, s.LiveFigures(id).Sale.Paused)
	b.confirm("Extend deadlines", "Extend")
	assert.WithinDuration(t, time.Now().Add(time.Hour), s.ReadOrder(bob).ExpiresAt, time.Minute)

	b.tap("Edit")
	b.set("Title", "Spring")
	b.tap("Add an item")
	for label, value := range map[string]string{"SKU": "43", "Price": "20", "Stock": "2000000000"} {
		b.set(label, value)
	}
	b.tap("Save changes")
	b.seesFieldError("Stock", "must be from 0 to")
	b.set("Stock", "7")
	b.tap("Save changes")
	edited := shownSale(s, b)
	const onlyChanges = `{"version": %d, "title": "Spring", "items": [{"sku": "43", "price": 20000, "stock": 7}]}`
	assert.JSONEq(t, fmt.Sprintf(onlyChanges, *edited.Version-1), b.lastWrite())

	b.tap("View log")
	b.sees("小王", "Create a sale", "Change a sale", "Extend deadlines", "Refused 400", `{"paused":true}`)
	b.tap(id)
	b.tap("Copy")
	b.tap("Create sale")
	copied := shownSale(s, b)
	assert.NotEqual(t, id, copied.ID)
	assert.True(t, copied.StartsAt.After(time.Now()))
	assert.Equal(t, edited.Title, copied.Title)
	want := []openapi.Item{
		{SKU: "42", Price: 1005, Stock: 5, Available: 5}, {SKU: "43", Price: 20000, Stock: 7, Available: 7},
	}
	assert.Equal(t, want, copied.Items)

	b.tap("Sign out")
	b.sees("Your name")
	b.until("!JSON.stringify(sessionStorage).includes(%s)", s.Config.AdminKey)
}

func TestConsoleHandlesOrdersAndWhatNeedsAPerson(t *testing.T) {
	s := harness.OpenShop(t, func(c *app.Config) { c.ReadKey = harness.ReadKey })
	id := s.NewSale(5, fields{"title": markup})
	unpaid := s.AwaitStatus(s.Buy(markup, id), sale.Unpaid)
	paid := s.Buy("bob", id)
	owed := s.Buy("cat", id)
	s.MarkPaid(paid, "pay-1").OK()
	s.MarkPaid(owed, "pay-2").OK()
	s.Refund(owed, true).OK()
	s.PostWebhook(harness.PaymentReport("succeeded", markup, "pay-3", 100, "CNY")).OK()
	s.Exec("UPDATE payments SET received_at = received_at - INTERVAL 2 MINUTE")
	s.Exec("UPDATE order_events SET delivery = 'failed', deliver_at = NULL WHERE type = 'order.refunded'")
	s.Publish("seckill.parked", amqp.Publishing{Body: []byte(markup)})

	b := openConsole(s, "/admin/sales/"+id)
	b.signInToConsole(harness.ReadKey, "")
	b.sees("Read only", "4 things need a person", "1 payment is owed back")
	for path, text := range map[string]string{
		"": markup, "/sales/" + id: "add up", "/sales/" + id + "/edit": "can only read", "/orders/" + unpaid.ID: markup,
		"/orders/" + paid.ID: "pay-1", "/payments": markup, "/events?delivery=undelivered": "Order refunded",
		"/parked": markup, "/actions": "Refund an order", "/servers": "MySQL",
	} {
		b.open(s.API.URL + "/admin" + path)
		b.sees(text)
		controls, err := evaluate[[]string](b,
			`[...document.querySelectorAll("main .button, main img")].map((control) => control.innerText)`)
		require.NoError(t, err)
		assert.Subset(t, []string{"Refresh", "View orders", "View log", "1 min", "5 min", "Run audit"}, controls, path)
	}
	b.tap("Sign out")
	b.signInToConsole(s.Config.AdminKey, "Ada")

	b.tap("See unmatched payments")
	b.sees("pay-3", "never paid back")
	b.tap("See what is owed")
	b.confirm("Mark refunded", "Mark refunded")
	b.sees("No such payments", "3 things need a person")
	assert.Equal(t, sale.PaymentRefunded, s.ReadOrder(owed).Payments[0].Status)
	b.tap("See undelivered events")
	b.confirm("Replay all failed", "Send again")
	b.sees("1 event will be sent again", "2 things need a person")
	b.tap("See parked messages")
	b.sees(markup)
	b.confirm("Replay", "Replay")
	b.sees("1 message replayed")

	find := func(query string, order openapi.Order) {
		b.open(s.API.URL + "/admin/orders")
		b.fillIn("Order, shopper or payment", query)
		b.tap(order.ID)
		b.sees("History", "Order created")
	}
	find(markup, unpaid)
	b.confirm("Cancel order", "Cancel order")
	b.sees("Order cancelled", "by admin", "Cancel an order", "Ada")
	find("pay-1", paid)
	b.tap("Refund")
	b.sees("What becomes of its 1 unit?")
	b.tap("Refund")
	b.sees("Choose to restock or to write off")
	b.tap("Write off")
	b.press(kb.Enter)
	b.sees("Order refunded", "Refund due", `{"restock":false}`)
	find(owed.ID, owed)
	s.AwaitUnits(id, units{Available: 4, WrittenOff: 1})

	b.until(`(sessionStorage["seckill.operator"] = JSON.stringify({key: "a key that was replaced", name: "", ` +
		`access: "write"}))`)
	b.reload()
	b.sees("The key is no longer accepted")
}
