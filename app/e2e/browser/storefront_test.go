package browser

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/dev/sandbox"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// A storefront is a shop with phone login, and the sandbox for its payments.
type storefront struct {
	*harness.Shop
	// url is where browsers find it.
	url   string
	codes sync.Map
}

func openStorefront(t *testing.T, adjust ...func(*app.Config)) *storefront {
	t.Helper()
	f := &storefront{}
	routes := http.NewServeMux()
	var standIns *httptest.Server
	useStandIns := func(c *app.Config) {
		standIns = httptest.NewServer(routes)
		t.Cleanup(standIns.Close)
		c.SMSURL, c.CheckoutURL = standIns.URL+"/sms", standIns.URL+"/checkout"
	}
	f.Shop = harness.OpenShop(t, slices.Insert(adjust, 0, useStandIns)...)
	f.url = f.API.URL
	routes.HandleFunc("/sms", func(_ http.ResponseWriter, r *http.Request) {
		var message struct{ Data struct{ Phone, Code string } }
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&message))
		f.codes.Store(message.Data.Phone, message.Data.Code)
	})
	routes.Handle("/", sandbox.New(sandbox.Config{
		URL: standIns.URL, WebhookURL: f.API.URL + "/v1/webhooks/payment",
		Signing: harness.MustSecret(f.Config.SigningSecret), Webhook: harness.MustSecret(f.Config.WebhookSecret),
	}))
	return f
}

func (f *storefront) codeFor(phone string) string {
	f.T.Helper()
	code, sent := f.codes.Load("+86" + phone)
	require.True(f.T, sent)
	return code.(string)
}

// signInByPhone needs only the keyboard.
func (f *storefront) signInByPhone(b *tab, phone string) {
	f.T.Helper()
	b.fillIn("Mobile number", phone)
	b.sees("message to +86" + phone)
	b.fillIn("Code", f.codeFor(phone))
}

// visit opens a page as a shopper with a JWT.
func (f *storefront) visit(shopper, path string) *tab {
	f.T.Helper()
	b := newTab(f.T)
	b.open(f.url + path + "#token=" + f.Token(shopper))
	b.tap("Continue as " + shopper)
	return b
}

func (f *storefront) ordersIn(saleID string) []openapi.Order {
	f.T.Helper()
	return harness.DecodeOK[openapi.OrderList](f.AsAdmin(http.MethodGet, "/sales/"+saleID+"/orders", nil)).Data
}

func (f *storefront) awaitOrder(saleID string) openapi.Order {
	f.T.Helper()
	harness.Eventually(f.T, "an order is listed", func() bool { return len(f.ordersIn(saleID)) > 0 })
	return f.ordersIn(saleID)[0]
}

func TestStorefrontSellsToOneShopperAndOffersACancelledUnitToTheNext(t *testing.T) {
	f := openStorefront(t)
	// The sandbox must lead back to where the shopper is signed in.
	f.url = strings.Replace(f.url, "127.0.0.1", "localhost", 1)
	id := f.NewSale(2, fields{"title": "Trail runners"})
	held := f.Buy("undecided", id)

	first := newTab(t)
	first.open(f.url)
	first.tap("Trail runners")
	first.sees("1 of 2 left")
	first.tap("Sign in to buy")
	f.signInByPhone(first, "13800138001")
	first.tap("Buy now · CN¥799.00")
	first.sees("Reserved for you", "Time left to pay", "0 of 2 left")

	second := newTab(t)
	second.open(f.url + "/sales/" + id)
	second.tap("Sign in to join the line")
	f.signInByPhone(second, "13800138002")
	second.tap("Join the line")
	second.sees("You are in line", "No. 1")
	first.sees("1 in line")

	first.tap("Pay now")
	first.tap("Pay 799.00 CNY")
	first.sees("My orders", "Trail runners", "Paid", "Payment received")
	assert.Equal(t, f.url+"/orders", first.currentURL())

	f.OrderAction(held, "cancel").OK()
	second.sees("It is your turn", "Time left to pay")
	f.AwaitUnits(id, units{Unpaid: 1, Paid: 1})

	second.tap("Orders")
	second.sees("My orders")
	second.tap("Cancel order")
	second.tap("Yes, cancel it")
	second.sees("Cancelled")
	f.AwaitUnits(id, units{Available: 1, Paid: 1})
}

func TestStorefrontByKeyboardAlone(t *testing.T) {
	f := openStorefront(t)
	id := f.NewSale(0, fields{"title": "Trail runners", "max_quantity": 3, "currency": "IQD", "items": []fields{
		{"sku": "41", "name": "Small", "price": 1000, "stock": 5},
		{"sku": "42", "name": "Large", "price": 1250, "stock": 5},
	}})
	b := newTab(t)
	activate := func(label string) {
		t.Helper()
		b.tabTo(label)
		b.press(kb.Enter)
	}
	b.open(f.url)
	activate("Trail runners")
	b.tabTo("Small")
	b.press(kb.ArrowDown)
	b.fillIn("Quantity", "2")
	activate("Sign in to buy")
	f.signInByPhone(b, "13800138001")

	activate("Buy now · IQD\u00a02.500") // the choice is kept, and Intl alone would give the dinar no digits
	b.sees("Reserved for you", "Large × 2")
	b.until(`document.querySelector("#purchase").contains(document.activeElement)`)
	activate("Cancel order")
	b.sees("Cancel this order?")
	b.press(kb.Escape)
	b.until(`!document.querySelector("dialog") && document.activeElement.innerText === "Cancel order"`)
	activate("Pay now")
	activate("Pay 2.500 IQD")
	b.sees("Payment received")
	f.AwaitUnits(id, units{Available: 8, Paid: 2})
}

func TestStorefrontKeepsTheServersTime(t *testing.T) {
	f := openStorefront(t)
	id := f.NewSale(5, fields{"starts_at": harness.InFuture(10 * time.Minute)})
	b := f.visit("alice", "/sales/"+id)
	b.sees("Not started yet")
	b.beforeEachPage(`{
		const Real = Date, ahead = () => Real.now() + 3 * 86400e3;
		Date = class extends Real {
			static now = ahead;
			constructor(...args) { super(...(args.length ? args : [ahead()])) }
		};
	}`)
	b.reload()
	b.sees("Starts in", "Not started yet")
	assert.Regexp(t, `^(10:00|0[89]:\d\d)$`, b.text("[role=timer]"))

	f.PatchSale(id, fields{"starts_at": harness.InFuture(time.Second)}).OK()
	b.sees("Buy now", "Ends in")
	f.PatchSale(id, fields{"paused": true}).OK()
	b.sees("The shop has paused this drop")
	f.PatchSale(id, fields{"paused": false}).OK()
	b.tap("Buy now")
	b.sees("Time left to pay")
	assert.Regexp(t, `^(30:0\d|2[89]:\d\d)$`, b.text("#purchase [role=timer]"))
}

func TestStorefrontDrawInChinese(t *testing.T) {
	f := openStorefront(t)
	id := f.NewDraw(1)
	b := newTab(t)
	b.setLanguage("zh-CN")
	b.open(f.url + "/sales/" + id + "#token=" + f.Token("alice"))
	b.tap("以 alice 的身份继续")
	b.sees("距开奖", "¥799.00", f.Get("/v1/sales/"+id).Sale().Draw.Commitment)
	b.until(`document.documentElement.lang === "zh-Hans"`)

	b.tap("报名抽签")
	b.tap("放弃名额")
	b.tap("确定放弃")
	f.AwaitPlace("alice", id, sale.EntryLeft)
	b.tap("报名抽签")
	b.sees("已报名抽签", f.AwaitPlace("alice", id, sale.EntryEntered).Ticket)
	f.PatchSale(id, fields{"starts_at": harness.InFuture(0)}).OK()
	b.sees("轮到你了", "剩余付款时间", "查看公开抽签记录")

	b.open(f.url + "/sales/" + f.NewSale(1, fields{"required_claim": "member"}))
	b.tap("立即抢购")
	b.sees("你的账号不符合本次活动的条件")

	b.tap("English")
	b.sees("Buy now")
	b.tap("Orders")
	b.sees("My orders")
}

func TestStorefrontKeepsTextAsText(t *testing.T) {
	const hostile = `<img src=x onerror=alert(1)><script>alert(2)</script>`
	f := openStorefront(t, func(c *app.Config) { c.Name = hostile })
	referrers := make(chan string, 100)
	pictures := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		referrers <- r.Referer()
		http.NotFound(w, r)
	}))
	defer pictures.Close()
	shopID := f.AddShop(fields{"name": "shop" + hostile, "description": "about" + hostile})
	id := f.NewSale(0, fields{
		"title": "title" + hostile, "description": "text" + hostile + strings.Repeat("w", 300), "shop_id": shopID,
		"image_url": pictures.URL + `/"onload="alert(3)`,
		"items": []fields{
			{"sku": hostile, "price": 1, "stock": 1}, {"sku": "2", "name": "item" + hostile, "price": 1, "stock": 1},
		},
	})
	b := f.visit(hostile, "/sales/"+id)
	shows := func(prefixes ...string) {
		t.Helper()
		for _, prefix := range prefixes {
			b.sees(prefix + hostile)
		}
		b.until(`!document.body.querySelector("script, img")`) // a letter replaces the broken picture
		b.until(`document.documentElement.scrollWidth <= 390`)
	}
	shows("title", "text", "item", "shop")
	assert.Empty(t, <-referrers)
	b.tap("Buy now")
	b.tap("Pay now")
	b.sees("Sandbox checkout")
	shows("1 × item ")
	for path, prefixes := range map[string][]string{
		"/": {"title", "shop"}, "/shops/" + shopID: {"shop", "about"}, "/orders": {"title"},
		"/account": {"Signed in as\n"},
	} {
		b.open(f.url + path)
		shows(prefixes...)
	}
}
