package app

import (
	"regexp"
	"slices"
	"strings"

	"seckill/app/payments/stripe"
	"seckill/app/platform/webhook"
)

var (
	stripeKeyPattern           = regexp.MustCompile(`^[sr]k_\w+$`)
	stripeWebhookSecretPattern = regexp.MustCompile(`^whsec_\S{16,}$`)
	countryCodePattern         = regexp.MustCompile(`^[A-Z]{2}$`)
)

func (c *Connections) validateStripe(v *validator, role Role) {
	v.checkURL("SECKILL_STRIPE_API_URL", c.StripeAPIURL)
	v.checkURL("SECKILL_STRIPE_SUCCESS_URL", c.StripeSuccessURL)
	v.checkURL("SECKILL_STRIPE_CANCEL_URL", c.StripeCancelURL)

	signingSecrets := webhook.SplitSecrets(c.SigningSecret)
	for _, secret := range webhook.SplitSecrets(c.StripeWebhookSecret) {
		v.check(stripeWebhookSecretPattern.MatchString(secret), "SECKILL_STRIPE_WEBHOOK_SECRET",
			"must be the endpoint's signing secret, which begins with whsec_")
		v.check(!slices.Contains(signingSecrets, secret), "SECKILL_STRIPE_WEBHOOK_SECRET",
			"must differ from SECKILL_SIGNING_SECRET")
	}
	if c.StripeKey == "" {
		return
	}

	v.check(stripeKeyPattern.MatchString(c.StripeKey), "SECKILL_STRIPE_KEY",
		"must be a secret or restricted key, which begins with sk_ or rk_")
	v.check(c.StripeRate >= 2 && c.StripeRate <= 10_000, "SECKILL_STRIPE_RATE", "must be from 2 to 10000")
	// A worker only closes Sessions and makes refunds.
	if role != RoleWorker {
		c.validateStripeCheckout(v)
	}
}

func (c *Connections) validateStripeCheckout(v *validator) {
	hasWebhookSecret := len(webhook.SplitSecrets(c.StripeWebhookSecret)) > 0
	v.check(hasWebhookSecret, "SECKILL_STRIPE_WEBHOOK_SECRET", "is required with SECKILL_STRIPE_KEY")
	v.check(c.StripeSuccessURL != "", "SECKILL_STRIPE_SUCCESS_URL", "is required with SECKILL_STRIPE_KEY")

	// With no method named, Stripe would offer whatever the account has turned on.
	v.check(len(c.stripeMethods()) > 0, "SECKILL_STRIPE_METHODS", "must name a payment method")
	for _, method := range c.stripeMethods() {
		if !slices.Contains(stripe.InstantMethods, method) {
			v.failItem("SECKILL_STRIPE_METHODS", method,
				"is not among those that settle at once: "+strings.Join(stripe.InstantMethods, ", "))
		}
	}
	for _, country := range c.stripeShipTo() {
		if !countryCodePattern.MatchString(country) {
			v.failItem("SECKILL_STRIPE_SHIP_TO", country, "is not a two-letter country code")
		}
	}
}

func (c *Connections) stripeMethods() []string { return listItems(c.StripeMethods, strings.ToLower) }
func (c *Connections) stripeShipTo() []string  { return listItems(c.StripeShipTo, strings.ToUpper) }

func (c *Connections) stripeConfig(installation string) stripe.Config {
	return stripe.Config{
		Key:          c.StripeKey,
		APIURL:       c.StripeAPIURL,
		Installation: installation,
		SuccessURL:   c.StripeSuccessURL,
		CancelURL:    c.StripeCancelURL,
		Methods:      c.stripeMethods(),
		ShipTo:       c.stripeShipTo(),
		Rate:         c.StripeRate,
	}
}
