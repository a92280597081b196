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
	checkouts *otter.Cache[string, openapi.Order]
}

// New returns the sandbox's handler.
func New(config Config) http.Handler {
	s := &sandbox{config, otter.Must(&otter.Options[string, openapi.Order]{MaximumSize: maxCheckouts})}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /checkout", s.start)
	mux.HandleFunc("GET /checkout/{order}", s.show)
	mux.HandleFunc("POST /checkout/{order}", s.pay)
	return mux
}

func (s *sandbox) start(w http.ResponseWriter, r *http.Request) {
	var order openapi.Order
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxOrderBytes))
	if err == nil {
		err = s.Signing.Verify(body, r.Header)
	}
	if err == nil {
		err = json.Unmarshal(body, &order)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.checkouts.Set(order.ID, order)
	_ = json.NewEncoder(w).Encode(openapi.Checkout{CheckoutURL: s.URL + "/checkout/" + order.ID})
}

func (s *sandbox) checkout(w http.ResponseWriter, r *http.Request) (openapi.Order, bool) {
	order, started := s.checkouts.GetIfPresent(r.PathValue("order"))
	if !started {
		http.Error(w, "No checkout has been started for this order: POST /v1/orders/{id}/pay first.", http.StatusNotFound)
	}
	return order, started
}

func (s *sandbox) show(w http.ResponseWriter, r *http.Request) {
	if order, ok := s.checkout(w, r); ok {
		amount, _ := currency.NewAmountFromInt64(order.Amount, order.Currency) // the service checked the currency
		_ = page.Execute(w, struct {
			openapi.Order
			Total, Storefront string
		}{order, amount.String(), s.storefront(r.Referer())})
	}
}

// storefront is the origin to go back to. A shopper who came from localhost is not signed in at 127.0.0.1.
func (s *sandbox) storefront(cameFrom string) string {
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
	order, ok := s.checkout(w, r)
	if !ok {
		return
	}
	// One payment id for each order, so that a second press of the button is a repeated delivery.
	report, _ := json.Marshal(openapi.PaymentReport{Type: "payment.succeeded", Data: openapi.PaymentData{
		OrderID: order.ID, PaymentID: "sandbox-" + order.ID, Amount: &order.Amount, Currency: order.Currency,
	}})
	if _, err := openapi.Answer[openapi.OK](s.Webhook.Post(r.Context(), s.WebhookURL, "msg_"+rand.Text(), report)); err != nil {
		http.Error(w, "The webhook did not take the payment: "+err.Error(), http.StatusBadGateway)
		return
	}
	if cameFrom := r.PostFormValue("storefront"); cameFrom != "" { // the page sends it, and curl does not
		http.Redirect(w, r, s.storefront(cameFrom)+"/orders?paid="+order.ID, http.StatusSeeOther)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintf(w, "The payment for %s was reported to the webhook.\n", order.ID)
}
