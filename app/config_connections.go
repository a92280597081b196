package app

import (
	"slices"
	"strings"

	"seckill/app/payments"
	"seckill/app/payments/gateway"
	"seckill/app/payments/stripe"
	"seckill/app/platform/webhook"
	"seckill/app/sale"
)

// Connections are the settings that lead to the shop and to Stripe. `seckill dev` takes them too.
//
//nolint:lll // A struct tag cannot be broken over lines.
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

// parseSecrets returns nil for a secret that is not set.
func (c *Connections) parseSecrets(v *validator) (webhookSecret, signingSecret *webhook.Secret) {
	webhookSecret = parseSecret(v, "SECKILL_WEBHOOK_SECRET", c.WebhookSecret)
	signingSecret = parseSecret(v, "SECKILL_SIGNING_SECRET", c.SigningSecret)
	if webhookSecret != nil && signingSecret != nil && webhookSecret.Shares(signingSecret) {
		v.fail("SECKILL_SIGNING_SECRET",
			"must differ from SECKILL_WEBHOOK_SECRET, or whoever checks our calls could report payments")
	}
	return webhookSecret, signingSecret
}

func parseSecret(v *validator, setting, text string) *webhook.Secret {
	if text == "" {
		return nil
	}
	secret, err := webhook.ParseSecret(text)
	if err != nil {
		v.fail(setting, err.Error())
	}
	return secret
}

func (c *Connections) validateShopEndpoints(v *validator) {
	if c.CheckoutURL != "" {
		v.check(c.SigningSecret != "", "SECKILL_SIGNING_SECRET", "is required with SECKILL_CHECKOUT_URL")
	}
	if c.EventsURL != "" {
		v.check(c.SigningSecret != "", "SECKILL_SIGNING_SECRET", "is required with SECKILL_EVENTS_URL")
	}
	v.checkURL("SECKILL_CHECKOUT_URL", c.CheckoutURL)
	v.checkURL("SECKILL_EVENTS_URL", c.EventsURL)
	for _, required := range c.requiredEvents() {
		if !required.Public() {
			v.failItem("SECKILL_EVENTS_REQUIRED", string(required),
				"is not a type of event for the shop; give types such as order.paid, or only none")
		}
	}
}

func (c *Connections) requiredEvents() []sale.EventType {
	names := listItems(c.EventsRequired, strings.ToLower)
	if slices.Equal(names, []string{"none"}) {
		return nil
	}
	var types []sale.EventType
	for _, name := range names {
		types = append(types, sale.EventType(name))
	}
	return types
}

// providers returns the payment providers that this process can reach, and those that it offers to shoppers.
func (c *Connections) providers(
	signingSecret *webhook.Secret, installation string,
) (all map[sale.Provider]payments.Provider, offered []sale.Provider) {
	// The shop can report payments by webhook even if it has no checkout endpoint.
	all = map[sale.Provider]payments.Provider{
		sale.ProviderShop: gateway.Gateway{URL: c.CheckoutURL, Secret: signingSecret},
	}
	if c.CheckoutURL != "" {
		offered = append(offered, sale.ProviderShop)
	}
	if c.StripeKey != "" {
		all[sale.ProviderStripe] = stripe.New(c.stripeConfig(installation))
		offered = append(offered, sale.ProviderStripe)
	}
	return all, offered
}
