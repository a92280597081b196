package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"seckill/app"
	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/platform/clock"
	"seckill/app/platform/database"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

func TestExpiryYieldsToWhatHappensAfterItsReading(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		happen func(*shop, openapi.Order)
		status sale.Status
		events int
		units  units
	}{
		"a payment":      {func(s *shop, o openapi.Order) { s.markPaid(o, "pay-1").ok() }, sale.Paid, 2, units{available: 1, paid: 1}},
		"a cancellation": {func(s *shop, o openapi.Order) { s.act(o, "cancel").ok() }, sale.Cancelled, 2, units{available: 2}},
		// By SQL, since a real one would have to land in the instant before the deadline.
		"a checkout": {
			func(s *shop, o openapi.Order) { s.exec("UPDATE orders SET grace_seconds = 7200 WHERE id = ?", o.ID) },
			sale.Unpaid, 1, units{available: 1, unpaid: 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			s.start(app.RoleAPI)
			id := s.newSale(2)
			overtaken, other := s.buy("ann", id), s.buy("bob", id)
			s.admin(http.MethodPost, "/sales/"+id+"/repair", nil).ok() // which records them
			s.exec("UPDATE orders SET expires_at = expires_at - INTERVAL 1 HOUR")

			wire, release := newProxy(t, stack.MySQLAddr), make(chan struct{})
			wire.apply(&rule{on: statement("BEGIN"), times: 1, hold: release})
			db, err := database.Open(strings.Replace(s.tenant.MySQLDSN, wire.server, wire.addr, 1), 4)
			require.NoError(t, err)
			defer db.Close()
			l := ledger.New(db, clock.System, random.Secure)
			var expiring errgroup.Group
			expiring.Go(func() error {
				_, err := l.ExpireOrders(t.Context(), 1, []sale.OrderID{sale.OrderID(overtaken.ID), sale.OrderID(other.ID)}, ledger.Wait)
				return err
			})
			wire.awaitStrike(t) // so the orders have been read
			c.happen(s, overtaken)
			close(release)
			require.NoError(t, expiring.Wait())

			assert.Equal(t, c.status, s.read(overtaken).Status)
			assert.Equal(t, sale.Expired, s.read(other).Status)
			assert.Equal(t, c.events, s.count("SELECT COUNT(*) FROM order_events"))
			s.start(app.RoleWorker)
			s.settles(id, c.units)
		})
	}
}

func TestBatchExpiresWholeWhenOnlySomeOrdersHavePayments(t *testing.T) {
	s := openShop(t)
	id := s.newSale(2)
	underpaid, other := s.buy("ann", id), s.buy("bob", id)
	s.webhook(reportBody("succeeded", underpaid.ID, "too-little", 1, "CNY")).ok()
	s.settles(id, units{unpaid: 2})
	s.exec("UPDATE orders SET expires_at = expires_at - INTERVAL 1 HOUR")

	s.settles(id, units{available: 2})
	for order, payments := range map[string]int{underpaid.ID: 1, other.ID: 0} {
		assert.Equal(t, payments, s.count("SELECT JSON_LENGTH(CONVERT(payments USING utf8mb4)) FROM order_events WHERE type = 'order.expired' AND order_id = ?", order))
	}
}
