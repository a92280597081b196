package export_test

import (
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/files/export"
	"seckill/app/openapi"
	"seckill/app/sale"
)

const (
	firstPage = `{"has_more":true,"data":[
		{"id":"ord_c","status":"paid","amount":1990,"currency":"CNY","sku":"=1+1"},
		{"id":"ord_b","status":"expired"}]}`
	lastPage = `{"has_more":false,"data":[{"id":"ord_a","status":"paid","amount":500,"currency":"JPY"}]}`
)

// serveOrders serves two pages of orders. The numbered request fails with the status.
func serveOrders(t *testing.T, failingRequest int64, status int) *openapi.Client {
	var requests atomic.Int64
	pages := map[string]string{"": firstPage, "ord_b": lastPage}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == failingRequest {
			w.WriteHeader(status)
			_, _ = fmt.Fprintf(w, `{"code":"refused","status":%d}`, status)
			return
		}
		_, _ = io.WriteString(w, pages[r.URL.Query().Get("starting_after")])
	}))
	t.Cleanup(server.Close)
	client, err := openapi.NewClient(server.URL)
	require.NoError(t, err)
	return client
}

func exportOrders(t *testing.T, client *openapi.Client, format export.Format, only ...sale.Status) (string, error) {
	var out strings.Builder
	_, err := export.Write(&out, format, export.OrderColumns, export.Orders(t.Context(), client, "sale_1", only))
	return out.String(), err
}

func TestACSVExportHasTheChosenOrdersOfEveryPage(t *testing.T) {
	text, err := exportOrders(t, serveOrders(t, 0, 0), export.CSV, "paid")
	require.NoError(t, err)
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)

	const id, sku, amount = 0, 5, 7
	var cells [][]string
	for _, row := range rows {
		cells = append(cells, []string{row[id], row[sku], row[amount]})
	}
	assert.Equal(t, [][]string{{"\uFEFFid", "sku", "amount"}, {"ord_c", "'=1+1", "19.90"}, {"ord_a", "", "500"}}, cells)
}

func TestAnExportContinuesAfterAnOutage(t *testing.T) {
	text, err := exportOrders(t, serveOrders(t, 2, http.StatusServiceUnavailable), export.JSONLines)
	require.NoError(t, err)
	assert.Equal(t, 3, strings.Count(text, "\n"))
	assert.Contains(t, text, `"sku":"=1+1"`, "JSON Lines has the value unprotected")
}

func TestAFailedExportIsEmptyOrMarkedIncomplete(t *testing.T) {
	text, err := exportOrders(t, serveOrders(t, 1, http.StatusServiceUnavailable), export.CSV)
	require.Error(t, err)
	assert.Empty(t, text)

	text, err = exportOrders(t, serveOrders(t, 2, http.StatusUnauthorized), export.CSV)
	require.Error(t, err)
	assert.Regexp(t, `(?s)ord_c.*ord_b.*INCOMPLETE`, text)
	_, err = csv.NewReader(strings.NewReader(text)).ReadAll()
	assert.Error(t, err)
}
