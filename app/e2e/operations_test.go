package e2e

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
	"seckill/app/sale"
)

func TestMetricsCountOutcomesUnderBoundedLabels(t *testing.T) {
	s := openShop(t)
	id := s.newSale(1)
	order := s.await(s.buy("ann", id), sale.Unpaid)
	s.try("ann", id).order(200)
	s.try("bob", id).conflict(sale.CodeSoldOut)
	s.act(order, "cancel").ok()
	s.public("/stranger").notFound()
	s.public("/v1/sales/stranger").notFound()
	s.public("/v1/sales/stranger/orders/more").notFound()
	send(t, "STRANGER", s.api.url+"/v1/sales", nil, nil).refused(405, sale.CodeMethodNotAllowed)
	send(t, "STRANGER", s.api.url+"/v1/sales/1/2", nil, nil).notFound()
	assert.Equal(t, 401, s.raw("STRANGER /v1/admin/sales HTTP/1.1\r\nHost: x\r\n\r\n"))

	for _, series := range []string{
		`seckill_attempts_total{outcome="accepted"}`, `seckill_attempts_total{outcome="repeated"}`, `seckill_attempts_total{outcome="sold_out"}`,
		`seckill_orders_recorded_total`, `seckill_order_events_total{type="order.cancelled"}`,
		`seckill_http_request_seconds_count{method="POST",route="/v1/sales/:id/orders",status="202"}`,
	} {
		assert.Equal(t, 1, s.api.metric(t, series), series)
	}
	assert.NotRegexp(t, `(?i)stranger|sale_1|"ord_`, s.api.metrics(t))
	s.public("/metrics").notFound()
}

func TestWorkerServesOnlyItsOpsAddress(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.config.AdminKey, s.config.JWTSecret = "", ""
	worker := s.start(app.RoleWorker)
	for _, path := range []string{"/healthz", "/readyz", "/metrics", "/debug/pprof/heap"} {
		require.NoError(t, servers.ProbeHTTP(worker.opsURL+path)(t.Context()))
	}
	require.Error(t, servers.ProbeHTTP(worker.url+"/healthz")(t.Context()))
}

func TestSlowAndIdleConnectionsCannotKeepShoppersOut(t *testing.T) {
	const room = 50
	s := openShop(t, func(c *app.Config) { c.MaxConnections = room })
	id := s.newSale(10)
	openings := []string{"", "POST /v1/sal", "POST /v1/sales/sale_1/orders HTTP/1.1\r\nHost: x\r\nContent-Length: 999\r\n\r\n{"}
	var idlers []net.Conn
	for round := range 10 {
		for i := range room {
			conn, err := net.Dial("tcp", strings.TrimPrefix(s.api.url, "http://"))
			require.NoError(t, err)
			defer conn.Close()
			_, _ = io.WriteString(conn, openings[i%len(openings)])
			idlers = append(idlers, conn)
		}
		assert.Equal(t, 202, s.raw(fmt.Sprintf("POST /v1/sales/%s/orders HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\n\r\n", id, s.token(fmt.Sprint(round)))))
	}
	for _, conn := range idlers[:len(idlers)-room] {
		require.NoError(t, conn.SetReadDeadline(time.Now().Add(time.Second)))
		_, err := conn.Read(make([]byte, 1))
		require.Error(t, err)
		require.NotErrorIs(t, err, os.ErrDeadlineExceeded, "the service should have closed it")
	}
}

func TestStoppingLetsARequestInFlightFinish(t *testing.T) {
	s, w := wiredShop(t)
	id := s.newSale(1)
	release := make(chan struct{})
	w.redisWire.apply(&rule{on: s.script("admit.lua"), holdReply: release})
	answered := make(chan reply)
	go func() { answered <- s.try("ann", id) }()
	w.redisWire.awaitStrike(t)

	go s.api.stop()
	eventually(t, "it takes no new connections", func() bool { return servers.ProbeHTTP(s.api.url+"/healthz")(t.Context()) != nil })
	close(release)
	(<-answered).order(http.StatusAccepted)
	assert.Equal(t, 1, s.depth("seckill.create"))
}

func TestServiceStartsWithoutTheBroker(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	w := s.wire()
	w.rabbitmq.takeAway()
	s.config.SweepDelay = never
	s.start(app.RoleAll)
	id := s.newSale(1000, fields{"payment_window_seconds": 1})
	first := s.buy("ann", id)

	// Only an alarm, published and consumed after the broker's return, can expire it.
	w.rabbitmq.heal()
	eventually(t, "the first order has expired", func() bool {
		s.buy(time.Now().String(), id)
		return s.read(first).Status == sale.Expired
	})
}
