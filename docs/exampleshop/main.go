// Command exampleshop is the least that a shop builds to use seckill with a gateway of its own: an endpoint that
// begins a payment, and one that receives events. docs/guides/connecting.md walks through it.
//
// It keeps its records in memory, and its gateway is a button. A real shop has a database and a bank.
package main

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strconv"
	"sync"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

type order struct {
	ID       string    `json:"id"`
	SKU      string    `json:"sku"`
	Quantity int       `json:"quantity"`
	Amount   int64     `json:"amount"`
	Currency string    `json:"currency"`
	Status   string    `json:"status"`
	Version  int       `json:"version"`
	Payments []payment `json:"payments"`
}

type payment struct {
	ID       string `json:"id"`
	Provider string `json:"provider"`
	Amount   int64  `json:"amount"`
	Currency string `json:"currency"`
}

type event struct {
	Type      string `json:"type"`
	PaymentID string `json:"payment_id"`
	Order     order  `json:"data"`
}

type shop struct {
	url, seckillURL string
	// fromSeckill checks what seckill sends, and toSeckill signs our reports.
	fromSeckill, toSeckill *webhooks.Webhook

	mu        sync.Mutex
	checkouts map[string]order // by order
	versions  map[string]int   // the newest seen of each order
	shipping  map[string]bool  // by order
	paidBack  map[string]bool  // by payment
}

func main() {
	fromSeckill, signingErr := webhooks.NewWebhook(os.Getenv("SECKILL_SIGNING_SECRET"))
	toSeckill, webhookErr := webhooks.NewWebhook(os.Getenv("SECKILL_WEBHOOK_SECRET"))
	if err := errors.Join(signingErr, webhookErr); err != nil {
		log.Fatal("set SECKILL_SIGNING_SECRET and SECKILL_WEBHOOK_SECRET: ", err)
	}
	addr := cmp.Or(os.Getenv("SHOP_LISTEN"), "127.0.0.1:8090")
	s := &shop{
		url: "http://" + addr, seckillURL: cmp.Or(os.Getenv("SECKILL_URL"), "http://127.0.0.1:8080"), fromSeckill: fromSeckill, toSeckill: toSeckill,
		checkouts: map[string]order{}, versions: map[string]int{}, shipping: map[string]bool{}, paidBack: map[string]bool{},
	}
	http.HandleFunc("POST /checkout", s.beginPayment)
	http.HandleFunc("POST /events", s.receiveEvent)
	http.HandleFunc("GET /pay/{order}", showButton)
	http.HandleFunc("POST /pay/{order}", s.takePayment)
	log.Println("the shop is at", s.url)
	log.Fatal(http.ListenAndServe(addr, nil))
}

// beginPayment may be called again for the same order, and then gives the same answer.
func (s *shop) beginPayment(w http.ResponseWriter, r *http.Request) {
	if o, ok := readSigned[order](s, w, r); ok {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.checkouts[o.ID] = o
		_ = json.NewEncoder(w).Encode(map[string]string{"checkout_url": s.url + "/pay/" + o.ID})
	}
}

func showButton(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintln(w, `<!doctype html><title>Example gateway</title><form method="post"><button>Pay</button></form>`)
}

// takePayment stands for the gateway's callback to the shop, which the shop passes on.
func (s *shop) takePayment(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	o, begun := s.checkouts[r.PathValue("order")]
	s.mu.Unlock()
	if !begun {
		http.NotFound(w, r)
	} else if err := s.report("payment.succeeded", o.ID, payment{ID: "pay-" + o.ID, Amount: o.Amount, Currency: o.Currency}); err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway) // so that the gateway tries again
	} else {
		fmt.Fprintln(w, "Paid.")
	}
}

// receiveEvent answers 2xx only when its work is done. Events may come twice, and in any order.
func (s *shop) receiveEvent(w http.ResponseWriter, r *http.Request) {
	e, ok := readSigned[event](s, w, r)
	if !ok {
		return
	}
	s.tellWarehouse(e.Order)
	for _, p := range e.Order.Payments {
		// A debt stands whatever the order's version. Stripe's payments are paid back by seckill.
		if e.Type == "payment.refund_due" && p.ID == e.PaymentID && p.Provider == "shop" {
			if err := s.payBack(e.Order.ID, p); err != nil {
				http.Error(w, err.Error(), http.StatusBadGateway)
			}
		}
	}
}

// tellWarehouse goes by the newest version of the order, and not by the event's type.
func (s *shop) tellWarehouse(o order) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if o.Version <= s.versions[o.ID] {
		return
	}
	s.versions[o.ID] = o.Version
	switch paid := o.Status == "paid"; {
	case paid && !s.shipping[o.ID]:
		log.Printf("ship %d of %q for %s", o.Quantity, o.SKU, o.ID)
	case !paid && s.shipping[o.ID]:
		log.Printf("stop the parcel of %s", o.ID)
	}
	s.shipping[o.ID] = o.Status == "paid"
}

// payBack moves the money once, and confirms it as often as it is asked.
func (s *shop) payBack(orderID string, p payment) error {
	s.mu.Lock()
	if !s.paidBack[p.ID] {
		s.paidBack[p.ID] = true
		log.Printf("pay back what is left of %q", p.ID)
	}
	s.mu.Unlock()
	return s.report("payment.refunded", orderID, p)
}

func readSigned[T order | event](s *shop, w http.ResponseWriter, r *http.Request) (message T, ok bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
	if err != nil || s.fromSeckill.Verify(body, r.Header) != nil || json.Unmarshal(body, &message) != nil {
		http.Error(w, "this is not from seckill", http.StatusUnauthorized)
		return message, false
	}
	return message, true
}

func (s *shop) report(kind, orderID string, p payment) error {
	type data struct {
		OrderID   string `json:"order_id"`
		PaymentID string `json:"payment_id"`
		Amount    int64  `json:"amount"`
		Currency  string `json:"currency"`
	}
	body, _ := json.Marshal(struct {
		Type string `json:"type"`
		Data data   `json:"data"`
	}{kind, data{orderID, p.ID, p.Amount, p.Currency}})
	request, err := http.NewRequest(http.MethodPost, s.seckillURL+"/v1/webhooks/payment", bytes.NewReader(body))
	if err != nil {
		return err
	}
	id, now := "msg_"+rand.Text(), time.Now()
	signature, _ := s.toSeckill.Sign(id, now, body)
	request.Header.Set("webhook-id", id)
	request.Header.Set("webhook-timestamp", strconv.FormatInt(now.Unix(), 10))
	request.Header.Set("webhook-signature", signature)
	response, err := (&http.Client{Timeout: 5 * time.Second}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("seckill answered %s", response.Status)
	}
	return nil
}
