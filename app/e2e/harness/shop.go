package harness

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/dev/servers"
	"seckill/app/dev/testenv"
	"seckill/app/platform/webhook"
)

// A Shop is the installation under test: its stores, its secrets and the processes that a test starts on them.
type Shop struct {
	T      *testing.T
	Tenant servers.Tenant
	// Servers has the addresses of the servers that the shop runs on.
	Servers *servers.Stack
	// Config is copied by each node as it starts.
	Config app.Config
	// API is the first node that serves the API. The request helpers send to it.
	API *Node
	// Env has extra environment variables for the nodes that run as separate processes.
	Env []string

	DB    *sql.DB
	Redis redis.UniversalClient
}

// NewShop prepares an installation on the suite's servers, and starts nothing.
func NewShop(t *testing.T) *Shop {
	t.Helper()
	return NewShopOn(t, Stack)
}

// NewShopOn is like NewShop, on other servers.
func NewShopOn(t *testing.T, on *servers.Stack) *Shop {
	t.Helper()
	tenant, err := on.AddTenant(t.Context(), testenv.UniqueName())
	require.NoError(t, err)
	db, err := sql.Open("mysql", tenant.MySQLDSN+"?parseTime=true&interpolateParams=true")
	require.NoError(t, err)
	s := &Shop{
		T: t, Tenant: tenant, Servers: on, Config: defaultConfig(tenant), DB: db,
		Redis: redis.NewClient(&redis.Options{Addr: on.RedisAddr, Password: on.Password, Protocol: 2}),
	}
	t.Cleanup(func() {
		assert.NoError(t, db.Close())
		assert.NoError(t, s.Redis.Close())
		assert.NoError(t, on.DropTenant(context.Background(), tenant))
	})
	return s
}

func defaultConfig(tenant servers.Tenant) app.Config {
	return app.Config{
		RedisURL: tenant.RedisURL, AMQPURL: tenant.AMQPURL, MySQLDSN: tenant.MySQLDSN,
		AdminKey: rand.Text(), JWTSecret: rand.Text() + rand.Text(),
		Connections: app.Connections{WebhookSecret: webhook.GenerateSecret(), SigningSecret: webhook.GenerateSecret()},
		Storefront: app.Storefront{
			Name: "Drops", TimeZone: "UTC", PhoneHome: "CN",
			SMSDailyCap: 10_000, SMSPerAddress: 50, SessionIdle: time.Hour,
		},
		Limits: app.Limits{
			RateShopper: 1000, RateTotal: 100_000, MaxConnections: 4096,
			SweepDelay: 3 * time.Second, DeliveryRetention: Never,
		},
	}
}

// OpenShop marks the test as parallel, and starts an installation with one node that has every role.
func OpenShop(t *testing.T, adjust ...func(*app.Config)) *Shop {
	t.Helper()
	t.Parallel()
	s := NewShop(t)
	for _, change := range adjust {
		change(&s.Config)
	}
	s.Start(app.RoleAll)
	return s
}

// ReadKey is a value for the setting ReadKey.
const ReadKey = "a key that only reads"

// MiddayZone names a time zone in which the day will not end during a test.
func MiddayZone() string { return fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12) }
