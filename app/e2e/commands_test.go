package e2e

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/dev/crowd"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// seckill runs the program, and returns its output, what it complained of, and its exit code.
func seckill(t *testing.T, env []string, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	var out, complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program(t), args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append([]string{"SECKILL_HOME=" + t.TempDir()}, env...), &out, &complaints
	_ = cmd.Run()
	return out.String(), complaints.String(), cmd.ProcessState.ExitCode()
}

func succeed(t *testing.T, env []string, args ...string) string {
	t.Helper()
	stdout, stderr, code := seckill(t, env, args...)
	require.Zero(t, code, "%s%s", stdout, stderr)
	return stdout
}

func (s *shop) operatorEnv() []string {
	return []string{"SECKILL_URL=" + s.api.url, "SECKILL_ADMIN_KEY=" + s.config.AdminKey, "SECKILL_JWT_SECRET=" + s.config.JWTSecret}
}

func (s *shop) run(args ...string) string {
	s.t.Helper()
	return succeed(s.t, s.operatorEnv(), args...)
}

func TestOperatorCommands(t *testing.T) {
	s := openShop(t)
	var created openapi.Sale
	require.NoError(t, json.Unmarshal([]byte(s.run("sale", "create", "--json", "--title", "春季", "--currency", "CNY", "--ends-at", "+2h",
		"--payment-window", "10m", "--item", "sku=42,price=79900,stock=3", "--metadata", `{"a": 1}`)), &created))
	assert.EqualValues(t, 600, created.PaymentWindowSeconds)

	token := strings.TrimSpace(s.run("token", "ann"))
	eventually(t, "the token buys", func() bool {
		return send(t, http.MethodPost, s.api.url+"/v1/sales/"+created.ID+"/orders", bearer(token), nil).status == 202
	})
	assert.Regexp(t, `state +paused`, s.run("sale", "update", created.ID, "--paused", "--item", "sku=42,stock=5"))
	assert.Regexp(t, `state +open`, s.run("sale", "update", created.ID, "--no-paused"))
	assert.Regexp(t, `42 +79900 +5 +4`, s.run("sale", "show", created.ID))
	assert.Regexp(t, `sale_1 +open .* 4 of 5 +春季`, s.run("sale", "list"))
	s.settles(created.ID, units{available: 4, unpaid: 1})
	assert.Regexp(t, `audit +clean`, s.run("audit", created.ID))

	require.NoError(t, s.redis.HDel(t.Context(), s.key(created.ID, "holds"), "jwt:ann").Err())
	stdout, _, code := seckill(t, s.operatorEnv(), "audit", created.ID)
	assert.Contains(t, stdout, "PROBLEM")
	assert.Equal(t, 1, code)
	assert.Regexp(t, `audit +clean`, s.run("audit", "--repair", created.ID))

	for complaint, args := range map[string][]string{
		"stock_in_use":      {"sale", "update", created.ID, "--item", "sku=42,stock=0"},
		"minor units":       {"sale", "create", "--item", "sku=42,price=19.90"},
		"with an offset":    {"sale", "create", "--ends-at", "2027-03-01 10:00"},
		"title is required": {"sale", "create"},
		"no such sale":      {"audit", "sale_9"},
		"not the admin key": {"sale", "list", "--admin-key", "guess"},
	} {
		_, stderr, code := seckill(t, s.operatorEnv(), args...)
		assert.Contains(t, stderr, complaint)
		assert.NotZero(t, code)
	}
}

func TestCommandsWithoutSettingsSayWhatIsMissing(t *testing.T) {
	t.Parallel()
	for command, setting := range map[string]string{
		"serve": "SECKILL_JWT_SECRET", "migrate": "SECKILL_MYSQL_DSN", "token ann": "SECKILL_JWT_SECRET", "rehearse": "SECKILL_ADMIN_KEY",
	} {
		_, stderr, code := seckill(t, nil, strings.Fields(command)...)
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
	s := newShop(t)
	assert.NotContains(t, succeed(t, s.tenant.Env(), "migrate"), " 0 migrations")
	assert.Contains(t, succeed(t, s.tenant.Env(), "migrate"), " 0 migrations")
	// As after a crash between each statement and the note that it was run.
	s.exec("DELETE FROM goose_db_version WHERE version_id > 0")
	assert.NotContains(t, succeed(t, s.tenant.Env(), "migrate"), " 0 migrations")
}

func TestRehearsalOnTwoAPIAndTwoWorkerProcesses(t *testing.T) {
	s := newShop(t)
	s.config.RateShopper = 5
	nodes := s.spawn(program(t), app.RoleAPI, app.RoleAPI, app.RoleWorker, app.RoleWorker)
	report, err := crowd.Rehearsal{
		URLs: []string{nodes[0].url, nodes[1].url}, AdminKey: s.config.AdminKey,
		Shoppers: 100_000, Units: 1000, Connections: 256, PaymentWindow: 3 * time.Second, CancelPercent: 15, AbandonPercent: 15,
		OnShopper: func() {}, OnRushOver: func() {},
	}.Run(t.Context())
	require.NoError(t, err)

	assert.Empty(t, report.Problems)
	assert.Equal(t, []int64{1000, 1000, 100_000}, []int64{report.Audit.Stock, report.Audit.Paid, report.Audit.Money.Applied})
	assert.Greater(t, report.Cancelled, 100)
	assert.Greater(t, report.Abandoned, 100)
	for status, want := range map[sale.Status]int{
		sale.Paid: 1000, sale.Cancelled: report.Cancelled, sale.Expired: report.Abandoned + report.PaidTooLate, sale.Rejected: 0,
	} {
		assert.Equal(t, want, s.count("SELECT COUNT(*) FROM orders WHERE status = ?", status), status)
	}
	for _, n := range nodes[:2] {
		assert.Greater(t, n.metric(t, `seckill_attempts_total{outcome="sold_out"}`), 40_000)
	}
	for _, n := range nodes {
		assert.True(t, n.process.Stop(), "SIGTERM ends it cleanly")
	}
}
