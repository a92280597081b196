//go:build chaos

package chaos

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	dice "math/rand/v2"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/dev/crowd"
	"seckill/app/e2e/checker"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
)

const (
	shoppersPerAPI = 10
	population     = 300
	// hotPrice is the price that harness.Item gives every item.
	hotPrice = 79900
)

// An exchange is one request as the crowd saw it.
type exchange struct {
	api     int
	purpose string
	sentAt  time.Time
	latency time.Duration
	status  int
	code    string
}

// An actor is one seeded goroutine of the crowd, with a connection to one API process.
type actor struct {
	*run
	*dice.Rand
	api  int
	conn crowd.Conn
}

// startCrowd starts the actors. The returned function stops them, and waits for their last requests.
func (r *run) startCrowd(seed uint64) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	actors := uint64(0)
	startActor := func(api int, pace time.Duration, act func(*actor)) {
		actors++
		a := r.newActor(api, dice.New(dice.NewPCG(seed, actors)))
		r.actors.Go(func() {
			defer a.conn.Close()
			for ; ctx.Err() == nil; time.Sleep(pace) {
				act(a)
			}
		})
	}
	for api := range r.apis {
		for range shoppersPerAPI {
			startActor(api, 20*time.Millisecond, (*actor).buyAndFollowUp)
		}
		startActor(api, 20*time.Millisecond, (*actor).probe)
		startActor(api, 150*time.Millisecond, (*actor).payByStripe)
		startActor(api, 100*time.Millisecond, (*actor).payLate)
		startActor(api, 80*time.Millisecond, func(a *actor) { a.joinLine(a.hot, "1") })
		startActor(api, 40*time.Millisecond, func(a *actor) { a.joinLine(a.drawn, "42") })
	}
	startActor(1, 150*time.Millisecond, (*actor).operate)
	startActor(1, 150*time.Millisecond, func(a *actor) {
		watching, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		if a.checker.CheckStockNow(watching, 1) == nil && a.checker.CheckStockNow(watching, 3) == nil {
			a.stockChecks.Add(1)
		}
		a.skipGrace(watching)
	})
	return func() {
		cancel()
		r.actors.Wait()
	}
}

func (r *run) newActor(api int, source *dice.Rand) *actor {
	return &actor{run: r, Rand: source, api: api, conn: crowd.Conn{Target: mustTarget(r.T, r.apis[api].URL)}}
}

func mustTarget(t *testing.T, url string) crowd.Target {
	target, err := crowd.NewTarget(url)
	assert.NoError(t, err)
	return target
}

// send repeats a request while its outcome is unknown, up to a number of tries.
func (a *actor) send(purpose string, tries int, request []byte) (response crowd.Response, sentAt time.Time) {
	for range tries {
		sentAt = time.Now()
		response = a.conn.Do(request)
		a.mu.Lock()
		a.exchanges = append(a.exchanges, exchange{
			a.api, purpose, sentAt, response.Latency, response.Status, string(response.Code()),
		})
		a.mu.Unlock()
		if !response.Retryable() {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return response, sentAt
}

func orderIn(response crowd.Response) (order checker.Order, ok bool) {
	ok = response.Status/100 == 2 && json.Unmarshal(response.Body, &order) == nil
	return order, ok
}

func (a *actor) buy(purpose, saleID, shopper, body string) (checker.Order, bool) {
	request := a.conn.Request(http.MethodPost, "/v1/sales/"+saleID+"/orders", a.Token(shopper), body)
	return a.purchase(purpose, 1, checker.Purchase{}, request)
}

func (a *actor) purchase(purpose string, tries int, purchase checker.Purchase, request []byte) (checker.Order, bool) {
	response, sentAt := a.send(purpose, tries, request)
	order, ok := orderIn(response)
	if ok {
		purchase.SentAt = sentAt
		a.journal.RecordPurchase(purchase, order, response.Status == http.StatusAccepted)
	}
	return order, ok
}

// postWithKey makes a request that has an Idempotency-Key.
func (a *actor) postWithKey(path, token, key string, body fields) []byte {
	header := harness.Bearer(token)
	header.Set("Idempotency-Key", key)
	return a.conn.RequestWith(http.MethodPost, path, header, a.encode(body))
}

func (a *actor) encode(body fields) string {
	text, err := json.Marshal(body)
	assert.NoError(a.T, err)
	return string(text)
}

// chooseHot makes a regular shopper's purchase in the hot sale. Half have a key and a price, which may be a stale one.
func (a *actor) chooseHot() (purchase checker.Purchase, request []byte) {
	shopper := a.IntN(population)
	path := "/v1/sales/" + a.hot + "/orders"
	token := a.Token(strconv.Itoa(shopper))
	body := fields{"sku": strconv.Itoa(shopper % 2), "quantity": 1 + shopper/2%2}
	if a.IntN(2) == 0 {
		return purchase, a.conn.Request(http.MethodPost, path, token, a.encode(body))
	}
	purchase = checker.Purchase{Key: checker.Label(rand.Text()), Price: hotPrice}
	if a.IntN(10) == 0 {
		purchase.Price--
	}
	a.journal.RecordKey(purchase.Key)
	body["price"] = purchase.Price
	body["metadata"] = purchase.Key.Metadata()
	return purchase, a.postWithKey(path, token, string(purchase.Key), body)
}

// probe shows whether the service sells: it is always a new shopper, in a sale that never runs out.
func (a *actor) probe() { a.buy("probe", a.ample, rand.Text(), "{}") }

// buyAndFollowUp buys in the hot sale. A roll from 0 to 99 then decides what becomes of the order.
func (a *actor) buyAndFollowUp() {
	purchase, request := a.chooseHot()
	roll := a.IntN(100)
	restock := a.IntN(4) > 0
	tries := 1 + a.IntN(3)
	order, won := a.purchase("buy", tries, purchase, request)
	switch {
	case !won:
	case roll < 15 || a.racing.Load():
		a.raceAtDeadline(order)
	case roll < 20:
		a.postOrderAction("cancel", a.Config.AdminKey, "/v1/admin/orders/"+order.ID+"/cancel", "")
	case roll < 45:
		a.postOrderAction("cancel", a.Token(order.Shopper), "/v1/orders/"+order.ID+"/cancel", "")
		if purchase.Key != "" { // as if a copy of the request had been delayed
			a.purchase("buy", tries, purchase, request)
		}
	case roll < 50:
		a.pay(checker.Payment{ID: rand.Text(), OrderID: order.ID, Amount: order.Amount - 1})
		a.pay(checker.Payment{ID: rand.Text(), OrderID: string(harness.NewOrderID(1)), Amount: 1})
	case roll < 80:
		payment := checker.Payment{ID: "pay-" + order.ID, OrderID: order.ID, Amount: order.Amount}
		a.pay(payment)
		a.pay(payment) // delivered twice
		if roll < 77 {
			a.refund(order, restock)
		} else if roll == 77 {
			a.journal.RecordRefund(payment.ID) // at the gateway, by someone in the shop
			a.postWebhook(2000, "refunded", payment)
		}
		if roll <= 77 && !restock && a.IntN(2) == 0 { // the goods come back after all
			a.refund(order, true)
		}
	case roll < 90:
		response, _ := a.send("read", 1,
			a.conn.Request(http.MethodGet, "/v1/orders/"+order.ID, a.Token(order.Shopper), ""))
		if order, ok := orderIn(response); ok {
			a.journal.RecordOrder(order)
		}
	} // The other shoppers abandon their orders.
}

func (a *actor) postOrderAction(purpose, token, path, body string) (responded bool) {
	response, _ := a.send(purpose, 3, a.conn.Request(http.MethodPost, path, token, body))
	order, responded := orderIn(response)
	if responded {
		a.journal.RecordOrder(order)
	}
	return responded
}

func (a *actor) refund(order checker.Order, restock bool) {
	path := "/v1/admin/orders/" + order.ID + "/refund"
	body := fmt.Sprintf(`{"restock": %t}`, restock)
	if a.postOrderAction("refund", a.Config.AdminKey, path, body) && restock {
		a.journal.RecordRestock(order.ID)
	}
}

func (a *actor) pay(p checker.Payment) {
	a.journal.RecordPayment(p, false)
	acknowledged := a.postWebhook(3, "succeeded", p)
	a.journal.RecordPayment(p, acknowledged)
}

func (a *actor) postWebhook(tries int, kind string, p checker.Payment) bool {
	body := harness.PaymentReport(kind, p.OrderID, p.ID, p.Amount, "CNY")
	header := a.webhookSecret.Sign(p.ID, []byte(body))
	response, _ := a.send("callback", tries, a.conn.RequestWith(http.MethodPost, "/v1/webhooks/payment", header, body))
	return response.Status == http.StatusOK
}

// buyAsNewShopper buys as a shopper who comes only once, and so holds no other order later. It tries up to ten times.
func (a *actor) buyAsNewShopper() (order checker.Order, won bool) {
	for tries := 0; tries < 10 && !won; tries++ {
		order, won = a.buy("buy", a.hot, rand.Text(), `{"sku": "0"}`)
	}
	return order, won
}

func (a *actor) payByStripe() {
	order, won := a.buyAsNewShopper()
	if !won {
		return
	}
	var checkout openapi.Checkout
	request := a.conn.Request(http.MethodPost, "/v1/orders/"+order.ID+"/pay", a.Token(order.Shopper), "")
	response, _ := a.send("pay", 2, request)
	if response.Status != http.StatusOK || json.Unmarshal(response.Body, &checkout) != nil {
		return
	}
	a.mu.Lock()
	a.checkoutURLs = append(a.checkoutURLs, checkout.CheckoutURL)
	a.mu.Unlock()

	roll := a.IntN(100)
	if roll < 25 { // and may then pay in the other tab
		a.postOrderAction("cancel", a.Token(order.Shopper), "/v1/orders/"+order.ID+"/cancel", "")
	}
	if roll%5 == 0 {
		return
	}
	session, wasOpen := a.stripe.Pay(checkout.CheckoutURL)
	if !wasOpen {
		return
	}
	// Whether or not its callback arrives, it must be stored.
	a.journal.RecordPayment(checker.Payment{ID: "pi_" + session.ID, OrderID: order.ID, Amount: order.Amount}, true)
	header, body := a.stripe.SignedEvent(harness.SessionCompleted, session.Object())
	deliveries := a.IntN(3) // lost, single or doubled
	if deliveries == 0 && roll < 95 {
		a.lostCallbacks.Add(1)
	}
	for range deliveries {
		a.send("callback", 1, a.conn.RequestWith(http.MethodPost, "/v1/webhooks/stripe", header, body))
	}
	if roll >= 95 { // at Stripe's dashboard, perhaps before the service knows of the payment
		header, body := a.stripe.SignedEvent("charge.refunded",
			a.stripe.RefundAtDashboard(session, order.Amount, "succeeded"))
		a.send("callback", 2000, a.conn.RequestWith(http.MethodPost, "/v1/webhooks/stripe", header, body))
	} else if roll >= 50 {
		a.refund(order, true)
	}
}

// payLate pays just after the order has expired, while other shoppers compete for its unit.
func (a *actor) payLate() {
	if order, won := a.buyAsNewShopper(); won {
		payer := a.newActor(a.api, nil)
		wait := hotWindow + time.Duration(150+a.IntN(500))*time.Millisecond
		a.actors.Go(func() {
			defer payer.conn.Close()
			time.Sleep(wait)
			payer.pay(checker.Payment{ID: "tardy-" + order.ID, OrderID: order.ID, Amount: order.Amount})
			payer.refund(order, true)
		})
	}
}

// raceAtDeadline pays through one API process and cancels through the other, at about the order's deadline.
func (a *actor) raceAtDeadline(order checker.Order) {
	for api := range a.apis {
		racer := a.newActor(api, nil)
		wait := hotWindow + time.Duration(a.IntN(300))*time.Millisecond
		a.actors.Go(func() {
			defer racer.conn.Close()
			time.Sleep(wait)
			if api == 0 {
				racer.pay(checker.Payment{ID: "late-" + order.ID, OrderID: order.ID, Amount: order.Amount})
			} else {
				racer.postOrderAction("cancel", a.Token(order.Shopper), "/v1/orders/"+order.ID+"/cancel", "")
			}
		})
	}
}

// operate raises the stock more often than it cuts it, and repeats the request until it knows the outcome.
// It sets item 0's stock and only adds to item 1's, because setting would hide an addition that counted twice.
func (a *actor) operate() {
	sku := a.IntN(2)
	stock := max(0, a.stock[sku]+int64(a.IntN(30)-11))
	body := fmt.Sprintf(`{"items": [{"sku": "%d", "stock": %d}]}`, sku, stock)
	path := "/v1/admin/sales/" + a.hot
	request := a.conn.Request(http.MethodPatch, path, a.Config.AdminKey, body)
	if sku == 1 {
		request = a.postWithKey(path+"/stock", a.Config.AdminKey, rand.Text(), fields{
			"sku": "1", "add": stock - a.stock[sku],
		})
	}
	if response, _ := a.send("stock", 2000, request); response.Status != http.StatusOK {
		return
	}
	a.stock[sku] = stock
	a.journal.RecordStock(checker.Item{SaleID: a.hot, SKU: strconv.Itoa(sku)}, stock)
	if sku == 1 {
		a.send("stock", 1, request) // sent twice
	}
}
