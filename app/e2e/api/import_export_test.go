package api

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

var sampleSales = harness.RepoPath("docs/sales.csv")

func writeCSV(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sales.csv")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestImportIsAllOrNothingAndRepeatable(t *testing.T) {
	s := harness.OpenShop(t)
	output := s.RunCommand("sale", "import", sampleSales, "--timezone", "Asia/Shanghai", "--dry-run")
	assert.Contains(t, output, "2 would be created")
	assert.Zero(t, s.Count("SELECT COUNT(*) FROM sales"))
	assert.Contains(t, s.RunCommand("sale", "import", sampleSales, "--timezone", "Asia/Shanghai"), "2 created")
	assert.Contains(t, s.RunCommand("sale", "import", sampleSales, "--timezone", "+08:00", "--json"), `"unchanged": 2`)
	retyped := writeCSV(t, strings.Replace(readFile(t, sampleSales), "Café mugs", "CAFE\u0301 MUGS", 1))
	assert.Contains(t, s.RunCommand("sale", "import", retyped, "--timezone", "+08:00"), "0 created, 2 unchanged")
	assert.Equal(t, 1, s.Count(`SELECT COUNT(*) FROM sales JOIN items ON sale_id = id
		WHERE title = '春季 sneakers' AND starts_at = '2027-03-01 02:00'
		AND sku = '043' AND price = 129950 AND stock = 1200`))

	added := "Open now,1,,5,CNY,1,2020-01-01 00:00,2099-01-01 00:00,1\n"
	_, stderr, code := harness.RunSeckill(t, s.OperatorEnv(), "sale", "import", "--timezone", "+08:00",
		writeCSV(t, strings.Replace(readFile(t, sampleSales), "19.90", "18.90", 1)+added))
	assert.Contains(t, stderr, "row 4, column title (A4): names sale_2")
	assert.Equal(t, 1, code)
	assert.Equal(t, 2, s.Count("SELECT COUNT(*) FROM sales"))

	output = s.RunCommand("sale", "import", "--timezone", "+08:00", writeCSV(t, readFile(t, sampleSales)+added))
	assert.Contains(t, output, "1 created, 2 unchanged")
	assert.EqualValues(t, 500, s.BuyWhenOpen("ann", "sale_3").Amount)
}

func TestImportsAtOnceCreateEachSaleOnce(t *testing.T) {
	s := harness.OpenShop(t)
	body := fields{"sales": []fields{harness.SaleBody(1), harness.SaleBody(1, fields{"title": "Another"})}}
	statuses := harness.Concurrently(4, func(int) harness.Response {
		return s.AsAdmin(http.MethodPost, "/imports", body)
	})
	assert.Equal(t, map[int]int{200: 4}, statuses)
	assert.Equal(t, 2, s.Count("SELECT COUNT(*) FROM sales"))
}

func TestImportTakesMoreThanAnOrdinaryBody(t *testing.T) {
	s := harness.OpenShop(t)
	var content strings.Builder
	content.WriteString("title,sku,price,currency,stock,starts_at,ends_at\n")
	for i := range 2000 {
		fmt.Fprintf(&content, "Drop %d,sku-%d,1,CNY,1,2099-01-01T00:00Z,2099-01-02T00:00Z\n", i/100, i)
	}
	path := writeCSV(t, content.String())
	_, stderr, _ := harness.RunSeckill(t, s.OperatorEnv(), "sale", "import", path, "--admin-key", "wrong")
	assert.Contains(t, stderr, "not the admin key")
	s.RunCommand("sale", "import", path)
	assert.Equal(t, 2000, s.Count("SELECT COUNT(*) FROM items"))
}

func parseExport(t *testing.T, exported string) (records []map[string]string) {
	t.Helper()
	text, marked := strings.CutPrefix(exported, "\uFEFF")
	require.True(t, marked && strings.HasSuffix(text, "\r\n"))
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	for _, row := range rows[1:] {
		record := map[string]string{}
		for i, name := range rows[0] {
			record[name] = row[i]
		}
		records = append(records, record)
	}
	return records
}

func TestExportedOrdersSuitExcelAndPrograms(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(2, fields{"items": []fields{harness.Item("红色", 2)}})
	paid := s.AwaitStatus(s.Buy("=1+1", id), sale.Unpaid)
	s.AwaitStatus(s.Buy("ann", id), sale.Unpaid)
	s.MarkPaid(paid, "4200001234567890123").OK()

	records := parseExport(t, s.RunCommand("orders", "export", id, "--status", "paid"))
	require.Len(t, records, 1)
	assert.Subset(t, records[0], map[string]string{
		"id": paid.ID, "shopper_id": "'=1+1", "sku": "红色", "amount": "799.00", "payment_ids": "4200001234567890123\t",
	})

	path := filepath.Join(t.TempDir(), "orders.jsonl")
	assert.Contains(t, s.RunCommand("orders", "export", id, "--output", path, "--json"), `"rows": 2`)
	var shoppers []string
	for line := range strings.Lines(readFile(t, path)) {
		var order openapi.Order
		require.NoError(t, json.Unmarshal([]byte(line), &order))
		shoppers = append(shoppers, order.ShopperID)
	}
	assert.ElementsMatch(t, []string{"=1+1", "ann"}, shoppers)
}

func TestExportCrossesPagesOrShowsThatItFailed(t *testing.T) {
	s := harness.OpenShop(t)
	// All payments have the same time, and a page ends between two providers' payments that have the same id.
	const payments = 1201
	rows := make([]string, payments)
	for i := range rows {
		rows[i] = fmt.Sprintf("('%s', 'pay-%d', 'none', '2027-01-01', FALSE, 1, 'CNY', 0, 'unmatched', '', FALSE, '')",
			[]string{"shop", "stripe"}[i%2], i/2)
	}
	s.Exec("INSERT INTO payments (provider, id, order_id, received_at, test, amount, currency, refunded, status, " +
		"shipping, provisional, failed_refund) VALUES " +
		strings.Join(rows, ","))
	records := parseExport(t, s.RunCommand("payments", "export"))
	distinct := map[string]bool{}
	for _, record := range records {
		distinct[record["provider"]+record["id"]] = true
	}
	assert.Equal(t, []int{payments, payments}, []int{len(records), len(distinct)})

	service, err := url.Parse(s.API.URL)
	require.NoError(t, err)
	losesTheKey := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		if r.SetURL(service); r.In.URL.Query().Has("starting_after") {
			r.Out.Header.Del("Authorization")
		}
	}})
	defer losesTheKey.Close()
	stdout, _, code := harness.RunSeckill(t, s.OperatorEnv(), "payments", "export", "--url", losesTheKey.URL)
	assert.Contains(t, stdout, "INCOMPLETE")
	assert.Equal(t, 1, code)

	earlier := writeCSV(t, "earlier")
	_, stderr, _ := harness.RunSeckill(t, s.OperatorEnv(), "payments", "export", "--url", losesTheKey.URL,
		"--output", earlier)
	assert.Contains(t, stderr, "stopped after 1000 rows")
	assert.Equal(t, "earlier", readFile(t, earlier))
	files, err := os.ReadDir(filepath.Dir(earlier))
	require.NoError(t, err)
	assert.Len(t, files, 1)
}

func TestExitCodesTellFailuresApart(t *testing.T) {
	s := harness.OpenShop(t)
	exits := func(want int, code sale.Code, args ...string) {
		t.Helper()
		stdout, stderr, got := harness.RunSeckill(t, s.OperatorEnv(), append(args, "--json")...)
		var message struct{ Error struct{ Code sale.Code } }
		require.NoError(t, json.Unmarshal([]byte(stderr), &message), stderr)
		assert.Equal(t, []any{want, code, ""}, []any{got, message.Error.Code, stdout}, args)
	}
	exits(1, sale.CodeNotFound, "orders", "export", "sale_9")
	exits(2, "usage", "orders", "export")
	exits(2, "usage", "draw", "verify", "sale_1", "--url", "shop.example")
	exits(2, "usage", "sale", "import", sampleSales, "--timezone", "Mars")
	s.API.Stop()
	exits(3, sale.CodeUnavailable, "sale", "list")
}
