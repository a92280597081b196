package app

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"seckill/app/ledger"
	"seckill/app/payments"
	"seckill/app/payments/gateway"
	"seckill/app/payments/stripe"
	"seckill/app/platform/webhook"
	"seckill/app/sale"
)

// Connections are the settings that lead to the shop and to Stripe. `seckill dev` takes them too.
type Connections struct {
	WebhookSecret string `env:"SECKILL_WEBHOOK_SECRET" help:"whsec_ secret that checks payment callbacks, or several with commas between. Without it the webhook is off."`
	SigningSecret string `env:"SECKILL_SIGNING_SECRET" help:"whsec_ secret that signs calls to the shop, or several with commas between."`
	CheckoutURL   string `name:"checkout-url" env:"SECKILL_CHECKOUT_URL" help:"The shop's endpoint that begins a payment."`
	EventsURL     string `name:"events-url" env:"SECKILL_EVENTS_URL" help:"The shop's endpoint for events."`

	EventsRequired []string `env:"SECKILL_EVENTS_REQUIRED" default:"order.paid" help:"Types of event that need a person if they reach no URL and no queue, or none."`

	StripeKey           string   `env:"SECKILL_STRIPE_KEY" help:"Stripe's secret or restricted API key. It turns Stripe Checkout on."`
	StripeWebhookSecret string   `env:"SECKILL_STRIPE_WEBHOOK_SECRET" help:"Signing secret of the Stripe webhook endpoint, or several with commas between."`
	StripeSuccessURL    string   `name:"stripe-success-url" env:"SECKILL_STRIPE_SUCCESS_URL" help:"Where a shopper returns after paying. {ORDER_ID} stands for the order's id."`
	StripeCancelURL     string   `name:"stripe-cancel-url" env:"SECKILL_STRIPE_CANCEL_URL" help:"Where Checkout's back button leads."`
	StripeMethods       []string `env:"SECKILL_STRIPE_METHODS" default:"card" help:"Payment methods to offer, of those that settle at once."`
	StripeShipTo        []string `env:"SECKILL_STRIPE_SHIP_TO" placeholder:"CN,US" help:"Countries for which Checkout collects a shipping address."`
	StripeRate          float64  `env:"SECKILL_STRIPE_RATE" default:"20" help:"Sessions that a worker closes and refunds that it makes, a second."`
	StripeAPIURL        string   `name:"stripe-api-url" env:"SECKILL_STRIPE_API_URL" help:"A stand-in for Stripe's API, such as stripe-mock."`
}

// secrets are the webhook secrets, each nil if it is not set.
type secrets struct{ webhook, signing *webhook.Secret }

func (c *Connections) check(role Role, problems *complaints) secrets {
	parse := func(setting, text string) *webhook.Secret {
		if text == "" {
			return nil
		}
		secret, err := webhook.ParseSecret(text)
		problems.demand(err == nil, setting, fmt.Sprint(err))
		return secret
	}
	s := secrets{parse("SECKILL_WEBHOOK_SECRET", c.WebhookSecret), parse("SECKILL_SIGNING_SECRET", c.SigningSecret)}
	problems.demand(s.webhook == nil || s.signing == nil || !s.webhook.Shares(s.signing),
		"SECKILL_SIGNING_SECRET", "must differ from SECKILL_WEBHOOK_SECRET, or whoever checks our calls could report payments")
	problems.demand(c.CheckoutURL == "" || c.SigningSecret != "", "SECKILL_SIGNING_SECRET", "is required with SECKILL_CHECKOUT_URL")
	problems.demand(c.EventsURL == "" || c.SigningSecret != "", "SECKILL_SIGNING_SECRET", "is required with SECKILL_EVENTS_URL")
	for _, setting := range [][2]string{
		{"SECKILL_CHECKOUT_URL", c.CheckoutURL}, {"SECKILL_EVENTS_URL", c.EventsURL}, {"SECKILL_STRIPE_API_URL", c.StripeAPIURL},
		{"SECKILL_STRIPE_SUCCESS_URL", c.StripeSuccessURL}, {"SECKILL_STRIPE_CANCEL_URL", c.StripeCancelURL},
	} {
		problems.demandURL(setting[0], setting[1])
	}
	for _, required := range c.requiredEvents() {
		problems.demand(required.Public(), "SECKILL_EVENTS_REQUIRED",
			fmt.Sprintf("has %q, which is not a type of event for the shop; give types such as order.paid, or only none", required))
	}
	c.checkStripe(role, problems)
	return s
}

var (
	stripeKey           = regexp.MustCompile(`^[sr]k_\w+$`)
	stripeWebhookSecret = regexp.MustCompile(`^whsec_\S{16,}$`)
	countryCode         = regexp.MustCompile(`^[A-Z]{2}$`)
)

func (c *Connections) checkStripe(role Role, problems *complaints) {
	webhookSecrets := webhook.SplitSecrets(c.StripeWebhookSecret)
	for _, secret := range webhookSecrets {
		problems.demand(stripeWebhookSecret.MatchString(secret), "SECKILL_STRIPE_WEBHOOK_SECRET", "must be the endpoint's signing secret, which begins with whsec_")
		problems.demand(!slices.Contains(webhook.SplitSecrets(c.SigningSecret), secret), "SECKILL_STRIPE_WEBHOOK_SECRET", "must differ from SECKILL_SIGNING_SECRET")
	}
	if c.StripeKey == "" {
		return
	}
	problems.demand(stripeKey.MatchString(c.StripeKey), "SECKILL_STRIPE_KEY", "must be a secret or restricted key, which begins with sk_ or rk_")
	problems.demand(c.StripeRate >= 2 && c.StripeRate <= 10_000, "SECKILL_STRIPE_RATE", "must be from 2 to 10000")
	if role == RoleWorker { // it only closes and refunds
		return
	}
	problems.demand(len(webhookSecrets) > 0, "SECKILL_STRIPE_WEBHOOK_SECRET", "is required with SECKILL_STRIPE_KEY")
	problems.demand(c.StripeSuccessURL != "", "SECKILL_STRIPE_SUCCESS_URL", "is required with SECKILL_STRIPE_KEY")
	// With none named, Stripe would offer whatever the account has turned on.
	problems.demand(len(c.stripeMethods()) > 0, "SECKILL_STRIPE_METHODS", "must name a payment method")
	for _, method := range c.stripeMethods() {
		problems.demand(slices.Contains(stripe.InstantMethods, method), "SECKILL_STRIPE_METHODS",
			fmt.Sprintf("has %q, which is not among those that settle at once: %s", method, strings.Join(stripe.InstantMethods, ", ")))
	}
	for _, country := range c.stripeShipTo() {
		problems.demand(countryCode.MatchString(country), "SECKILL_STRIPE_SHIP_TO", fmt.Sprintf("has %q, which is not a two-letter country code", country))
	}
}

func (c *Connections) stripeMethods() []string { return words(c.StripeMethods, strings.ToLower) }
func (c *Connections) stripeShipTo() []string  { return words(c.StripeShipTo, strings.ToUpper) }

func (c *Connections) requiredEvents() (types []sale.EventType) {
	names := words(c.EventsRequired, strings.ToLower)
	if slices.Equal(names, []string{"none"}) {
		return nil
	}
	for _, name := range names {
		types = append(types, sale.EventType(name))
	}
	return types
}

// workerSettings are stored for the other processes to see, so they are digests.
func (c *Connections) workerSettings() ledger.WorkerSettings {
	signingKeys := slices.Sorted(slices.Values(webhook.SplitSecrets(c.SigningSecret)))
	settings := ledger.WorkerSettings{EventsURL: digest(c.EventsURL), SigningSecret: digest(strings.Join(signingKeys, ","))}
	if c.StripeKey != "" {
		settings.StripeMode = digest(strconv.FormatBool(strings.Contains(c.StripeKey, "k_live_")))
	}
	return settings
}

func digest(value string) ledger.Digest {
	if value == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(value))
	return ledger.Digest(hex.EncodeToString(sum[:16]))
}

// providers returns those that this process can reach, and those that it offers to shoppers.
func (c *Connections) providers(signing *webhook.Secret, installation string) (all map[sale.Provider]payments.Provider, offered []sale.Provider) {
	all = map[sale.Provider]payments.Provider{sale.ProviderShop: gateway.Gateway{URL: c.CheckoutURL, Secret: signing}}
	if c.CheckoutURL != "" {
		offered = append(offered, sale.ProviderShop)
	}
	if c.StripeKey != "" {
		offered = append(offered, sale.ProviderStripe)
		all[sale.ProviderStripe] = stripe.New(stripe.Config{
			Key: c.StripeKey, APIURL: c.StripeAPIURL, Installation: installation,
			SuccessURL: c.StripeSuccessURL, CancelURL: c.StripeCancelURL, Methods: c.stripeMethods(), ShipTo: c.stripeShipTo(), Rate: c.StripeRate,
		})
	}
	return all, offered
}

func isHTTPURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}
