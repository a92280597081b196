package api

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/e2e/harness"
	"seckill/app/sale"
)

func TestAddStockCommandAddsOnce(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(130)
	assert.Regexp(t, `42 +79900 +140 `, s.RunCommand("sale", "add-stock", id, "--sku", "42", "--add", "10"))
	assert.Regexp(t, `42 +79900 +135 `, s.RunCommand("sale", "add-stock", id, "--sku", "42", "--add=-5"))
	_, stderr, code := harness.RunSeckill(t, s.OperatorEnv(), "sale", "add-stock", id, "--sku", "42", "--add=-136")
	assert.Contains(t, stderr, "stock_in_use")
	assert.Equal(t, 1, code)

	target, err := url.Parse(s.API.URL)
	require.NoError(t, err)
	var responsesToLose atomic.Int64
	lossy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		service := httputil.NewSingleHostReverseProxy(target)
		if responsesToLose.Add(-1) >= 0 {
			service.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		service.ServeHTTP(w, r)
	}))
	defer lossy.Close()
	addTen := []string{"sale", "add-stock", id, "--sku", "42", "--add", "10", "--url", lossy.URL}

	responsesToLose.Store(1)
	assert.Regexp(t, `42 +79900 +145 `, s.RunCommand(addTen...))

	responsesToLose.Store(100)
	_, stderr, code = harness.RunSeckill(t, s.OperatorEnv(), addTen...)
	assert.Equal(t, 3, code)
	advice := regexp.MustCompile(`--idempotency-key \w+`).FindString(stderr)
	responsesToLose.Store(0)
	assert.Regexp(t, `42 +79900 +155 `, s.RunCommand(slices.Concat(addTen, strings.Fields(advice))...))
	s.AwaitUnits(id, units{Available: 155})
}

func TestUpdateCommandRefusesAnOldVersion(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(130)
	shown := regexp.MustCompile(`version +(\d+)`).FindStringSubmatch(s.RunCommand("sale", "show", id))
	require.NotNil(t, shown)
	s.RunCommand("sale", "update", id, "--version", shown[1], "--item", "sku=42,stock=150", "--offer-window", "12h")
	_, stderr, code := harness.RunSeckill(t, s.OperatorEnv(), "sale", "update", id, "--version", shown[1], "--item",
		"sku=42,stock=140")
	assert.Contains(t, stderr, "version_conflict")
	assert.Equal(t, 1, code)
	s.AwaitUnits(id, units{Available: 150})
}

func TestRefundCommandSaysWhatBecameOfTheUnits(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1)
	order := s.AwaitStatus(s.Buy("ann", id), sale.Unpaid)
	s.MarkPaid(order, "pay-1").OK()
	assert.Regexp(t, `units +1 written off`, s.RunCommand("order", "refund", order.ID, "--write-off"))
	assert.Regexp(t, `units +1 back on sale`, s.RunCommand("order", "refund", order.ID, "--restock"))
	s.AwaitUnits(id, units{Available: 1})
	_, stderr, code := harness.RunSeckill(t, s.OperatorEnv(), "order", "refund", order.ID, "--write-off")
	assert.Contains(t, stderr, "not_refundable")
	assert.Equal(t, 1, code)
}

func TestPaymentsCommandPagesThroughPaymentsWithOneID(t *testing.T) {
	s := harness.OpenShop(t)
	var next []string
	for _, order := range slices.Backward(s.ReuseAPaymentID()) {
		output := s.RunCommand(append([]string{"payments", "list", "--limit", "1"}, next...)...)
		page, advice, _ := strings.Cut(output, "more: add")
		assert.Contains(t, page, order.ID)
		next = strings.Fields(advice)
	}
	assert.Empty(t, next)
}
