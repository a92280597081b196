// Command exampleshop is the smallest shop that uses seckill with its own payment gateway. It has
// one endpoint that starts a payment, and one that receives events. docs/guides/connecting.md
// explains both.
//
// It keeps its records in memory, and its gateway is a page with a button. A real shop would use a
// database and a payment provider.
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

// A paymentReport tells seckill that money has arrived or has been refunded.
type paymentReport struct {
	Type string     `json:"type"`
	Data reportData `json:"data"`
}

type reportData struct {
	OrderID   string `json:"order_id"`
	PaymentID string `json:"payment_id"`
	Amount    int64  `json:"amount"`
	Currency  string `json:"currency"`
}

type shop struct {
	url        string
	seckillURL string
	verifier   *webhooks.Webhook // checks the signatures of requests from seckill
	signer     *webhooks.Webhook // signs the shop's reports to seckill

	mu        sync.Mutex
	checkouts map[string]order // by order id
	versions  map[string]int   // the highest version seen, by order id
	shipping  map[string]bool  // by order id
	refunded  map[string]bool  // by payment id
}

func main() {
	verifier, verifierErr := webhooks.NewWebhook(os.Getenv("SECKILL_SIGNING_SECRET"))
	signer, signerErr := webhooks.NewWebhook(os.Getenv("SECKILL_WEBHOOK_SECRET"))
	if err := errors.Join(verifierErr, signerErr); err != nil {
		log.Fatal("set SECKILL_SIGNING_SECRET and SECKILL_WEBHOOK_SECRET: ", err)
	}
	addr := cmp.Or(os.Getenv("SHOP_LISTEN"), "127.0.0.1:8090")
	s := &shop{
		url:        "http://" + addr,
		seckillURL: cmp.Or(os.Getenv("SECKILL_URL"), "http://127.0.0.1:8080"),
		verifier:   verifier,
		signer:     signer,
		checkouts:  map[string]order{},
		versions:   map[string]int{},
		shipping:   map[string]bool{},
		refunded:   map[string]bool{},
	}
	http.HandleFunc("POST /checkout", s.startPayment)
	http.HandleFunc("POST /events", s.receiveEvent)
	http.HandleFunc("GET /pay/{order}", showPayButton)
	http.HandleFunc("POST /pay/{order}", s.takePayment)
	log.Println("the shop is at", s.url)
	log.Fatal(http.ListenAndServe(addr, nil))
}

// startPayment returns the same URL each time for an order, because a shopper may call pay again.
func (s *shop) startPayment(w http.ResponseWriter, r *http.Request) {
	o, err := readSigned[order](s.verifier, w, r)
	if err != nil {
		http.Error(w, "this is not from seckill", http.StatusUnauthorized)
		return
	}
	s.mu.Lock()
	s.checkouts[o.ID] = o
	s.mu.Unlock()
	_ = json.NewEncoder(w).Encode(map[string]string{"checkout_url": s.url + "/pay/" + o.ID})
}

func showPayButton(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintln(w, `<!doctype html><title>Example gateway</title><form method="post"><button>Pay</button></form>`)
}

// takePayment stands in for the gateway's callback to the shop. It reports the payment to seckill.
func (s *shop) takePayment(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	o, started := s.checkouts[r.PathValue("order")]
	s.mu.Unlock()
	if !started {
		http.NotFound(w, r)
		return
	}
	p := payment{ID: "pay-" + o.ID, Amount: o.Amount, Currency: o.Currency}
	if err := s.sendReport("payment.succeeded", o.ID, p); err != nil {
		// An error response makes a real gateway send its callback again.
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	fmt.Fprintln(w, "Paid.")
}

// receiveEvent responds with 2xx only when its work is done. Events may arrive twice, and in any
// order.
func (s *shop) receiveEvent(w http.ResponseWriter, r *http.Request) {
	e, err := readSigned[event](s.verifier, w, r)
	if err != nil {
		http.Error(w, "this is not from seckill", http.StatusUnauthorized)
		return
	}
	s.updateShipment(e.Order)

	// A refund is due even if the event carries an old version of the order.
	if e.Type != "payment.refund_due" {
		return
	}
	for _, p := range e.Order.Payments {
		// seckill refunds Stripe's payments itself.
		if p.ID != e.PaymentID || p.Provider != "shop" {
			continue
		}
		if err := s.refund(e.Order.ID, p); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
	}
}

// updateShipment acts on the newest version of the order, not on the event's type, so a duplicate
// or late event changes nothing.
func (s *shop) updateShipment(o order) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if o.Version <= s.versions[o.ID] {
		return
	}
	s.versions[o.ID] = o.Version
	paid := o.Status == "paid"
	switch {
	case paid && !s.shipping[o.ID]:
		log.Printf("ship %d of %q for %s", o.Quantity, o.SKU, o.ID)
	case !paid && s.shipping[o.ID]:
		log.Printf("stop the parcel of %s", o.ID)
	}
	s.shipping[o.ID] = paid
}

// refund moves the money only once, but confirms the refund every time, because an earlier
// confirmation may have been lost.
func (s *shop) refund(orderID string, p payment) error {
	s.mu.Lock()
	if !s.refunded[p.ID] {
		s.refunded[p.ID] = true
		log.Printf("pay back what is left of %q", p.ID)
	}
	s.mu.Unlock()
	return s.sendReport("payment.refunded", orderID, p)
}

// readSigned checks the request's signature, and then decodes its body.
func readSigned[T order | event](verifier *webhooks.Webhook, w http.ResponseWriter, r *http.Request) (T, error) {
	var message T
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
	if err != nil {
		return message, err
	}
	if err := verifier.Verify(body, r.Header); err != nil {
		return message, err
	}
	err = json.Unmarshal(body, &message)
	return message, err
}

// sendReport posts a signed report to seckill's payment webhook.
func (s *shop) sendReport(reportType, orderID string, p payment) error {
	body, err := json.Marshal(paymentReport{
		Type: reportType,
		Data: reportData{OrderID: orderID, PaymentID: p.ID, Amount: p.Amount, Currency: p.Currency},
	})
	if err != nil {
		return err
	}
	messageID := "msg_" + rand.Text()
	now := time.Now()
	signature, err := s.signer.Sign(messageID, now, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(http.MethodPost, s.seckillURL+"/v1/webhooks/payment", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("webhook-id", messageID)
	request.Header.Set("webhook-timestamp", strconv.FormatInt(now.Unix(), 10))
	request.Header.Set("webhook-signature", signature)

	client := &http.Client{Timeout: 5 * time.Second}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("seckill responded with %s", response.Status)
	}
	return nil
}
