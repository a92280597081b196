//go:build chaos

package e2e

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
	"seckill/app/openapi"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

const (
	shoppersPerAPI = 10
	population     = 300
	// hotPrice is what item gives every item.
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

// startCrowd returns a function that lets everyone finish what they are doing.
func (r *run) startCrowd(seed uint64) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	actors := uint64(0)
	cast := func(api int, pace time.Duration, act func(*actor)) {
		actors++
		a := r.newActor(api, dice.New(dice.NewPCG(seed, actors)))
		r.busy.Go(func() {
			defer a.conn.Close()
			for ; ctx.Err() == nil; time.Sleep(pace) {
				act(a)
			}
		})
	}
	for api := range r.apis {
		for range shoppersPerAPI {
			cast(api, 20*time.Millisecond, (*actor).shop)
		}
		cast(api, 20*time.Millisecond, (*actor).probe)
		cast(api, 150*time.Millisecond, (*actor).payByStripe)
		cast(api, 100*time.Millisecond, (*actor).payLate)
		cast(api, 80*time.Millisecond, func(a *actor) { a.queue(a.hot, "1") })
		cast(api, 40*time.Millisecond, func(a *actor) { a.queue(a.drawn, "42") })
	}
	cast(1, 150*time.Millisecond, (*actor).operate)
	cast(1, 150*time.Millisecond, func(a *actor) {
		watching, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		if a.checker.Watch(watching, 1) == nil && a.checker.Watch(watching, 3) == nil {
			a.watched.Add(1)
		}
		a.skipGrace(watching)
	})
	return func() {
		cancel()
		r.busy.Wait()
	}
}

func (r *run) newActor(api int, source *dice.Rand) *actor {
	return &actor{run: r, Rand: source, api: api, conn: crowd.Conn{Target: mustTarget(r.t, r.apis[api].url)}}
}

func mustTarget(t *testing.T, url string) crowd.Target {
	target, err := crowd.NewTarget(url)
	assert.NoError(t, err)
	return target
}

// ask repeats a request while its outcome is unknown, up to a number of tries.
func (a *actor) ask(purpose string, tries int, request []byte) (answer crowd.Answer, sentAt time.Time) {
	for range tries {
		sentAt, answer = time.Now(), a.conn.Do(request)
		a.mu.Lock()
		a.exchanges = append(a.exchanges, exchange{a.api, purpose, sentAt, answer.Latency, answer.Status, string(answer.Code())})
		a.mu.Unlock()
		if !answer.Retryable() {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return answer, sentAt
}

func orderIn(answer crowd.Answer) (order checker.Order, ok bool) {
	ok = answer.Status/100 == 2 && json.Unmarshal(answer.Body, &order) == nil
	return order, ok
}

func (a *actor) buy(purpose, saleID, shopper, body string) (checker.Order, bool) {
	request := a.conn.Request(http.MethodPost, "/v1/sales/"+saleID+"/orders", a.token(shopper), body)
	return a.purchase(purpose, 1, checker.Purchase{}, request)
}

func (a *actor) purchase(purpose string, tries int, purchase checker.Purchase, request []byte) (checker.Order, bool) {
	answer, sentAt := a.ask(purpose, tries, request)
	order, ok := orderIn(answer)
	if ok {
		purchase.SentAt = sentAt
		a.journal.Bought(purchase, order, answer.Status == http.StatusAccepted)
	}
	return order, ok
}

// postWithKey makes a request that has an Idempotency-Key.
func (a *actor) postWithKey(path, token, key string, body fields) []byte {
	header := bearer(token)
	header.Set("Idempotency-Key", key)
	return a.conn.RequestWith(http.MethodPost, path, header, a.encode(body))
}

func (a *actor) encode(body fields) string {
	text, err := json.Marshal(body)
	assert.NoError(a.t, err)
	return string(text)
}

// chooseHot makes a regular shopper's purchase in the hot sale. Half have a key and a price, which may be a stale one.
func (a *actor) chooseHot() (purchase checker.Purchase, request []byte) {
	shopper := a.IntN(population)
	path, token := "/v1/sales/"+a.hot+"/orders", a.token(strconv.Itoa(shopper))
	body := fields{"sku": strconv.Itoa(shopper % 2), "quantity": 1 + shopper/2%2}
	if a.IntN(2) == 0 {
		return purchase, a.conn.Request(http.MethodPost, path, token, a.encode(body))
	}
	purchase = checker.Purchase{Key: checker.Label(rand.Text()), Price: hotPrice}
	if a.IntN(10) == 0 {
		purchase.Price--
	}
	a.journal.Keyed(purchase.Key)
	body["price"], body["metadata"] = purchase.Price, purchase.Key.Metadata()
	return purchase, a.postWithKey(path, token, string(purchase.Key), body)
}

// probe shows whether the service sells: it is always a new shopper, in a sale that never runs out.
func (a *actor) probe() { a.buy("probe", a.ample, rand.Text(), "{}") }

func (a *actor) shop() {
	purchase, request := a.chooseHot()
	fate, restock, tries := a.IntN(100), a.IntN(4) > 0, 1+a.IntN(3)
	order, won := a.purchase("buy", tries, purchase, request)
	switch {
	case !won:
	case fate < 15 || a.racing.Load():
		a.raceAtDeadline(order)
	case fate < 20:
		a.onOrder("cancel", a.config.AdminKey, "/v1/admin/orders/"+order.ID+"/cancel", "")
	case fate < 45:
		a.onOrder("cancel", a.token(order.Shopper), "/v1/orders/"+order.ID+"/cancel", "")
		if purchase.Key != "" { // as if a copy of the request had been held up on its way
			a.purchase("buy", tries, purchase, request)
		}
	case fate < 50:
		a.pay(checker.Payment{ID: rand.Text(), OrderID: order.ID, Amount: order.Amount - 1})
		a.pay(checker.Payment{ID: rand.Text(), OrderID: string(sale.NewOrderID(1, time.Now(), random.Secure)), Amount: 1})
	case fate < 80:
		payment := checker.Payment{ID: "pay-" + order.ID, OrderID: order.ID, Amount: order.Amount}
		a.pay(payment)
		a.pay(payment) // delivered twice
		if fate < 77 {
			a.refund(order, restock)
		} else if fate == 77 {
			a.journal.PaidBack(payment.ID) // at the gateway, by someone in the shop
			a.callBack(2000, "refunded", payment)
		}
		if fate <= 77 && !restock && a.IntN(2) == 0 { // the goods come back after all
			a.refund(order, true)
		}
	case fate < 90:
		answer, _ := a.ask("read", 1, a.conn.Request(http.MethodGet, "/v1/orders/"+order.ID, a.token(order.Shopper), ""))
		if order, ok := orderIn(answer); ok {
			a.journal.Told(order)
		}
	} // the rest walk away
}

func (a *actor) onOrder(purpose, token, path, body string) (answered bool) {
	answer, _ := a.ask(purpose, 3, a.conn.Request(http.MethodPost, path, token, body))
	order, answered := orderIn(answer)
	if answered {
		a.journal.Told(order)
	}
	return answered
}

func (a *actor) refund(order checker.Order, restock bool) {
	path, body := "/v1/admin/orders/"+order.ID+"/refund", fmt.Sprintf(`{"restock": %t}`, restock)
	if a.onOrder("refund", a.config.AdminKey, path, body) && restock {
		a.journal.Restocked(order.ID)
	}
}

func (a *actor) pay(p checker.Payment) {
	a.journal.Paying(p, false)
	a.journal.Paying(p, a.callBack(3, "succeeded", p))
}

func (a *actor) callBack(tries int, kind string, p checker.Payment) bool {
	body := reportBody(kind, p.OrderID, p.ID, p.Amount, "CNY")
	answer, _ := a.ask("callback", tries, a.conn.RequestWith(http.MethodPost, "/v1/webhooks/payment", a.webhookSecret.Sign(p.ID, []byte(body)), body))
	return answer.Status == http.StatusOK
}

// buyAfresh is a shopper who comes only once, and so holds no other order later. It tries a few times, as units come back.
func (a *actor) buyAfresh() (order checker.Order, won bool) {
	for tries := 0; tries < 10 && !won; tries++ {
		order, won = a.buy("buy", a.hot, rand.Text(), `{"sku": "0"}`)
	}
	return order, won
}

func (a *actor) payByStripe() {
	order, won := a.buyAfresh()
	if !won {
		return
	}
	var checkout openapi.Checkout
	answer, _ := a.ask("pay", 2, a.conn.Request(http.MethodPost, "/v1/orders/"+order.ID+"/pay", a.token(order.Shopper), ""))
	if answer.Status != http.StatusOK || json.Unmarshal(answer.Body, &checkout) != nil {
		return
	}
	a.mu.Lock()
	a.checkoutURLs = append(a.checkoutURLs, checkout.CheckoutURL)
	a.mu.Unlock()

	fate := a.IntN(100)
	if fate < 25 { // and may then pay in the other tab
		a.onOrder("cancel", a.token(order.Shopper), "/v1/orders/"+order.ID+"/cancel", "")
	}
	if fate%5 == 0 {
		return
	}
	session, wasOpen := a.stripe.pay(checkout.CheckoutURL)
	if !wasOpen {
		return
	}
	// Whether or not its callback arrives, it must be stored.
	a.journal.Paying(checker.Payment{ID: "pi_" + session.id, OrderID: order.ID, Amount: order.Amount}, true)
	header, body := a.stripe.event(completed, session.object())
	deliveries := a.IntN(3) // lost, single or doubled
	if deliveries == 0 && fate < 95 {
		a.lostCallbacks.Add(1)
	}
	for range deliveries {
		a.ask("callback", 1, a.conn.RequestWith(http.MethodPost, "/v1/webhooks/stripe", header, body))
	}
	if fate >= 95 { // at Stripe's dashboard, perhaps before we have heard of the payment
		header, body := a.stripe.event("charge.refunded", a.stripe.refundAtDashboard(session, order.Amount, "succeeded"))
		a.ask("callback", 2000, a.conn.RequestWith(http.MethodPost, "/v1/webhooks/stripe", header, body))
	} else if fate >= 50 {
		a.refund(order, true)
	}
}

// payLate pays about when the order has expired, as the crowd goes for its unit.
func (a *actor) payLate() {
	if order, won := a.buyAfresh(); won {
		payer, wait := a.newActor(a.api, nil), hotWindow+time.Duration(150+a.IntN(500))*time.Millisecond
		a.busy.Go(func() {
			defer payer.conn.Close()
			time.Sleep(wait)
			payer.pay(checker.Payment{ID: "tardy-" + order.ID, OrderID: order.ID, Amount: order.Amount})
			payer.refund(order, true)
		})
	}
}

// raceAtDeadline pays through one API process and cancels through the other, about when the alarm rings.
func (a *actor) raceAtDeadline(order checker.Order) {
	for api := range a.apis {
		racer, wait := a.newActor(api, nil), hotWindow+time.Duration(a.IntN(300))*time.Millisecond
		a.busy.Go(func() {
			defer racer.conn.Close()
			time.Sleep(wait)
			if api == 0 {
				racer.pay(checker.Payment{ID: "late-" + order.ID, OrderID: order.ID, Amount: order.Amount})
			} else {
				racer.onOrder("cancel", a.token(order.Shopper), "/v1/orders/"+order.ID+"/cancel", "")
			}
		})
	}
}

// operate raises the stock more often than it cuts it, and insists until it knows the outcome.
// It sets the stock of one item and only adds to the other's, so that no setting hides an addition that counted twice.
func (a *actor) operate() {
	sku := a.IntN(2)
	stock := max(0, a.stock[sku]+int64(a.IntN(30)-11))
	body := fmt.Sprintf(`{"items": [{"sku": "%d", "stock": %d}]}`, sku, stock)
	path := "/v1/admin/sales/" + a.hot
	request := a.conn.Request(http.MethodPatch, path, a.config.AdminKey, body)
	if sku == 1 {
		request = a.postWithKey(path+"/stock", a.config.AdminKey, rand.Text(), fields{"sku": "1", "add": stock - a.stock[sku]})
	}
	if answer, _ := a.ask("stock", 2000, request); answer.Status != http.StatusOK {
		return
	}
	a.stock[sku] = stock
	a.journal.Stocked(checker.Item{SaleID: a.hot, SKU: strconv.Itoa(sku)}, stock)
	if sku == 1 {
		a.ask("stock", 1, request) // sent twice
	}
}
