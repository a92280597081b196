package app

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"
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

// Limits are the settings that `seckill dev` takes too.
type Limits struct {
	RateShopper    float64       `env:"SECKILL_RATE_SHOPPER" default:"5" help:"Purchase attempts a second for each shopper, and calls of pay. The burst is twice that."`
	RateTotal      float64       `env:"SECKILL_RATE_TOTAL" default:"100000" help:"Purchase attempts a second in all. The burst is twice that."`
	MaxConnections int           `env:"SECKILL_MAX_CONNECTIONS" default:"16384" help:"Open API connections. Past it the stalest are closed."`
	SweepDelay     time.Duration `env:"SECKILL_SWEEP_DELAY" default:"3s" help:"How long the sweeper leaves a due order to its delay message."`

	DeliveryRetention time.Duration `env:"SECKILL_DELIVERY_RETENTION" default:"720h" help:"How long the log of tries at the shop's URL is kept."`
}

// complaints gathers every setting that is missing or unsafe, so that one start names them all.
type complaints []error

func (c *complaints) demand(ok bool, setting, complaint string) {
	if !ok {
		*c = append(*c, fmt.Errorf("%s %s", setting, complaint))
	}
}

func (c *complaints) demandURL(setting, text string) {
	c.demand(text == "" || isHTTPURL(text), setting, "must be an http:// or https:// URL")
}

// parsedConfig is what the settings say, once they have been read.
type parsedConfig struct {
	secrets
	origins []string
	proxies []netip.Prefix
	zone    *time.Location
}

const rateRange = "must be from 0.001 to 1000000000"

func isRate(perSecond float64) bool { return perSecond >= 1e-3 && perSecond <= 1e9 }

func (c *Config) parse() (parsedConfig, error) {
	var problems complaints
	demand := problems.demand
	demand(c.RedisURL != "", "SECKILL_REDIS_URL", "is required")
	demand(c.AMQPURL != "", "SECKILL_AMQP_URL", "is required")
	demand(c.MySQLDSN != "", "SECKILL_MYSQL_DSN", "is required")
	if c.Role != RoleWorker { // which serves nobody
		demand(c.AdminKey != "", "SECKILL_ADMIN_KEY", "is required; `openssl rand -hex 32` makes one")
		demand(c.JWTSecret+c.SMSURL+c.JWKSURL != "", "SECKILL_JWT_SECRET,", "SECKILL_SMS_URL or SECKILL_JWKS_URL is required, so that shoppers can sign in")
	}
	demandLength := func(setting, text string, minBytes int) {
		demand(text == "" || len(text) >= minBytes, setting, fmt.Sprintf("must be at least %d bytes long; `openssl rand -hex 32` makes one", minBytes))
	}
	demandLength("SECKILL_ADMIN_KEY", c.AdminKey, minAdminKeyBytes)
	demandLength("SECKILL_ADMIN_KEY_2", c.SecondAdminKey, minAdminKeyBytes)
	demandLength("SECKILL_READ_KEY", c.ReadKey, minAdminKeyBytes)
	demand(c.ReadKey == "" || c.ReadKey != c.AdminKey && c.ReadKey != c.SecondAdminKey, "SECKILL_READ_KEY", "must differ from the admin keys")
	problems.demandURL("SECKILL_RABBITMQ_UI_URL", c.RabbitMQUIURL)
	demandLength("SECKILL_JWT_SECRET", c.JWTSecret, minJWTSecretBytes)
	demandLength("SECKILL_JWT_SECRET_2", c.SecondJWTSecret, minJWTSecretBytes)
	demand(c.SMSURL == "" || c.SigningSecret != "", "SECKILL_SIGNING_SECRET", "is required with SECKILL_SMS_URL")
	s := parsedConfig{secrets: c.Connections.check(c.Role, &problems)}
	s.zone = c.Storefront.check(&problems)
	s.origins, s.proxies = c.Edge.check(&problems)

	demand(isRate(c.RateShopper), "SECKILL_RATE_SHOPPER", rateRange)
	demand(isRate(c.RateTotal), "SECKILL_RATE_TOTAL", rateRange)
	demand(c.MaxConnections > 0, "SECKILL_MAX_CONNECTIONS", "must be positive")
	demand(c.SweepDelay >= 0, "SECKILL_SWEEP_DELAY", "must not be negative")
	demand(c.DrainDelay >= 0, "SECKILL_DRAIN_DELAY", "must not be negative")
	demand(c.DeliveryRetention > 0, "SECKILL_DELIVERY_RETENTION", "must be positive")
	return s, errors.Join(problems...)
}

// words reads a list that has spaces beside its commas, or in their place.
func words(list []string, fold func(string) string) []string {
	return strings.Fields(fold(strings.Join(list, " ")))
}
