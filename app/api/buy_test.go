package api_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/valyala/fasthttp"

	"seckill/app"
	"seckill/app/auth"
	"seckill/app/dev/testenv"
)

const (
	adminKey  = "an admin key for these tests"
	jwtSecret = "a secret for the shoppers' tokens in these tests"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// A client reuses its request and its response, so that it adds no allocations to a benchmark.
type client struct {
	t        testing.TB
	host     *fasthttp.HostClient
	request  fasthttp.Request
	response fasthttp.Response
}

// startAPI runs a process that has the API and no worker loops.
func startAPI(t testing.TB, flags ...string) *client {
	addr := freeAddress(t)
	var config app.Config
	_, err := kong.Must(&config).Parse(append(flags,
		"--role=api", "--listen="+addr, "--ops-listen=127.0.0.1:0", "--admin-key="+adminKey, "--jwt-secret="+jwtSecret,
		"--redis-url="+testenv.RedisURL(t), "--amqp-url="+testenv.AMQPURL(t), "--mysql-dsn="+testenv.MySQLDSN(t),
	))
	require.NoError(t, err)

	ctx, stop := context.WithCancel(context.Background())
	ready, ended := make(chan struct{}), make(chan error, 1)
	go func() { ended <- app.Run(ctx, config, slog.New(slog.DiscardHandler), func() { close(ready) }) }()
	select {
	case <-ready:
	case err := <-ended:
		require.FailNow(t, "the process did not start", err)
	}
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-ended)
	})
	return &client{t: t, host: &fasthttp.HostClient{Addr: addr}}
}

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func (c *client) post(path, authorization, body string) (status int) {
	c.request.Header.SetMethod(http.MethodPost)
	c.request.SetRequestURI(path)
	c.request.SetHost(c.host.Addr)
	c.request.Header.Set("Authorization", authorization)
	c.request.SetBodyString(body)
	if err := c.host.Do(&c.request, &c.response); err != nil {
		c.t.Fatal(err)
	}
	return c.response.StatusCode()
}

// openSale returns the path for purchases in a new sale.
func (c *client) openSale(stock int) string {
	now := time.Now()
	body := fmt.Sprintf(
		`{"title":"Boots","currency":"CNY","starts_at":%q,"ends_at":%q,"items":[{"sku":"42","price":100,"stock":%d}]}`,
		now.Add(-time.Minute).Format(time.RFC3339), now.Add(time.Hour).Format(time.RFC3339), stock)
	status := c.post("/v1/admin/sales", "Bearer "+adminKey, body)
	require.Equal(c.t, http.StatusCreated, status, "%s", c.response.Body())

	var created struct {
		ID string `json:"id"`
	}
	require.NoError(c.t, json.Unmarshal(c.response.Body(), &created))
	return "/v1/sales/" + created.ID + "/orders"
}

func bearer(shopperID string) string {
	return "Bearer " + auth.ShopperSigner(jwtSecret).Token(shopperID, time.Now().Add(time.Hour))
}

func TestAPurchaseIsAuthenticatedThenRateLimitedThenDecoded(t *testing.T) {
	c := startAPI(t, "--rate-shopper=0.001") // Each shopper has one token.
	orders, badSale := c.openSale(1), "/v1/sales/nonsense/orders"
	for _, step := range []struct {
		name, path, authorization, body string
		status                          int
		code                            string
	}{
		{"no token comes before a bad id", badSale, "", "{", http.StatusUnauthorized, "unauthorized"},
		{"a bad id comes before a bad body", badSale, bearer("ann"), "{", http.StatusNotFound, "not_found"},
		{"the rate comes before a bad id", badSale, bearer("ann"), "{", http.StatusTooManyRequests, "rate_limited"},
		{"a bad body", orders, bearer("bob"), "{", http.StatusBadRequest, "invalid_request"},
		{"an empty body buys one unit", orders, bearer("cai"), "", http.StatusAccepted, ""},
		{"no unit is left", orders, bearer("dee"), "", http.StatusConflict, "sold_out"},
	} {
		assert.Equal(t, step.status, c.post(step.path, step.authorization, step.body), step.name)
		var problem struct {
			Code string `json:"code"`
		}
		require.NoError(t, json.Unmarshal(c.response.Body(), &problem))
		assert.Equal(t, step.code, problem.Code, step.name)
	}
}

// BenchmarkBuy counts the allocations of a whole API process for one request. Requests arrive one at a time, so
// each bears the whole cost of its batches.
func BenchmarkBuy(b *testing.B) {
	c := startAPI(b)
	buyAll := func(b *testing.B, path string, want int) {
		shoppers := make([]string, b.N)
		for i := range shoppers {
			shoppers[i] = bearer(path + strconv.Itoa(i))
		}
		b.ReportAllocs()
		b.ResetTimer()
		for _, shopper := range shoppers {
			if status := c.post(path, shopper, "{}"); status != want {
				b.Fatalf("got %d: %s", status, c.response.Body())
			}
		}
	}
	b.Run("accepted", func(b *testing.B) {
		c.t = b
		buyAll(b, c.openSale(b.N), http.StatusAccepted)
	})
	b.Run("sold out", func(b *testing.B) {
		c.t = b
		path := c.openSale(1)
		require.Equal(b, http.StatusAccepted, c.post(path, bearer("winner"), "{}"))
		buyAll(b, path, http.StatusConflict)
	})
}
