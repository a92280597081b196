package app

import (
	"net/netip"
	"time"

	"seckill/app/platform/webhook"
)

const (
	minAdminKeyBytes  = 16
	minJWTSecretBytes = 32
)

// A Role is the part of the work that a process does.
type Role string

// The roles.
const (
	RoleAll    Role = "all"
	RoleAPI    Role = "api"
	RoleWorker Role = "worker"
)

// Config is the settings of `seckill serve`. There are no default secrets.
//
//nolint:lll // A struct tag cannot be broken over lines.
type Config struct {
	Role      Role   `env:"SECKILL_ROLE" default:"all" enum:"all,api,worker" help:"What this process does: all, api or worker."`
	Listen    string `env:"SECKILL_LISTEN" default:"127.0.0.1:8080" help:"Address of the API."`
	OpsListen string `env:"SECKILL_OPS_LISTEN" default:"127.0.0.1:9464" help:"Address of metrics, profiles and health."`

	RedisURL string `name:"redis-url" env:"SECKILL_REDIS_URL" help:"redis:// or rediss:// URL, or the like with +sentinel or +cluster. Required."`
	AMQPURL  string `name:"amqp-url" env:"SECKILL_AMQP_URL" help:"amqp:// or amqps:// URL, or one for each node with commas between. Required."`
	MySQLDSN string `name:"mysql-dsn" env:"SECKILL_MYSQL_DSN" help:"user:password@tcp(host:3306)/database. Required."`

	AdminKey  string `env:"SECKILL_ADMIN_KEY" help:"Bearer key of the admin API, 16 bytes or more. Required."`
	JWTSecret string `name:"jwt-secret" env:"SECKILL_JWT_SECRET" help:"HS256 secret of shoppers' tokens, 32 bytes or more. It, phone login or JWKS is required."`

	ReadKey       string `env:"SECKILL_READ_KEY" help:"A key that can only read the admin API, for support staff."`
	RabbitMQUIURL string `name:"rabbitmq-ui-url" env:"SECKILL_RABBITMQ_UI_URL" help:"RabbitMQ's management UI, for a link in the console."`

	DrainDelay time.Duration `env:"SECKILL_DRAIN_DELAY" default:"0s" help:"How long to fail /readyz and go on serving, once told to stop."`

	SecondAdminKey  string `name:"admin-key-2" env:"SECKILL_ADMIN_KEY_2" help:"A second admin key, while one is being replaced."`
	SecondJWTSecret string `name:"jwt-secret-2" env:"SECKILL_JWT_SECRET_2" help:"A second HS256 secret, while one is being replaced."`

	Connections `embed:""`
	Storefront  `embed:""`
	Edge        `embed:""`
	Limits      `embed:""`
}

// parsedConfig has the settings that are used in another form than their text.
type parsedConfig struct {
	// webhookSecret and signingSecret are nil if they are not set.
	webhookSecret, signingSecret *webhook.Secret

	origins []string
	proxies []netip.Prefix
	zone    *time.Location
}

// parse checks all the settings. Its error names every one that is missing or unsafe.
func (c *Config) parse() (parsedConfig, error) {
	v := &validator{}
	var parsed parsedConfig

	v.check(c.RedisURL != "", "SECKILL_REDIS_URL", "is required")
	v.check(c.AMQPURL != "", "SECKILL_AMQP_URL", "is required")
	v.check(c.MySQLDSN != "", "SECKILL_MYSQL_DSN", "is required")
	c.validateKeys(v)
	v.checkURL("SECKILL_RABBITMQ_UI_URL", c.RabbitMQUIURL)
	v.check(c.DrainDelay >= 0, "SECKILL_DRAIN_DELAY", "must not be negative")

	parsed.webhookSecret, parsed.signingSecret = c.parseSecrets(v)
	c.validateShopEndpoints(v)
	c.validateStripe(v, c.Role)

	parsed.zone = c.parseTimeZone(v)
	c.validateSignIn(v)
	if c.SMSURL != "" {
		v.check(c.SigningSecret != "", "SECKILL_SIGNING_SECRET", "is required with SECKILL_SMS_URL")
	}

	parsed.origins = c.parseOrigins(v)
	parsed.proxies = c.parseProxies(v)
	c.Edge.validate(v)
	c.Limits.validate(v)
	return parsed, v.err()
}

// validateKeys checks the secrets with which operators and shoppers are authenticated.
func (c *Config) validateKeys(v *validator) {
	// A worker serves no requests, so it needs none of them.
	if c.Role != RoleWorker {
		v.check(c.AdminKey != "", "SECKILL_ADMIN_KEY", "is required; "+howToMakeASecret)
		if c.JWTSecret == "" && c.SMSURL == "" && c.JWKSURL == "" {
			v.fail("SECKILL_JWT_SECRET, SECKILL_SMS_URL or SECKILL_JWKS_URL",
				"is required, so that shoppers can sign in")
		}
	}
	v.checkSecretLength("SECKILL_ADMIN_KEY", c.AdminKey, minAdminKeyBytes)
	v.checkSecretLength("SECKILL_ADMIN_KEY_2", c.SecondAdminKey, minAdminKeyBytes)
	v.checkSecretLength("SECKILL_READ_KEY", c.ReadKey, minAdminKeyBytes)
	if c.ReadKey != "" {
		isAdminKey := c.ReadKey == c.AdminKey || c.ReadKey == c.SecondAdminKey
		v.check(!isAdminKey, "SECKILL_READ_KEY", "must differ from the admin keys")
	}
	v.checkSecretLength("SECKILL_JWT_SECRET", c.JWTSecret, minJWTSecretBytes)
	v.checkSecretLength("SECKILL_JWT_SECRET_2", c.SecondJWTSecret, minJWTSecretBytes)
}
