package api

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/platform/clock"
	"seckill/app/platform/database"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

func TestExpirySkipsAnOrderThatChangedAfterItWasRead(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		happen func(*harness.Shop, openapi.Order)
		status sale.Status
		events int
		units  units
	}{
		"a payment": {func(s *harness.Shop, o openapi.Order) {
			s.MarkPaid(o, "pay-1").OK()
		}, sale.Paid, 2, units{Available: 1, Paid: 1}},
		"a cancellation": {func(s *harness.Shop, o openapi.Order) {
			s.OrderAction(o, "cancel").OK()
		}, sale.Cancelled, 2, units{Available: 2}},
		// This uses SQL, because a real checkout would have to start in the instant before the deadline.
		"a checkout": {
			func(s *harness.Shop, o openapi.Order) {
				s.Exec("UPDATE orders SET grace_seconds = 7200 WHERE id = ?", o.ID)
			},
			sale.Unpaid, 1, units{Available: 1, Unpaid: 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := harness.NewShop(t)
			s.Start(app.RoleAPI)
			id := s.NewSale(2)
			changed, other := s.Buy("ann", id), s.Buy("bob", id)
			s.AsAdmin(http.MethodPost, "/sales/"+id+"/repair", nil).OK() // which records them
			s.Exec("UPDATE orders SET expires_at = expires_at - INTERVAL 1 HOUR")

			proxy := harness.NewProxy(t, harness.Stack.MySQLAddr)
			release := make(chan struct{})
			proxy.Apply(&harness.Rule{On: harness.MySQLStatement("BEGIN"), Times: 1, Hold: release})
			db, err := database.Open(strings.Replace(s.Tenant.MySQLDSN, proxy.Server, proxy.Addr, 1), 4)
			require.NoError(t, err)
			defer db.Close()
			l := ledger.New(db, clock.System, random.Secure)
			var expiring errgroup.Group
			expiring.Go(func() error {
				_, err := l.ExpireOrders(t.Context(), 1, []sale.OrderID{
					sale.OrderID(changed.ID), sale.OrderID(other.ID),
				}, ledger.Wait)
				return err
			})
			proxy.AwaitMatch(t) // so the orders have been read
			c.happen(s, changed)
			close(release)
			require.NoError(t, expiring.Wait())

			assert.Equal(t, c.status, s.ReadOrder(changed).Status)
			assert.Equal(t, sale.Expired, s.ReadOrder(other).Status)
			assert.Equal(t, c.events, s.Count("SELECT COUNT(*) FROM order_events"))
			s.Start(app.RoleWorker)
			s.AwaitUnits(id, c.units)
		})
	}
}

func TestBatchExpiresWholeWhenOnlySomeOrdersHavePayments(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(2)
	underpaid, other := s.Buy("ann", id), s.Buy("bob", id)
	s.PostWebhook(harness.PaymentReport("succeeded", underpaid.ID, "too-little", 1, "CNY")).OK()
	s.AwaitUnits(id, units{Unpaid: 2})
	s.Exec("UPDATE orders SET expires_at = expires_at - INTERVAL 1 HOUR")

	s.AwaitUnits(id, units{Available: 2})
	for order, payments := range map[string]int{underpaid.ID: 1, other.ID: 0} {
		count := s.Count("SELECT JSON_LENGTH(CONVERT(payments USING utf8mb4)) FROM order_events "+
			"WHERE type = 'order.expired' AND order_id = ?", order)
		assert.Equal(t, payments, count)
	}
}
