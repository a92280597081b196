package api

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/dev/servers"
	"seckill/app/e2e/harness"
	"seckill/app/sale"
)

func TestMetricsCountOutcomesUnderBoundedLabels(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1)
	order := s.AwaitStatus(s.Buy("ann", id), sale.Unpaid)
	s.TryBuy("ann", id).Order(200)
	s.TryBuy("bob", id).Conflict(sale.CodeSoldOut)
	s.OrderAction(order, "cancel").OK()
	s.Get("/stranger").NotFound()
	s.Get("/v1/sales/stranger").NotFound()
	s.Get("/v1/sales/stranger/orders/more").NotFound()
	s.Send("STRANGER", "/v1/sales", nil, nil).Refused(405, sale.CodeMethodNotAllowed)
	s.Send("STRANGER", "/v1/sales/1/2", nil, nil).NotFound()
	assert.Equal(t, 401, sendRaw(s, "STRANGER /v1/admin/sales HTTP/1.1\r\nHost: x\r\n\r\n"))

	for _, series := range []string{
		`seckill_attempts_total{outcome="accepted"}`, `seckill_attempts_total{outcome="repeated"}`,
		`seckill_attempts_total{outcome="sold_out"}`, `seckill_orders_recorded_total`,
		`seckill_order_events_total{type="order.cancelled"}`,
		`seckill_http_request_seconds_count{method="POST",route="/v1/sales/:id/orders",status="202"}`,
	} {
		assert.Equal(t, 1, s.API.Metric(t, series), series)
	}
	assert.NotRegexp(t, `(?i)stranger|sale_1|"ord_`, s.API.Metrics(t))
	s.Get("/metrics").NotFound()
}

func TestWorkerServesOnlyItsOpsAddress(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Config.AdminKey, s.Config.JWTSecret = "", ""
	worker := s.Start(app.RoleWorker)
	for _, path := range []string{"/healthz", "/readyz", "/metrics", "/debug/pprof/heap"} {
		require.NoError(t, servers.ProbeHTTP(worker.OpsURL+path)(t.Context()))
	}
	require.Error(t, servers.ProbeHTTP(worker.URL+"/healthz")(t.Context()))
}

func TestSlowAndIdleConnectionsCannotKeepShoppersOut(t *testing.T) {
	const room = 50
	s := harness.OpenShop(t, func(c *app.Config) { c.MaxConnections = room })
	id := s.NewSale(10)
	openings := []string{
		"", "POST /v1/sal", "POST /v1/sales/sale_1/orders HTTP/1.1\r\nHost: x\r\nContent-Length: 999\r\n\r\n{",
	}
	var idlers []net.Conn
	for round := range 10 {
		for i := range room {
			conn, err := net.Dial("tcp", strings.TrimPrefix(s.API.URL, "http://"))
			require.NoError(t, err)
			defer conn.Close()
			_, _ = io.WriteString(conn, openings[i%len(openings)])
			idlers = append(idlers, conn)
		}
		status := sendRaw(s,
			fmt.Sprintf("POST /v1/sales/%s/orders HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\n\r\n", id,
				s.Token(fmt.Sprint(round))))
		assert.Equal(t, 202, status)
	}
	for _, conn := range idlers[:len(idlers)-room] {
		require.NoError(t, conn.SetReadDeadline(time.Now().Add(time.Second)))
		_, err := conn.Read(make([]byte, 1))
		require.Error(t, err)
		require.NotErrorIs(t, err, os.ErrDeadlineExceeded, "the service should have closed it")
	}
}

func TestStoppingLetsARequestInFlightFinish(t *testing.T) {
	s, proxies := openProxiedShop(t)
	id := s.NewSale(1)
	release := make(chan struct{})
	proxies.Redis.Apply(&harness.Rule{On: s.ScriptHash("admit.lua"), HoldReply: release})
	responded := make(chan harness.Response)
	go func() { responded <- s.TryBuy("ann", id) }()
	proxies.Redis.AwaitMatch(t)

	go s.API.Stop()
	harness.Eventually(t, "it takes no new connections", func() bool {
		return servers.ProbeHTTP(s.API.URL+"/healthz")(t.Context()) != nil
	})
	close(release)
	(<-responded).Order(http.StatusAccepted)
	assert.Equal(t, 1, s.QueueDepth("seckill.create"))
}

func TestServiceStartsWithoutTheBroker(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	proxies := s.UseProxies()
	proxies.RabbitMQ.TakeDown()
	s.Config.SweepDelay = harness.Never
	s.Start(app.RoleAll)
	id := s.NewSale(1000, fields{"payment_window_seconds": 1})
	first := s.Buy("ann", id)

	// Only a timeout message, published and consumed after the broker's return, can expire it.
	proxies.RabbitMQ.Restore()
	harness.Eventually(t, "the first order has expired", func() bool {
		s.Buy(time.Now().String(), id)
		return s.ReadOrder(first).Status == sale.Expired
	})
}
