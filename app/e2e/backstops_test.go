package e2e

import (
	"fmt"
	"net/http"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/openapi"
	"seckill/app/sale"
	"seckill/lua"
)

// wiredShop has one API process behind proxies. Workers that start later reach the servers directly.
func wiredShop(t *testing.T) (*shop, wires) {
	t.Helper()
	t.Parallel()
	s := newShop(t)
	direct := s.config
	w := s.wire()
	s.start(app.RoleAPI)
	s.config = direct
	return s, w
}

// script is what a request to run that script contains, once Redis knows it.
func (s *shop) script(name string) string {
	s.t.Helper()
	script := redis.NewScript(lua.Source(name))
	require.NoError(s.t, script.Load(s.t.Context(), s.redis).Err())
	return script.Hash()
}

func (s *shop) purge(queue string) {
	s.t.Helper()
	s.withChannel(func(channel *amqp.Channel) error {
		_, err := channel.QueuePurge(queue, false)
		return err
	})
}

func (r reply) unavailable() {
	r.t.Helper()
	r.refused(http.StatusServiceUnavailable, sale.CodeUnavailable)
	assert.Equal(r.t, "1", r.header.Get("Retry-After"))
}

func TestLostCreateMessageIsReplayedFromTheGate(t *testing.T) {
	s, _ := wiredShop(t)
	id := s.newSale(1)
	order := s.buy("ann", id)
	s.purge("seckill.create")
	worker := s.start(app.RoleWorker)
	s.await(order, sale.Unpaid)
	eventually(t, "the replay is counted", func() bool { return worker.backstop(t, "replay") == 1 })
}

func TestLostDelayMessageIsMadeUpByTheSweeper(t *testing.T) {
	s, _ := wiredShop(t)
	id := s.newSale(1, fields{"payment_window_seconds": 3})
	order := s.buy("ann", id)
	s.purge("seckill.delay.3s")
	s.purge("seckill.timeout") // in case it has rung already
	worker := s.start(app.RoleWorker)
	s.await(order, sale.Expired)
	s.settles(id, units{available: 1})
	eventually(t, "the sweep is counted", func() bool { return worker.backstop(t, "sweep") == 1 })
}

func TestSellingGoesOnWithoutTheBrokerAndReturnsToIt(t *testing.T) {
	s, w := wiredShop(t)
	id := s.newSale(1000)
	w.rabbitmq.takeAway()
	assert.Equal(t, sale.Unpaid, s.buy("ann", id).Status, "the order was recorded before its answer")
	assert.Equal(t, 1, s.api.backstop(t, "direct_record"))
	s.public("/readyz").ok()

	w.rabbitmq.heal()
	eventually(t, "an order goes through the broker", func() bool {
		order := s.buy("bob", id)
		s.act(order, "cancel").ok()
		return order.Status == sale.Queued
	})
}

func TestSellingGoesOnWithoutMySQLAndConsumersWait(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	w := s.wire()
	s.start(app.RoleAll)
	id := s.newSale(2)
	w.mysql.takeAway()

	order := s.buy("ann", id)
	assert.Equal(t, sale.Queued, s.read(order).Status)
	s.report("succeeded", order, "pay-1").unavailable()
	s.public("/readyz").ok()
	eventually(t, "the recorder has the message", func() bool { return s.depth("seckill.create") == 0 })

	w.redisWire.takeAway()
	s.public("/readyz").unavailable()
	s.public("/healthz").ok()
	w.mysql.heal()
	eventually(t, "the order is recorded", func() bool { return s.count("SELECT COUNT(*) FROM orders") == 1 })
	s.report("succeeded", order, "pay-1").ok()
	w.redisWire.heal()
	s.settles(id, units{available: 1, paid: 1})
	assert.Zero(t, s.depth("seckill.parked"))
}

func TestNoAnswerOfSuccessWithoutASecondStore(t *testing.T) {
	s, w := wiredShop(t)
	id := s.newSale(1)
	w.rabbitmq.takeAway()
	w.mysql.takeAway()
	s.try("ann", id).unavailable()
	s.try("ann", id).unavailable()

	w.mysql.heal()
	assert.Equal(t, sale.Unpaid, s.try("ann", id).order(200).Status)
	s.settles(id, units{unpaid: 1})
}

func TestLostScriptReplyGivesOneOrder(t *testing.T) {
	s, w := wiredShop(t)
	id := s.newSale(2)
	w.redisWire.apply(&rule{on: s.script("admit.lua"), times: 1, dropReply: true})
	s.try("ann", id).unavailable()
	s.try("ann", id).order(200)
	assert.Equal(t, 1, s.depth("seckill.create"), "the repeat was confirmed before its answer")
	s.settles(id, units{available: 1, queued: 1})
}

func TestLostCommitReplyChangesNothingTwice(t *testing.T) {
	s, w := wiredShop(t)
	id := s.newSale(2)
	order := s.buy("ann", id)
	s.markPaid(order, "pay-1").ok()
	w.mysql.apply(&rule{on: statement("COMMIT"), times: 1, dropReply: true})
	w.mysql.cutAll() // so that connections are opened meanwhile
	s.refund(order, true).unavailable()
	require.Equal(t, sale.Refunded, s.read(order).Status, "the reply that was lost is the commit's")
	assert.EqualValues(t, 3, s.refund(order, true).order(200).Version)

	s.start(app.RoleWorker)
	s.settles(id, units{available: 2})
}

func TestOwedRestockIsRetried(t *testing.T) {
	s, w := wiredShop(t)
	id := s.newSale(1)
	worker := s.start(app.RoleWorker)
	order := s.await(s.buy("ann", id), sale.Unpaid)
	w.redisWire.apply(&rule{on: s.script("recover_stock.lua"), refuse: true})
	s.act(order, "cancel").ok()

	s.buyWhenOpen("bob", id)
	eventually(t, "the restock is counted", func() bool { return worker.backstop(t, "restock") == 1 })
	assert.Zero(t, worker.metric(t, "seckill_gate_rebuilds_total"))
}

func TestRepeatNeverGetsADeadOrder(t *testing.T) {
	s, w := wiredShop(t)
	id := s.newSale(1)
	first := s.buy("ann", id)
	// The gate hears neither that the order was recorded nor that it was cancelled.
	w.redisWire.apply(&rule{on: "hdel", refuse: true})
	s.webhook(reportBody("succeeded", first.ID, "wrong", 1, "CNY")).ok()
	w.redisWire.apply(&rule{on: s.script("recover_stock.lua"), refuse: true})
	s.act(first, "cancel").ok()
	w.redisWire.heal()
	require.True(t, s.redis.HExists(t.Context(), s.key(id, "queued"), first.ID+":1").Val())

	assert.Equal(t, sale.Cancelled, s.read(first).Status)
	assert.NotEqual(t, first.ID, s.buy("ann", id).ID)
	s.start(app.RoleWorker)
	s.settles(id, units{unpaid: 1})
}

func TestPaymentBeforeItsOrderIsAppliedOnRecording(t *testing.T) {
	s, w := wiredShop(t)
	id := s.newSale(1)
	order := s.buy("ann", id)
	w.redisWire.takeAway() // so the webhook cannot find the order and record it
	s.report("succeeded", order, "pay-1").ok()
	s.report("succeeded", order, "pay-2").ok()
	require.Len(t, s.payments("status=unmatched").Data, 2)
	w.redisWire.heal()

	s.start(app.RoleWorker)
	assert.Equal(t, []sale.PaymentStatus{"applied", "refund_due"}, paymentStatuses(s.await(order, sale.Paid)))
	s.settles(id, units{paid: 1})
}

func TestChangeThatMissedTheGateIsCarriedThere(t *testing.T) {
	s, w := wiredShop(t)
	id := s.newSale(0)
	w.redisWire.apply(&rule{on: s.script("set_terms.lua"), refuse: true})
	s.setStock(id, 1).unavailable()
	s.try("ann", id).conflict(sale.CodeSoldOut)

	worker := s.start(app.RoleWorker)
	s.buyWhenOpen("ann", id)
	assert.Positive(t, worker.backstop(t, "terms"))
}

func TestCutThatNeverReachedTheLedgerIsUndone(t *testing.T) {
	s, w := wiredShop(t)
	id := s.newSale(5)
	w.mysql.apply(&rule{on: statement("BEGIN"), refuse: true})
	s.setStock(id, 0).unavailable()
	s.try("ann", id).conflict(sale.CodeSoldOut)
	w.mysql.heal()

	s.start(app.RoleWorker)
	s.buyWhenOpen("ann", id)
	s.settles(id, units{available: 4, unpaid: 1})
}

func TestPayCancelAndExpiryRaceToOneEnd(t *testing.T) {
	s := openShop(t, func(c *app.Config) { c.SweepDelay = 0 })
	id := s.newSale(30)
	orders := make([]openapi.Order, 30)
	for i := range orders {
		orders[i] = s.buy(string(rune('A'+i)), id)
	}
	s.settles(id, units{unpaid: 30})
	s.exec("UPDATE orders SET expires_at = UTC_TIMESTAMP(3)")
	alarm := amqp.Publishing{Body: []byte(`{"version": 1, "deadline": "2020-01-01T00:00:00Z"}`)}
	together(2*len(orders), func(i int) reply {
		if i == len(orders)/2 {
			s.publish("seckill.timeout", alarm)
		}
		if i%2 == 0 {
			return s.act(orders[i/2], "cancel")
		}
		return s.report("succeeded", orders[i/2], "pay-"+orders[i/2].ID)
	})

	var paid int64
	for _, order := range orders {
		order, want := s.read(order), sale.PaymentRefundDue
		if order.Status == sale.Paid {
			paid, want = paid+1, sale.PaymentApplied
		}
		assert.Equal(t, []sale.PaymentStatus{want}, paymentStatuses(order), order.Status)
		assert.Contains(t, []string{
			"[order.paid]", "[order.cancelled payment.refund_due]", "[order.expired payment.pending order.paid]",
		}, fmt.Sprint(s.historyTypes(order)[1:]))
	}
	s.settles(id, units{available: 30 - paid, paid: paid})
}

func TestALockedSaleHoldsUpNoOther(t *testing.T) {
	s, _ := wiredShop(t)
	free, locked := s.newSale(1), s.newSale(1)
	stuck, order := s.buy("ann", locked), s.buy("ann", free)
	tx, err := s.db.Begin()
	require.NoError(t, err)
	_, err = tx.Exec("SELECT id FROM sales WHERE id = 2 FOR UPDATE")
	require.NoError(t, err)
	s.start(app.RoleWorker)
	s.await(order, sale.Unpaid)
	assert.Equal(t, sale.Paid, s.markPaid(order, "pay-1").order(http.StatusOK).Status)
	require.NoError(t, tx.Rollback())
	s.await(stuck, sale.Unpaid)
}
