package app

import (
	"fmt"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	testAdminKey  = "0123456789abcdef"
	testSecret    = "whsec_AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
	withSigning   = "--signing-secret=" + testSecret + " "
	withSMS       = withSigning + "--sms-url=https://shop.example/sms "
	withJWKS      = "--jwks-url=https://id.example/keys --jwks-issuer=id --jwks-audience=shop "
	withStripeKey = "--stripe-key=sk_test_1 "
	withStripe    = withStripeKey + "--stripe-webhook-secret=whsec_0123456789abcdef " +
		"--stripe-success-url=https://shop.example/thanks "
)

// configWith returns the least settings that are valid, changed by some flags. Of two equal flags the last counts.
func configWith(t *testing.T, flags string) *Config {
	const least = "--redis-url=redis://redis --amqp-url=amqp://rabbitmq --mysql-dsn=/seckill " +
		"--admin-key=" + testAdminKey + " --jwt-secret=" + testAdminKey + testAdminKey + " "
	var config Config
	_, err := kong.Must(&config).Parse(strings.Fields(least + flags))
	require.NoError(t, err)
	return &config
}

func TestValidSettingsAreAccepted(t *testing.T) {
	for _, flags := range []string{
		"",
		"--role=worker --admin-key= --jwt-secret=",
		withSMS + "--jwt-secret= --phone-countries=all",
		withJWKS + "--jwt-secret=",
		withJWKS + "--jwks-url=http://localhost:8000/keys",
		withStripe + "--stripe-methods=Card,alipay --stripe-ship-to=cn",
		withStripeKey + "--role=worker",
		"--events-required=none",
	} {
		_, err := configWith(t, flags).parse()
		assert.NoError(t, err, flags)
	}
}

func TestEachBadSettingGivesOneErrorThatNamesIt(t *testing.T) {
	for _, c := range []struct{ flags, want string }{
		{"--redis-url=", "REDIS_URL is required"},
		{"--amqp-url=", "AMQP_URL is required"},
		{"--mysql-dsn=", "MYSQL_DSN is required"},
		{"--admin-key=", "ADMIN_KEY is required"},
		{"--admin-key=" + testAdminKey[1:], "ADMIN_KEY must be at least 16 bytes"},
		{"--admin-key-2=short", "ADMIN_KEY_2 must be at least 16 bytes"},
		{"--read-key=short", "READ_KEY must be at least 16 bytes"},
		{"--read-key=" + testAdminKey, "READ_KEY must differ"},
		{"--jwt-secret=", "JWT_SECRET, SECKILL_SMS_URL or SECKILL_JWKS_URL is required"},
		{"--jwt-secret=" + testAdminKey, "JWT_SECRET must be at least 32 bytes"},
		{"--jwt-secret-2=" + testAdminKey, "JWT_SECRET_2 must be at least 32 bytes"},
		{"--rabbitmq-ui-url=rabbitmq:15672", "RABBITMQ_UI_URL must be an http"},
		{"--drain-delay=-1s", "DRAIN_DELAY must not be negative"},

		{"--webhook-secret=whsec_short", `WEBHOOK_SECRET must be "whsec_"`},
		{withSigning + "--webhook-secret=" + testSecret, "SIGNING_SECRET must differ"},
		{"--checkout-url=https://shop.example", "SIGNING_SECRET is required with SECKILL_CHECKOUT_URL"},
		{"--events-url=https://shop.example", "SIGNING_SECRET is required with SECKILL_EVENTS_URL"},
		{"--sms-url=https://shop.example", "SIGNING_SECRET is required with SECKILL_SMS_URL"},
		{withSigning + "--events-url=ftp://shop.example", "EVENTS_URL must be an http"},
		{"--events-required=none,order.paid", `EVENTS_REQUIRED has "none"`},

		{withStripe + "--stripe-key=pk_test_1", "STRIPE_KEY must be a secret or restricted key"},
		{withStripe + "--stripe-webhook-secret=", "STRIPE_WEBHOOK_SECRET is required"},
		{withSigning + "--stripe-webhook-secret=" + testSecret, "STRIPE_WEBHOOK_SECRET must differ"},
		{withStripe + "--stripe-success-url=", "STRIPE_SUCCESS_URL is required"},
		{withStripe + "--stripe-methods=card,boleto", `STRIPE_METHODS has "boleto"`},
		{withStripe + "--stripe-ship-to=China", `STRIPE_SHIP_TO has "CHINA"`},
		{withStripe + "--stripe-rate=1", "STRIPE_RATE must be from 2"},

		{"--time-zone=Local", "TIME_ZONE must be an IANA zone"},
		{withSMS + "--phone-home=ZZ", "PHONE_HOME must be a two-letter"},
		{withSMS + "--phone-countries=cn,zz", `PHONE_COUNTRIES has "ZZ"`},
		{withSMS + "--sms-daily-cap=0", "SMS_DAILY_CAP must be positive"},
		{withJWKS + "--jwks-url=http://id.example/keys", "JWKS_URL must be an https"},
		{withJWKS + "--jwks-issuer=", "JWKS_ISSUER is required"},
		{withJWKS + "--jwks-audience=", "JWKS_AUDIENCE is required"},

		{"--cors-origins=https://*.example", `CORS_ORIGINS has "https://*.example"`},
		{"--cors-origins=https://shop.example/a", `CORS_ORIGINS has "https://shop.example/a"`},
		{"--trusted-proxies=proxy", `TRUSTED_PROXIES has "proxy"`},
		{"--rate-address=-1", "RATE_ADDRESS must be from 0.001"},
		{"--rate-shopper=0", "RATE_SHOPPER must be from 0.001"},
		{"--rate-total=2e9", "RATE_TOTAL must be from 0.001"},
		{"--max-connections=0", "MAX_CONNECTIONS must be positive"},
	} {
		_, err := configWith(t, c.flags).parse()
		if assert.ErrorContains(t, err, "SECKILL_"+c.want, c.flags) {
			assert.NotContains(t, err.Error(), "\n", c.flags)
		}
	}
}

func TestAllBadSettingsAreNamedAtOnce(t *testing.T) {
	_, err := configWith(t, "--redis-url= --max-connections=0").parse()
	assert.EqualError(t, err, "SECKILL_REDIS_URL is required\nSECKILL_MAX_CONNECTIONS must be positive")
}

func TestOriginsAndProxiesAreNormalised(t *testing.T) {
	config := configWith(t, "--trusted-proxies=10.0.0.0/8,::ffff:192.0.2.1")
	config.CORSOrigins = []string{"HTTPS://Shop.example:443/ http://a.example:80", " http://b.example:8080"}
	parsed, err := config.parse()
	require.NoError(t, err)
	assert.Equal(t, []string{"https://shop.example", "http://a.example", "http://b.example:8080"}, parsed.origins)
	assert.Equal(t, "[10.0.0.0/8 192.0.2.1/32]", fmt.Sprint(parsed.proxies))
}
