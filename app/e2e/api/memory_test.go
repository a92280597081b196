package api

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
)

// importLongSales makes sales that open tomorrow and have the longest description.
func importLongSales(s *harness.Shop, count int) {
	s.T.Helper()
	sales := make([]fields, count)
	for i := range sales {
		sales[i] = harness.SaleBody(5, fields{
			"title": fmt.Sprint("Drop ", i), "description": strings.Repeat("d", 8000),
			"starts_at": harness.InFuture(24 * time.Hour), "ends_at": harness.InFuture(25 * time.Hour),
		})
	}
	for some := range slices.Chunk(sales, 50) {
		report := harness.DecodeOK[openapi.ImportReport](s.AsAdmin(http.MethodPost, "/imports", fields{"sales": some}))
		require.True(s.T, report.OK)
	}
}

// getWithoutReading asks for a path on a new connection, and reads only the header.
// The connection lasts as long as the test.
func getWithoutReading(n *harness.Node, t *testing.T, path string) (status int) {
	socket, err := net.Dial("tcp", strings.TrimPrefix(n.URL, "http://"))
	if !assert.NoError(t, err) {
		return 0
	}
	t.Cleanup(func() { _ = socket.Close() })
	_ = socket.SetDeadline(time.Now().Add(harness.Timeout))
	_, _ = fmt.Fprintf(socket, "GET %s HTTP/1.1\r\nHost: shop\r\n\r\n", path)
	response, err := http.ReadResponse(bufio.NewReader(socket), nil) //nolint:bodyclose // that would read it
	if !assert.NoError(t, err) {
		return 0
	}
	return response.StatusCode
}

func TestACrowdOfReadersSharesOneCopyOfAPage(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	api := s.Spawn(harness.Program(t), app.RoleAPI)[0]
	// Quotes take two bytes in JSON. The page is then 4.8 MB, which is more than a socket's buffers take.
	s.Exec(`INSERT INTO shops (name, description, image_url)
		WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 300)
		SELECT n, REPEAT('"', 8000), '' FROM numbers`)

	const crowd = 100
	statuses := harness.Concurrently(crowd, func(int) harness.Response {
		return harness.Response{Status: getWithoutReading(api, t, "/v1/shops?limit=1000")}
	})
	assert.Equal(t, map[int]int{http.StatusOK: crowd}, statuses)
	assert.Less(t, api.Process.PeakMemory(), int64(250<<20))
}

func TestLongPagesAreCutShortAndLoseNoSale(t *testing.T) {
	s := harness.OpenShop(t)
	const count = 330
	importLongSales(s, count)

	type page struct {
		Data    []struct{ ID string }
		HasMore bool `json:"has_more"`
	}
	for name, read := range map[string]func(query string) harness.Response{
		"public": func(query string) harness.Response { return s.Get("/v1/sales" + query) },
		"admin":  func(query string) harness.Response { return s.AsAdmin(http.MethodGet, "/sales"+query, nil) },
	} {
		first := harness.DecodeOK[page](read("?limit=1000"))
		require.True(t, first.HasMore, name)
		rest := harness.DecodeOK[page](read("?limit=1000&starting_after=" + first.Data[len(first.Data)-1].ID))
		assert.False(t, rest.HasMore, name)
		seen := map[string]bool{}
		for _, listed := range append(first.Data, rest.Data...) {
			seen[listed.ID] = true
		}
		assert.Len(t, seen, count, name)
		assert.Equal(t, count, len(first.Data)+len(rest.Data), name)

		exact := harness.DecodeOK[page](read("?limit=150"))
		assert.Equal(t, page{first.Data[:150], true}, exact, name)
	}
}
