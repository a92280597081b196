// Package sandbox stands in for the shop's payment gateway under `seckill dev`. It takes the real signed
// checkout call, shows a page with a button, and reports the payment to the real webhook.
package sandbox

import (
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"net/url"

	"github.com/bojanz/currency"
	"github.com/maypok86/otter/v2"

	"seckill/app/openapi"
	"seckill/app/platform/readcache"
	"seckill/app/platform/webhook"
)

const (
	maxOrderBytes = 64 << 10
	maxCheckouts  = 100_000
)

//go:embed page.html
var pageSource string

var page = template.Must(template.New("page").Parse(pageSource))

// Config connects the sandbox to a service.
type Config struct {
	// URL is where the sandbox itself is served. Its checkout endpoint is URL + "/checkout".
	URL string
	// WebhookURL is on the service, and so also tells where its storefront is.
	WebhookURL string
	// Signing checks the service's calls, and Webhook signs the sandbox's reports.
	Signing, Webhook *webhook.Secret
}

type sandbox struct {
	Config
	checkouts readcache.Store[string, openapi.Order]
}

// New returns the sandbox's handler.
func New(config Config) http.Handler {
	s := &sandbox{
		Config:    config,
		checkouts: otter.Must(&otter.Options[string, openapi.Order]{MaximumSize: maxCheckouts}),
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /checkout", s.startCheckout)
	mux.HandleFunc("GET /checkout/{order}", s.showPage)
	mux.HandleFunc("POST /checkout/{order}", s.pay)
	return mux
}

// startCheckout is the endpoint that the service calls when a shopper wants to pay.
func (s *sandbox) startCheckout(w http.ResponseWriter, r *http.Request) {
	order, err := s.readSignedOrder(w, r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.checkouts.Set(order.ID, order)
	_ = json.NewEncoder(w).Encode(openapi.Checkout{CheckoutURL: s.URL + "/checkout/" + order.ID})
}

func (s *sandbox) readSignedOrder(w http.ResponseWriter, r *http.Request) (openapi.Order, error) {
	var order openapi.Order
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxOrderBytes))
	if err != nil {
		return order, err
	}
	if err := s.Signing.Verify(body, r.Header); err != nil {
		return order, err
	}
	err = json.Unmarshal(body, &order)
	return order, err
}

// findCheckout responds with 404 if the order has no checkout.
func (s *sandbox) findCheckout(w http.ResponseWriter, r *http.Request) (openapi.Order, bool) {
	order, started := s.checkouts.GetIfPresent(r.PathValue("order"))
	if !started {
		const message = "No checkout has been started for this order: POST /v1/orders/{id}/pay first."
		http.Error(w, message, http.StatusNotFound)
	}
	return order, started
}

// pageData is what page.html receives.
type pageData struct {
	openapi.Order
	Total, Storefront string
}

func (s *sandbox) showPage(w http.ResponseWriter, r *http.Request) {
	order, ok := s.findCheckout(w, r)
	if !ok {
		return
	}
	amount, _ := currency.NewAmountFromInt64(order.Amount, order.Currency) // The service has checked the currency.
	_ = page.Execute(w, pageData{Order: order, Total: amount.String(), Storefront: s.storefrontOrigin(r.Referer())})
}

// storefrontOrigin returns where to send the shopper back to. That is the service's own address, except for
// a shopper who came from localhost, who would not be signed in at 127.0.0.1.
func (s *sandbox) storefrontOrigin(cameFrom string) string {
	service, err := url.Parse(s.WebhookURL)
	if err != nil {
		return ""
	}
	if from, err := url.Parse(cameFrom); err == nil && from.Host == "localhost:"+service.Port() {
		service.Host = from.Host
	}
	return service.Scheme + "://" + service.Host
}

func (s *sandbox) pay(w http.ResponseWriter, r *http.Request) {
	order, ok := s.findCheckout(w, r)
	if !ok {
		return
	}
	// An order always gets the same payment id, so a second press of the button does not pay twice.
	report, _ := json.Marshal(openapi.PaymentReport{Type: "payment.succeeded", Data: openapi.PaymentData{
		OrderID: order.ID, PaymentID: "sandbox-" + order.ID, Amount: &order.Amount, Currency: order.Currency,
	}})
	_, err := openapi.Decode[openapi.OK](s.Webhook.Post(r.Context(), s.WebhookURL, "msg_"+rand.Text(), report))
	if err != nil {
		http.Error(w, "The webhook did not take the payment: "+err.Error(), http.StatusBadGateway)
		return
	}
	if cameFrom := r.PostFormValue("storefront"); cameFrom != "" { // The page sends this field, and curl does not.
		http.Redirect(w, r, s.storefrontOrigin(cameFrom)+"/orders?paid="+order.ID, http.StatusSeeOther)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintf(w, "The payment for %s was reported to the webhook.\n", order.ID)
}
