package api

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/dev/servers"
	"seckill/app/dev/testenv"
	"seckill/app/doctor"
	"seckill/app/e2e/harness"
	"seckill/app/ledger"
	"seckill/app/platform/clock"
	"seckill/app/platform/database"
	"seckill/app/platform/random"
	schema "seckill/sql"
)

// diagnosis gives the level of each check, by names such as "Redis version".
type diagnosis map[string]doctor.Level

// diagnose runs `seckill doctor`.
// It also checks the exit code, that each problem has a fix, and that no password shows.
func diagnose(t *testing.T, tenant servers.Tenant, password string, args ...string) diagnosis {
	t.Helper()
	stdout, stderr, code := harness.RunSeckill(t, tenant.Env(), append([]string{"doctor", "--json"}, args...)...)
	assert.NotContains(t, stdout+stderr, password)
	var report doctor.Report
	require.NoError(t, json.Unmarshal([]byte(stdout), &report), stderr)
	levels, wantCode := diagnosis{}, 0
	for _, f := range report.Findings {
		levels[f.Subject+" "+f.Check] = f.Level
		assert.Equal(t, f.Level == doctor.Fine, f.Fix == "", f)
		if f.Level == doctor.Danger {
			wantCode = 1
		}
	}
	assert.Equal(t, wantCode, code)
	return levels
}

func (d diagnosis) includes(t *testing.T, want diagnosis) {
	t.Helper()
	assert.Subset(t, d, want)
}

func TestDoctorPassesGoodServersAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	diagnose(t, s.Tenant, harness.Stack.Password, "--management-url", "http://"+harness.Stack.ManagementAddr).
		includes(t, diagnosis{
			"Redis version": doctor.Fine, "RabbitMQ version": doctor.Fine, "MySQL version": doctor.Fine,
			"Redis scripts": doctor.Fine, "Redis run_id": doctor.Fine, "MySQL innodb_read_only": doctor.Fine,
			"Redis appendfsync": doctor.Fine, "MySQL innodb_flush_log_at_trx_commit": doctor.Fine,
			"RabbitMQ policies": doctor.Unchecked, "Clocks Redis": doctor.Fine, "Clocks RabbitMQ": doctor.Fine,
			"Clocks this machine": doctor.Fine,
		})
	output := harness.MustRunSeckill(t, s.Tenant.Env(), "doctor")
	assert.Regexp(t, `(?s)ok +Redis +maxmemory_policy +noeviction.*Add --management-url`, output)

	assert.Zero(t, s.Count("SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = DATABASE()"))
	queues, err := harness.Stack.Manage(t.Context(), http.MethodGet, "queues/"+s.Tenant.Name, "")
	require.NoError(t, err)
	assert.JSONEq(t, "[]", string(queues))
}

func TestDoctorFindsASkewedClock(t *testing.T) {
	t.Parallel()
	tenant := harness.NewShop(t).Tenant
	// Sets the clock of one connection.
	tenant.MySQLDSN += fmt.Sprint("?timestamp=", time.Now().Add(-10*time.Second).Unix())
	diagnose(t, tenant, harness.Stack.Password, "--management-url", "http://"+harness.Stack.ManagementAddr).
		includes(t, diagnosis{
			"Clocks Redis": doctor.Danger, "Clocks RabbitMQ": doctor.Warning, "Clocks this machine": doctor.Warning,
		})
}

func TestDoctorFindsAPolicyThatDropsOrders(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		kind, definition string
		want             doctor.Level
	}{
		"harmless":            {"policies", `{"overflow": "reject-publish"}`, doctor.Fine},
		"drop-head":           {"policies", `{"overflow": "drop-head"}`, doctor.Danger},
		"an operator's limit": {"operator-policies", `{"max-length": 1000}`, doctor.Danger},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.OpenShop(t)
			_, err := harness.Stack.Manage(t.Context(), http.MethodPut, c.kind+"/"+s.Tenant.Name+"/tidy",
				`{"pattern": ".*", "definition": `+c.definition+`}`)
			require.NoError(t, err)
			harness.Eventually(t, "the UI shows the policy", func() bool {
				queues, _ := harness.Stack.Manage(t.Context(), http.MethodGet, "queues/"+s.Tenant.Name, "")
				return strings.Contains(string(queues), "tidy")
			})
			diagnose(t, s.Tenant, harness.Stack.Password, "--management-url", "http://"+harness.Stack.ManagementAddr).
				includes(t, diagnosis{"RabbitMQ policies": c.want})
		})
	}
}

func TestDoctorKeepsPasswordsOutOfItsReport(t *testing.T) {
	t.Parallel()
	const password = "hunter2"
	closed, err := servers.FreeAddrs(1)
	require.NoError(t, err)
	at := func(redisAddr, amqpAddr, mysqlAddr string) servers.Tenant {
		return servers.Tenant{
			RedisURL: "redis://:" + password + "@" + redisAddr, AMQPURL: "amqp://ann:" + password + "@" + amqpAddr,
			MySQLDSN: "ann:" + password + "@tcp(" + mysqlAddr + ")/shop",
		}
	}
	for name, tenant := range map[string]servers.Tenant{
		"refused": at(harness.Stack.RedisAddr, harness.Stack.AMQPAddr, harness.Stack.MySQLAddr),
		"down":    at(closed[0], closed[0], closed[0]),
		"malformed": {
			RedisURL: "redis://:" + password + "%@" + closed[0], AMQPURL: "amqp://ann:" + password + "%@" + closed[0],
			MySQLDSN: "ann:" + password + "/shop",
		},
	} {
		t.Run(name, func(t *testing.T) {
			diagnose(t, tenant, password).includes(t, diagnosis{
				"Redis connection": doctor.Danger, "RabbitMQ connection": doctor.Danger,
				"MySQL connection": doctor.Danger, "Clocks Redis": doctor.Unchecked,
			})
		})
	}
	_, stderr, code := harness.RunSeckill(t, []string{"SECKILL_REDIS_URL=" + harness.Stack.RedisURL()}, "doctor")
	assert.Contains(t, stderr, "SECKILL_MYSQL_DSN")
	assert.Equal(t, 2, code)
}

func TestDoctorFindsBadSettings(t *testing.T) {
	t.Parallel()
	// The warning about RabbitMQ comes from its default settings, so the shared one will do.
	own := harness.StartPrivateServers(t, servers.Redis, servers.MySQL)
	tenant, err := own.AddTenant(t.Context(), testenv.UniqueName())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, own.DropVirtualHost(context.Background(), tenant.Name)) })
	client := redis.NewClient(&redis.Options{Addr: own.RedisAddr, Password: own.Password, Protocol: 2})
	defer client.Close()
	redisDo := func(command ...any) { require.NoError(t, client.Do(t.Context(), command...).Err()) }

	// As on a managed server.
	redisDo("ACL", "SETUSER", "managed", "on", ">"+own.Password, "~*", "+@all", "-config")
	managed := tenant
	managed.RedisURL = strings.Replace(tenant.RedisURL, "//:", "//managed:", 1)
	diagnose(t, managed, own.Password).includes(t, diagnosis{
		"Redis appendfsync": doctor.Unchecked, "Redis maxmemory_policy": doctor.Fine,
	})

	redisDo("CONFIG", "SET", "appendfsync", "no", "maxmemory", "1")
	diagnose(t, tenant, own.Password).includes(t, diagnosis{
		"Redis appendfsync": doctor.Warning, "Redis maxmemory": doctor.Warning,
	})

	redisDo("CONFIG", "SET", "appendonly", "no", "maxmemory", "1gb", "maxmemory-policy", "allkeys-lru")
	own.MySQL.Kill()
	healthy := own.MySQL.Command
	own.MySQL.Command = slices.Concat(healthy, []string{
		"--innodb-flush-log-at-trx-commit=2", "--log-bin=binlog", "--sync-binlog=0", "--binlog-format=STATEMENT",
		"--read-only", "--innodb-doublewrite=OFF",
	})
	require.NoError(t, own.MySQL.Start(t.Context()))
	harness.Eventually(t, "RabbitMQ has its first figures", func() bool {
		nodes, _ := own.Manage(t.Context(), http.MethodGet, "nodes", "")
		return strings.Contains(string(nodes), "disk_free_limit")
	})
	diagnose(t, tenant, own.Password, "--management-url", "http://"+own.ManagementAddr).includes(t, diagnosis{
		"Redis maxmemory_policy": doctor.Danger, "Redis aof_enabled": doctor.Warning, "Redis maxmemory": doctor.Fine,
		"MySQL innodb_flush_log_at_trx_commit": doctor.Danger, "MySQL sync_binlog": doctor.Danger,
		"MySQL binlog_format": doctor.Danger, "MySQL read_only": doctor.Danger,
		"MySQL innodb_doublewrite": doctor.Warning, "RabbitMQ disk_free_limit": doctor.Warning,
	})

	// As on an Aurora reader, where read_only is off.
	own.MySQL.Kill()
	own.MySQL.Command = healthy
	require.NoError(t, own.MySQL.Start(t.Context()))
	_, err = app.Migrate(t.Context(), tenant.MySQLDSN, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	require.True(t, own.MySQL.Stop())
	isInitFile := func(arg string) bool { return strings.HasPrefix(arg, "--init-file") }
	own.MySQL.Command = append(slices.DeleteFunc(healthy, isInitFile), "--innodb-read-only")
	require.NoError(t, own.MySQL.Start(t.Context()))
	diagnose(t, tenant, own.Password).includes(t, diagnosis{
		"MySQL read_only": doctor.Fine, "MySQL innodb_read_only": doctor.Danger,
	})
	reader, err := database.Open(tenant.MySQLDSN, 4)
	require.NoError(t, err)
	defer reader.Close()
	_, err = ledger.New(reader, clock.System, random.Secure).Installation(t.Context())
	require.ErrorContains(t, err, "MySQL is read-only")
	_, err = reader.Migrate(t.Context(), schema.Migrations)
	require.ErrorContains(t, err, "MySQL is read-only: innodb_read_only is ON")
}
