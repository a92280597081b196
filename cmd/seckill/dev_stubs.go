package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"time"

	"seckill/app"
	"seckill/app/dev/sandbox"
	"seckill/app/platform/webhook"
)

func startSandbox(config *app.Config, serviceURL string) (url string, stop func(), err error) {
	signing, signingErr := webhook.ParseSecret(config.SigningSecret)
	reporting, reportingErr := webhook.ParseSecret(config.WebhookSecret)
	if err := cmp.Or(signingErr, reportingErr); err != nil {
		return "", nil, fmt.Errorf("SECKILL_SIGNING_SECRET and SECKILL_WEBHOOK_SECRET %w", err)
	}
	return serveOnLoopback(func(url string) http.Handler {
		return sandbox.New(sandbox.Config{
			URL:        url,
			WebhookURL: serviceURL + "/v1/webhooks/payment",
			Signing:    signing,
			Webhook:    reporting,
		})
	})
}

// startSMSStub stands in for the shop's SMS endpoint. It prints each login code.
func startSMSStub() (url string, stop func(), err error) {
	return serveOnLoopback(func(string) http.Handler { return http.HandlerFunc(printLoginCode) })
}

func printLoginCode(w http.ResponseWriter, r *http.Request) {
	var message struct{ Data struct{ Phone, Code string } }
	if err := json.NewDecoder(r.Body).Decode(&message); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	fmt.Printf("The login code for %s is %s\n", printable(message.Data.Phone), printable(message.Data.Code))
}

// serveOnLoopback serves a handler on a free port. handlerAt is given the URL of that port.
func serveOnLoopback(handlerAt func(url string) http.Handler) (url string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	url = "http://" + listener.Addr().String()
	server := &http.Server{ReadHeaderTimeout: 5 * time.Second, Handler: handlerAt(url)}
	go func() { _ = server.Serve(listener) }() // Serve returns when stop closes the server.
	return url, func() { _ = server.Close() }, nil
}
