package api

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/dev/crowd"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func TestOperatorCommands(t *testing.T) {
	s := harness.OpenShop(t)
	var created openapi.Sale
	output := s.RunCommand("sale", "create", "--json", "--title", "春季", "--currency", "CNY", "--ends-at", "+2h",
		"--payment-window", "10m", "--item", "sku=42,price=79900,stock=3", "--metadata", `{"a": 1}`)
	require.NoError(t, json.Unmarshal([]byte(output), &created))
	assert.EqualValues(t, 600, created.PaymentWindowSeconds)

	token := strings.TrimSpace(s.RunCommand("token", "ann"))
	harness.Eventually(t, "the token buys", func() bool {
		return s.Send(http.MethodPost, "/v1/sales/"+created.ID+"/orders", harness.Bearer(token), nil).Status == 202
	})
	output = s.RunCommand("sale", "update", created.ID, "--paused", "--item", "sku=42,stock=5")
	assert.Regexp(t, `state +paused`, output)
	assert.Regexp(t, `state +open`, s.RunCommand("sale", "update", created.ID, "--no-paused"))
	assert.Regexp(t, `42 +79900 +5 +4`, s.RunCommand("sale", "show", created.ID))
	assert.Regexp(t, `sale_1 +open .* 4 of 5 +春季`, s.RunCommand("sale", "list"))
	s.AwaitUnits(created.ID, units{Available: 4, Unpaid: 1})
	assert.Regexp(t, `audit +clean`, s.RunCommand("audit", created.ID))

	require.NoError(t, s.Redis.HDel(t.Context(), s.GateKey(created.ID, "holds"), "jwt:ann").Err())
	stdout, _, code := harness.RunSeckill(t, s.OperatorEnv(), "audit", created.ID)
	assert.Contains(t, stdout, "PROBLEM")
	assert.Equal(t, 1, code)
	assert.Regexp(t, `audit +clean`, s.RunCommand("audit", "--repair", created.ID))

	for message, args := range map[string][]string{
		"stock_in_use":      {"sale", "update", created.ID, "--item", "sku=42,stock=0"},
		"minor units":       {"sale", "create", "--item", "sku=42,price=19.90"},
		"with an offset":    {"sale", "create", "--ends-at", "2027-03-01 10:00"},
		"title is required": {"sale", "create"},
		"no such sale":      {"audit", "sale_9"},
		"not the admin key": {"sale", "list", "--admin-key", "guess"},
	} {
		_, stderr, code := harness.RunSeckill(t, s.OperatorEnv(), args...)
		assert.Contains(t, stderr, message)
		assert.NotZero(t, code)
	}
}

func TestCommandsWithoutSettingsSayWhatIsMissing(t *testing.T) {
	t.Parallel()
	for command, setting := range map[string]string{
		"serve": "SECKILL_JWT_SECRET", "migrate": "SECKILL_MYSQL_DSN", "token ann": "SECKILL_JWT_SECRET",
		"rehearse": "SECKILL_ADMIN_KEY",
	} {
		_, stderr, code := harness.RunSeckill(t, nil, strings.Fields(command)...)
		assert.Contains(t, stderr, setting)
		if command == "serve" {
			assert.Equal(t, 1, code)
		} else {
			assert.Equal(t, 2, code, command)
		}
	}
}

func TestMigrateIsRepeatable(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	assert.NotContains(t, harness.MustRunSeckill(t, s.Tenant.Env(), "migrate"), " 0 migrations")
	assert.Contains(t, harness.MustRunSeckill(t, s.Tenant.Env(), "migrate"), " 0 migrations")
	// This is the state after a crash between running each statement and recording it.
	s.Exec("DELETE FROM goose_db_version WHERE version_id > 0")
	assert.NotContains(t, harness.MustRunSeckill(t, s.Tenant.Env(), "migrate"), " 0 migrations")
}

// The test is not parallel, because its crowd would starve the other tests of processor time.
func TestRehearsalOnTwoAPIAndTwoWorkerProcesses(t *testing.T) {
	s := harness.NewShop(t)
	s.Config.RateShopper = 5
	nodes := s.Spawn(harness.Program(t), app.RoleAPI, app.RoleAPI, app.RoleWorker, app.RoleWorker)
	report, err := crowd.Rehearsal{
		URLs: []string{nodes[0].URL, nodes[1].URL}, AdminKey: s.Config.AdminKey,
		Shoppers: 100_000, Units: 1000, Connections: 256, PaymentWindow: 3 * time.Second, CancelPercent: 15,
		AbandonPercent: 15, OnShopper: func() {}, OnRushOver: func() {},
	}.Run(t.Context())
	require.NoError(t, err)

	assert.Empty(t, report.Problems)
	assert.Equal(t, []int64{1000, 1000, 100_000}, []int64{
		report.Audit.Stock, report.Audit.Paid, report.Audit.Money.Applied,
	})
	assert.Greater(t, report.Cancelled, 100)
	assert.Greater(t, report.Abandoned, 100)
	for status, want := range map[sale.Status]int{
		sale.Paid: 1000, sale.Cancelled: report.Cancelled, sale.Expired: report.Abandoned + report.PaidTooLate,
		sale.Rejected: 0,
	} {
		assert.Equal(t, want, s.Count("SELECT COUNT(*) FROM orders WHERE status = ?", status), status)
	}
	for _, n := range nodes[:2] {
		assert.Greater(t, n.Metric(t, `seckill_attempts_total{outcome="sold_out"}`), 40_000)
	}
	for _, n := range nodes {
		assert.True(t, n.Process.Stop(), "SIGTERM ends it cleanly")
	}
}
