package browser

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/sale"
)

const checking = "We are checking whether your request went through"

// A flakyNetwork is a proxy between browsers and the service.
// It blocks streams, which would tell a page what it missed.
type flakyNetwork struct {
	// nextPurchase handles the next purchase instead of the service, which it may call.
	nextPurchase atomic.Pointer[func(w http.ResponseWriter, r *http.Request, service http.Handler)]
	// nextPayment handles the next request to pay instead of the service.
	nextPayment atomic.Pointer[http.HandlerFunc]
	// down blocks the requests about orders. A page can still load.
	down      atomic.Bool
	purchases atomic.Int64
	listings  atomic.Int64
}

func (f *storefront) useFlakyNetwork() *flakyNetwork {
	target, err := url.Parse(f.API.URL)
	require.NoError(f.T, err)
	network := &flakyNetwork{}
	service := httputil.NewSingleHostReverseProxy(target)
	service.ErrorLog = log.New(io.Discard, "", 0)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		aboutOrders := strings.HasPrefix(r.URL.Path, "/v1/") && strings.Contains(r.URL.Path, "/orders")
		if r.URL.Path == "/v1/orders" {
			network.listings.Add(1)
		}
		if strings.HasSuffix(r.URL.Path, "/stream") || aboutOrders && network.down.Load() {
			panic(http.ErrAbortHandler)
		}
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/orders") {
			network.purchases.Add(1)
			if handler := network.nextPurchase.Swap(nil); handler != nil {
				(*handler)(w, r, service)
				return
			}
		}
		if strings.HasSuffix(r.URL.Path, "/pay") {
			if handler := network.nextPayment.Swap(nil); handler != nil {
				handler.ServeHTTP(w, r)
				return
			}
		}
		service.ServeHTTP(w, r)
	}))
	f.T.Cleanup(server.Close)
	f.url = server.URL
	return network
}

// failAtNextPurchase takes the network down just after the next purchase reaches the service, or just before.
func (network *flakyNetwork) failAtNextPurchase(arrives bool) {
	network.nextPurchase.Store(new(func(_ http.ResponseWriter, r *http.Request, service http.Handler) {
		network.down.Store(true)
		if arrives {
			service.ServeHTTP(httptest.NewRecorder(), r)
		}
		panic(http.ErrAbortHandler)
	}))
}

// doubleTap lets the page handle the first tap before the second. Their timestamps stay close on a slow machine.
func (b *tab) doubleTap(label string, between func()) {
	b.t.Helper()
	at := b.locate(label)
	began := time.Now().Add(doubleTapTime)
	for i, after := range []func(){between, func() {}} {
		metadata := began.Add(time.Duration(i) * 150 * time.Millisecond)
		for _, kind := range []input.DispatchMouseEventType{"mousePressed", "mouseReleased"} {
			devToolsCommand(b, input.DispatchMouseEvent, input.DispatchMouseEventParams{
				Type: kind, X: at.X, Y: at.Y, Button: "left", ClickCount: 1,
				Timestamp: input.TimeSinceEpoch(float64(metadata.UnixMilli()) / 1000),
			})
		}
		after()
	}
	b.lastTap = at
	b.lastTapAt = began.Add(150 * time.Millisecond)
}

func TestStorefrontDoubleTapAndReload(t *testing.T) {
	f := openStorefront(t)
	id := f.NewSale(1)
	b := f.visit("alice", "/sales/"+id)
	b.sees("Buy now")
	b.until(`(window.taps = 0, document.body.addEventListener("click", () => window.taps++), true)`)
	b.doubleTap("Buy now", func() { b.sees("Reserved for you") })
	assert.Equal(t, 1, await[int](b, "window.taps"), "the second tap reached the order's buttons")

	// The shopper holds the last unit, and must not be offered the line even for a moment.
	b.beforeEachPage(
		`new MutationObserver(() => { window.misled ||= document.body?.textContent.includes("Join the line") })
		.observe(document, {subtree: true, childList: true})`)
	b.reload()
	b.sees("Reserved for you", "0 of 1 left")
	b.until("window.misled === false")
	assert.Len(t, f.ordersIn(id), 1)
	assert.Equal(t, 1, f.API.Metric(t, `seckill_attempts_total{outcome="accepted"}`))
	assert.Zero(t, f.API.Metric(t, `seckill_attempts_total{outcome="repeated"}`))
}

func TestStorefrontRecoversFromALostResponse(t *testing.T) {
	f := openStorefront(t)
	network := f.useFlakyNetwork()
	b := f.visit("alice", "/")
	b.sees("There are no drops")
	buyTheLast := func(arrives bool) string {
		id := f.NewSale(1)
		b.open(f.url + "/sales/" + id)
		network.purchases.Store(0)
		network.failAtNextPurchase(arrives)
		b.tap("Buy now")
		b.sees(checking)
		return id
	}

	t.Log("the order was made, and the page is reloaded before it hears so")
	id := buyTheLast(true)
	f.awaitOrder(id)
	b.reload()
	b.sees(checking)
	network.down.Store(false)
	b.sees("Reserved for you")
	assert.Len(t, f.ordersIn(id), 1)

	t.Log("the order was made, and cancelled from another device")
	id = buyTheLast(true)
	f.OrderAction(f.awaitOrder(id), "cancel").OK()
	network.down.Store(false)
	b.sees("Your order was cancelled", "Buy now")
	assert.Len(t, f.ordersIn(id), 1)
	f.AwaitUnits(id, units{Available: 1})

	t.Log("a new press is a new order")
	b.tap("Buy now")
	b.sees("Reserved for you")
	assert.Len(t, f.ordersIn(id), 2)

	t.Log("the request never arrived")
	id = buyTheLast(false)
	network.down.Store(false)
	b.sees("Reserved for you")
	assert.EqualValues(t, 2, network.purchases.Load())
	f.AwaitUnits(id, units{Unpaid: 1})
	assert.Zero(t, network.listings.Load(), "a retry must not list orders")
}

func TestStorefrontActsOnRefusals(t *testing.T) {
	f := openStorefront(t, func(c *app.Config) { c.CheckoutURL = "" })
	network := f.useFlakyNetwork()
	id := f.NewSale(1)
	b := f.visit("alice", "/sales/"+id)

	t.Log("the last unit goes while the page waits out a 429")
	b.sees("Buy now", "Reconnecting")
	f.Buy("bob", id)
	network.nextPurchase.Store(new(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", "2")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	began := time.Now()
	b.tap("Buy now")
	b.sees("this has just sold out")
	assert.GreaterOrEqual(t, time.Since(began), 2*time.Second)
	b.tap("Join the line")
	b.sees("No. 1")
	b.reload()
	b.sees("No. 1")

	t.Log("another device has ordered something else, and nothing takes payments")
	id = f.NewSale(5, fields{"max_quantity": 2})
	b.open(f.url + "/sales/" + id)
	b.sees("Buy now")
	other := f.Buy("alice", id, fields{"quantity": 2})
	b.tap("Buy now")
	b.sees("Reserved for you", "42 × 2", "Payment is not taken on this site")
	assert.NotContains(t, b.text("#purchase"), "Pay now")

	t.Log("it has been paid by the time that the shopper cancels")
	f.MarkPaid(other, "by-hand").OK()
	b.tap("Cancel order")
	b.tap("Yes, cancel it")
	b.sees("Payment received")
	assert.Equal(t, sale.Paid, f.ReadOrder(other).Status)
}

func TestStorefrontOrdersFollowTheirPayments(t *testing.T) {
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"params": {"prepay_id": "1"}}`)
	}))
	t.Cleanup(gateway.Close)
	f := openStorefront(t, func(c *app.Config) { c.CheckoutURL = gateway.URL })
	order := f.AwaitStatus(f.Buy("alice", f.NewSale(1)), sale.Unpaid)
	b := f.visit("alice", "/orders")
	b.tap("Pay now")
	b.sees("cannot be paid in the browser")

	streams := func(want int) {
		t.Helper()
		harness.Eventually(t, fmt.Sprint(want, " streams are open"), func() bool {
			return f.API.Metric(t, "seckill_streams") == want
		})
	}
	streams(1)
	const changed = `document.dispatchEvent(new Event("visibilitychange"))`
	b.until(`Object.defineProperty(document, "hidden", {value: true, configurable: true}) && ` + changed)
	streams(0)
	b.until("delete document.hidden && " + changed)
	streams(1)

	b.open(f.url + "/orders?paid=" + order.ID)
	b.sees("Waiting for your payment to be confirmed")
	b.reload()
	b.sees("Waiting for your payment to be confirmed")
	assert.NotContains(t, b.text(".order"), "Pay now")
	f.ReportPayment("succeeded", order, "late-callback").OK()
	b.sees("Payment received")
	streams(0)
}

func TestStorefrontShowsAnOrderThatIsNotRecordedYet(t *testing.T) {
	f := openStorefront(t)
	id := f.NewSale(1)
	f.API.Stop()
	f.API = f.Start(app.RoleAPI)
	f.url = f.API.URL

	b := f.visit("alice", "/sales/"+id)
	b.tap("Buy now")
	b.sees("Reserved for you")
	b.reload()
	b.sees("Reserved for you", "0 of 1 left")
	b.tap("Orders")
	b.sees("My orders", "Time left to pay")
	assert.Equal(t, sale.Queued, f.awaitOrder(id).Status)
}
