package api

import (
	"fmt"
	"net/http"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func TestLostCreateMessageIsReplayedFromTheGate(t *testing.T) {
	s, _ := openProxiedShop(t)
	id := s.NewSale(1)
	order := s.Buy("ann", id)
	purgeQueue(s, "seckill.create")
	worker := s.Start(app.RoleWorker)
	s.AwaitStatus(order, sale.Unpaid)
	harness.Eventually(t, "the replay is counted", func() bool { return worker.BackstopCount(t, "replay") == 1 })
}

func TestSweeperExpiresAnOrderWhoseTimeoutMessageIsLost(t *testing.T) {
	s, _ := openProxiedShop(t)
	id := s.NewSale(1, fields{"payment_window_seconds": 3})
	order := s.Buy("ann", id)
	purgeQueue(s, "seckill.delay.3s")
	purgeQueue(s, "seckill.timeout") // in case the message is already due
	worker := s.Start(app.RoleWorker)
	s.AwaitStatus(order, sale.Expired)
	s.AwaitUnits(id, units{Available: 1})
	harness.Eventually(t, "the sweep is counted", func() bool { return worker.BackstopCount(t, "sweep") == 1 })
}

func TestSellingGoesOnWithoutTheBrokerAndReturnsToIt(t *testing.T) {
	s, proxies := openProxiedShop(t)
	id := s.NewSale(1000)
	proxies.RabbitMQ.TakeDown()
	assert.Equal(t, sale.Unpaid, s.Buy("ann", id).Status, "the order was recorded before its response")
	assert.Equal(t, 1, s.API.BackstopCount(t, "direct_record"))
	s.Get("/readyz").OK()

	proxies.RabbitMQ.Restore()
	harness.Eventually(t, "an order goes through the broker", func() bool {
		order := s.Buy("bob", id)
		s.OrderAction(order, "cancel").OK()
		return order.Status == sale.Queued
	})
}

func TestSellingGoesOnWithoutMySQLAndConsumersWait(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	proxies := s.UseProxies()
	s.Start(app.RoleAll)
	id := s.NewSale(2)
	proxies.MySQL.TakeDown()

	order := s.Buy("ann", id)
	assert.Equal(t, sale.Queued, s.ReadOrder(order).Status)
	s.ReportPayment("succeeded", order, "pay-1").Unavailable()
	s.Get("/readyz").OK()
	harness.Eventually(t, "the recorder has the message", func() bool { return s.QueueDepth("seckill.create") == 0 })

	proxies.Redis.TakeDown()
	s.Get("/readyz").Unavailable()
	s.Get("/healthz").OK()
	proxies.MySQL.Restore()
	harness.Eventually(t, "the order is recorded", func() bool { return s.Count("SELECT COUNT(*) FROM orders") == 1 })
	s.ReportPayment("succeeded", order, "pay-1").OK()
	proxies.Redis.Restore()
	s.AwaitUnits(id, units{Available: 1, Paid: 1})
	assert.Zero(t, s.QueueDepth("seckill.parked"))
}

func TestPurchaseGets503UntilASecondStoreHasTheOrder(t *testing.T) {
	s, proxies := openProxiedShop(t)
	id := s.NewSale(1)
	proxies.RabbitMQ.TakeDown()
	proxies.MySQL.TakeDown()
	s.TryBuy("ann", id).Unavailable()
	s.TryBuy("ann", id).Unavailable()

	proxies.MySQL.Restore()
	assert.Equal(t, sale.Unpaid, s.TryBuy("ann", id).Order(200).Status)
	s.AwaitUnits(id, units{Unpaid: 1})
}

func TestLostScriptReplyGivesOneOrder(t *testing.T) {
	s, proxies := openProxiedShop(t)
	id := s.NewSale(2)
	proxies.Redis.Apply(&harness.Rule{On: s.ScriptHash("admit.lua"), Times: 1, DropReply: true})
	s.TryBuy("ann", id).Unavailable()
	s.TryBuy("ann", id).Order(200)
	assert.Equal(t, 1, s.QueueDepth("seckill.create"), "the repeat was confirmed before its response")
	s.AwaitUnits(id, units{Available: 1, Queued: 1})
}

func TestLostCommitReplyChangesNothingTwice(t *testing.T) {
	s, proxies := openProxiedShop(t)
	id := s.NewSale(2)
	order := s.Buy("ann", id)
	s.MarkPaid(order, "pay-1").OK()
	proxies.MySQL.Apply(&harness.Rule{On: harness.MySQLStatement("COMMIT"), Times: 1, DropReply: true})
	proxies.MySQL.CloseConnections() // so that connections are opened meanwhile
	s.Refund(order, true).Unavailable()
	require.Equal(t, sale.Refunded, s.ReadOrder(order).Status, "the reply that was lost is the commit's")
	assert.EqualValues(t, 3, s.Refund(order, true).Order(200).Version)

	s.Start(app.RoleWorker)
	s.AwaitUnits(id, units{Available: 2})
}

func TestFailedRestockIsRetried(t *testing.T) {
	s, proxies := openProxiedShop(t)
	id := s.NewSale(1)
	worker := s.Start(app.RoleWorker)
	order := s.AwaitStatus(s.Buy("ann", id), sale.Unpaid)
	proxies.Redis.Apply(&harness.Rule{On: s.ScriptHash("recover_stock.lua"), Refuse: true})
	s.OrderAction(order, "cancel").OK()

	s.BuyWhenOpen("bob", id)
	harness.Eventually(t, "the restock is counted", func() bool { return worker.BackstopCount(t, "restock") == 1 })
	assert.Zero(t, worker.Metric(t, "seckill_gate_rebuilds_total"))
}

func TestRepeatedPurchaseNeverGetsAClosedOrder(t *testing.T) {
	s, proxies := openProxiedShop(t)
	id := s.NewSale(1)
	first := s.Buy("ann", id)
	// Neither the recording of the order nor its cancellation reaches the gate.
	proxies.Redis.Apply(&harness.Rule{On: "hdel", Refuse: true})
	s.PostWebhook(harness.PaymentReport("succeeded", first.ID, "wrong", 1, "CNY")).OK()
	proxies.Redis.Apply(&harness.Rule{On: s.ScriptHash("recover_stock.lua"), Refuse: true})
	s.OrderAction(first, "cancel").OK()
	proxies.Redis.Restore()
	require.True(t, s.Redis.HExists(t.Context(), s.GateKey(id, "queued"), first.ID+":1").Val())

	assert.Equal(t, sale.Cancelled, s.ReadOrder(first).Status)
	assert.NotEqual(t, first.ID, s.Buy("ann", id).ID)
	s.Start(app.RoleWorker)
	s.AwaitUnits(id, units{Unpaid: 1})
}

func TestPaymentBeforeItsOrderIsAppliedOnRecording(t *testing.T) {
	s, proxies := openProxiedShop(t)
	id := s.NewSale(1)
	order := s.Buy("ann", id)
	proxies.Redis.TakeDown() // so the webhook cannot find the order and record it
	s.ReportPayment("succeeded", order, "pay-1").OK()
	s.ReportPayment("succeeded", order, "pay-2").OK()
	require.Len(t, listPayments(s, "status=unmatched").Data, 2)
	proxies.Redis.Restore()

	s.Start(app.RoleWorker)
	payments := harness.PaymentStatuses(s.AwaitStatus(order, sale.Paid))
	assert.Equal(t, []sale.PaymentStatus{"applied", "refund_due"}, payments)
	s.AwaitUnits(id, units{Paid: 1})
}

func TestWorkerAppliesAChangeThatMissedTheGate(t *testing.T) {
	s, proxies := openProxiedShop(t)
	id := s.NewSale(0)
	proxies.Redis.Apply(&harness.Rule{On: s.ScriptHash("set_terms.lua"), Refuse: true})
	s.SetStock(id, 1).Unavailable()
	s.TryBuy("ann", id).Conflict(sale.CodeSoldOut)

	worker := s.Start(app.RoleWorker)
	s.BuyWhenOpen("ann", id)
	assert.Positive(t, worker.BackstopCount(t, "terms"))
}

func TestStockCutThatNeverReachedMySQLIsUndone(t *testing.T) {
	s, proxies := openProxiedShop(t)
	id := s.NewSale(5)
	proxies.MySQL.Apply(&harness.Rule{On: harness.MySQLStatement("BEGIN"), Refuse: true})
	s.SetStock(id, 0).Unavailable()
	s.TryBuy("ann", id).Conflict(sale.CodeSoldOut)
	proxies.MySQL.Restore()

	s.Start(app.RoleWorker)
	s.BuyWhenOpen("ann", id)
	s.AwaitUnits(id, units{Available: 4, Unpaid: 1})
}

func TestRacingPaymentCancelAndExpiryHaveOneOutcome(t *testing.T) {
	s := harness.OpenShop(t, func(c *app.Config) { c.SweepDelay = 0 })
	id := s.NewSale(30)
	orders := make([]openapi.Order, 30)
	for i := range orders {
		orders[i] = s.Buy(string(rune('A'+i)), id)
	}
	s.AwaitUnits(id, units{Unpaid: 30})
	s.Exec("UPDATE orders SET expires_at = UTC_TIMESTAMP(3)")
	timeoutMessage := amqp.Publishing{Body: []byte(`{"version": 1, "deadline": "2020-01-01T00:00:00Z"}`)}
	harness.Concurrently(2*len(orders), func(i int) harness.Response {
		if i == len(orders)/2 {
			s.Publish("seckill.timeout", timeoutMessage)
		}
		if i%2 == 0 {
			return s.OrderAction(orders[i/2], "cancel")
		}
		return s.ReportPayment("succeeded", orders[i/2], "pay-"+orders[i/2].ID)
	})

	var paid int64
	for _, order := range orders {
		order := s.ReadOrder(order)
		want := sale.PaymentRefundDue
		if order.Status == sale.Paid {
			paid++
			want = sale.PaymentApplied
		}
		assert.Equal(t, []sale.PaymentStatus{want}, harness.PaymentStatuses(order), order.Status)
		assert.Contains(t, []string{
			"[order.paid]", "[order.cancelled payment.refund_due]", "[order.expired payment.pending order.paid]",
		}, fmt.Sprint(historyTypes(s, order)[1:]))
	}
	s.AwaitUnits(id, units{Available: 30 - paid, Paid: paid})
}

func TestALockedSaleHoldsUpNoOther(t *testing.T) {
	s, _ := openProxiedShop(t)
	free, locked := s.NewSale(1), s.NewSale(1)
	stuck, order := s.Buy("ann", locked), s.Buy("ann", free)
	tx, err := s.DB.Begin()
	require.NoError(t, err)
	_, err = tx.Exec("SELECT id FROM sales WHERE id = 2 FOR UPDATE")
	require.NoError(t, err)
	s.Start(app.RoleWorker)
	s.AwaitStatus(order, sale.Unpaid)
	assert.Equal(t, sale.Paid, s.MarkPaid(order, "pay-1").Order(http.StatusOK).Status)
	require.NoError(t, tx.Rollback())
	s.AwaitStatus(stuck, sale.Unpaid)
}
