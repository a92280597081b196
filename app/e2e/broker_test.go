package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/openapi"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

func TestMessagesAreReadable(t *testing.T) {
	s, _ := wiredShop(t)
	id := s.newSale(1)
	order := s.buy("张三", id, fields{"metadata": fields{"address_id": "7"}})

	create := s.take("seckill.create")
	assert.JSONEq(t, `{"version": 1, "lots": [{"orders": [{"id": "`+order.ID+`", "shopper_id": "张三", "metadata": {"address_id": "7"}}],
		"shopper_source": "jwt", "sku": "42", "quantity": 1, "amount": 79900, "currency": "CNY", "epoch": `+fmt.Sprint(s.count("SELECT gate_epoch FROM sales"))+`,
		"created_at": "`+order.CreatedAt.Format(time.RFC3339Nano)+`", "expires_at": "`+order.ExpiresAt.Format(time.RFC3339Nano)+`"}]}`, string(create.Body))
	assert.EqualValues(t, 1, create.Headers["count"])
	assert.Equal(t, []any{"orders.create", "application/json", amqp.Persistent}, []any{create.Type, create.ContentType, create.DeliveryMode})

	deadline := order.ExpiresAt.Add(200 * time.Millisecond).Format(time.RFC3339Nano)
	assert.JSONEq(t, `{"version": 1, "deadline": "`+deadline+`"}`, string(s.take("seckill.delay.1800s").Body))
}

func TestManagementUINamesWhatItShows(t *testing.T) {
	s := openShop(t)
	s.newSale(1)
	list := func(path string) (entries []struct {
		Name, Type  string
		ConsumerTag string `json:"consumer_tag"`
		Client      struct {
			Name string `json:"connection_name"`
		} `json:"client_properties"`
	},
	) {
		body, err := stack.Manage(t.Context(), http.MethodGet, path, "")
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(body, &entries))
		return entries
	}
	purpose := func(name string) string {
		assert.True(t, strings.HasPrefix(name, "seckill all "), name)
		return name[strings.LastIndex(name, " ")+1:]
	}

	var queues, connections, consumers []string
	eventually(t, "the UI has its statistics", func() bool {
		return len(list("consumers/"+s.tenant.Name)) == 3 && len(list("vhosts/"+s.tenant.Name+"/connections")) == 5
	})
	for _, queue := range list("queues/" + s.tenant.Name) {
		queues = append(queues, queue.Name+" "+queue.Type)
	}
	for _, connection := range list("vhosts/" + s.tenant.Name + "/connections") {
		connections = append(connections, purpose(connection.Client.Name))
	}
	for _, consumer := range list("consumers/" + s.tenant.Name) {
		consumers = append(consumers, purpose(consumer.ConsumerTag))
	}
	assert.ElementsMatch(t, []string{"seckill.create quorum", "seckill.retry quorum", "seckill.timeout quorum", "seckill.parked quorum", "seckill.delay.1800s quorum"}, queues)
	assert.ElementsMatch(t, []string{"publisher", "announcer", "recorder", "retrier", "expirer"}, connections)
	assert.ElementsMatch(t, []string{"recorder", "retrier", "expirer"}, consumers)
}

func TestDoubledMessagesRecordOnce(t *testing.T) {
	s, _ := wiredShop(t)
	id := s.newSale(2)
	first := s.buy("ann", id)
	message := amqp.Publishing{Body: s.take("seckill.create").Body}
	s.act(first, "cancel").ok()
	s.buy("ann", id)
	for range 3 {
		s.publish("seckill.create", message)
	}
	last := s.buy("bob", id)

	s.start(app.RoleWorker)
	s.await(last, sale.Unpaid)
	s.settles(id, units{unpaid: 2})
	assert.Equal(t, 3, s.count("SELECT COUNT(*) FROM orders"))
	assert.Equal(t, sale.Cancelled, s.read(first).Status)
}

func TestDeletedQueueIsNoticedAndDeclaredAgain(t *testing.T) {
	s, _ := wiredShop(t)
	id := s.newSale(1000)
	s.withChannel(func(channel *amqp.Channel) error {
		_, err := channel.QueueDelete("seckill.create", false, false, false)
		return err
	})
	assert.Equal(t, sale.Unpaid, s.buy("ann", id).Status, "a confirm for an unroutable message must not count")
	eventually(t, "an order goes through the broker", func() bool {
		order := s.buy("bob", id)
		s.act(order, "cancel").ok()
		return order.Status == sale.Queued
	})
	assert.Equal(t, 1, s.depth("seckill.create"))
}

func (s *shop) parked() []openapi.ParkedMessage {
	s.t.Helper()
	if r := s.admin(http.MethodGet, "/parked", nil); r.status != http.StatusServiceUnavailable {
		return as[openapi.ParkedList](r, 200).Data
	}
	return nil
}

func TestUnusableMessagesAreParkedListedAndReplayed(t *testing.T) {
	s, _ := wiredShop(t)
	id := s.newSale(2)
	order := s.buy("ann", id)
	good := string(s.take("seckill.create").Body)
	s.publish("seckill.create", amqp.Publishing{Body: []byte(good)})

	// An order of a sale that does not exist yet is unusable now, and usable later.
	early := sale.NewOrderID(2, time.Now(), random.Secure)
	reasons := map[string]string{
		"\xff not JSON": "invalid character",
		strings.Replace(good, `"version":1`, `"version":2`, 1):    "version 2",
		strings.Replace(good, `"quantity":1`, `"quantity":-1`, 1): "quantity",
		strings.Replace(good, order.ID, string(early), 1):         "sale_2 is not in the ledger",
	}
	for body := range reasons {
		s.publish("seckill.create", amqp.Publishing{Body: []byte(body)})
	}
	s.publish("seckill.timeout", amqp.Publishing{AppId: "another", Body: []byte("{}")})
	reasons["{}"] = "installation another"
	last := s.buy("bob", id)

	s.start(app.RoleWorker)
	s.await(last, sale.Unpaid)
	var parked []openapi.ParkedMessage
	eventually(t, "all are parked", func() bool { parked = s.parked(); return len(parked) == len(reasons) })
	for _, message := range parked {
		assert.Contains(t, message.Reason, reasons[strings.Replace(message.Body, "\uFFFD", "\xff", 1)])
		assert.Equal(t, message.Body == "{}", message.Queue == "timeout")
	}
	s.settles(id, units{unpaid: 2})

	second := s.newSale(1)
	eventually(t, "the listing has returned them", func() bool { return s.depth("seckill.parked") == len(reasons) })
	assert.Contains(t, s.run("parked", "replay"), "Replayed: 5.")
	s.settles(second, units{unpaid: 1})
	eventually(t, "the others are parked again", func() bool { return strings.Contains(s.run("parked", "list"), "Parked: 4.") })
}

func TestInstallationsThatShareServersKeepApart(t *testing.T) {
	t.Parallel()
	first, second := newShop(t), newShop(t)
	second.config.AMQPURL, second.tenant.AMQPURL = first.tenant.AMQPURL, first.tenant.AMQPURL
	var orders []openapi.Order
	for _, s := range []*shop{first, second} {
		s.config.SweepDelay = never
		s.start(app.RoleAll)
		require.Equal(t, "sale_1", s.newSale(1, fields{"payment_window_seconds": outlastsRecording}))
		orders = append(orders, s.buy("ann", "sale_1"))
	}
	for i, s := range []*shop{first, second} {
		s.await(orders[i], sale.Expired)
		assert.Equal(t, 1, s.count("SELECT COUNT(*) FROM orders"))
		assert.Zero(t, s.api.backstop(t, "replay"))
		assert.Zero(t, s.api.metric(t, "seckill_messages_parked_total"))
		s.settles("sale_1", units{available: 1})
	}
}

// It runs alone, since it makes the server forget every test's scripts.
func TestOrdersOfManySalesShareMessagesAndTransactions(t *testing.T) {
	s := newShop(t)
	s.start(app.RoleAPI)
	var ids []string
	for range 20 {
		ids = append(ids, s.newSale(3))
	}
	closed := s.newSale(3)
	s.loseRedis(closed)
	require.NoError(t, s.redis.ScriptFlush(t.Context()).Err())
	assert.Equal(t, map[int]int{202: 60, 409: 40, 503: 5}, together(105, func(i int) reply {
		return s.try(fmt.Sprint("shopper", i/21), slices.Concat(ids, []string{closed})[i%21])
	}))

	worker := s.start(app.RoleWorker)
	for _, id := range ids {
		s.settles(id, units{unpaid: 3})
	}
	assert.Less(t, worker.metric(t, `seckill_batch_size_count{stage="record"}`)-worker.backstop(t, "replay"), len(ids))
}

func TestADelayQueueGoesOnceNoSaleUsesItAndItIsEmpty(t *testing.T) {
	s, _ := wiredShop(t)
	s.newSale(1, fields{"payment_window_seconds": 100})
	s.patch(s.newSale(1, fields{"payment_window_seconds": 200}), fields{"payment_window_seconds": 100}).ok()
	s.patch(s.newSale(1, fields{"payment_window_seconds": 300}), fields{"payment_window_seconds": 100}).ok()
	s.publish("seckill.delay.300s", amqp.Publishing{Body: []byte("{}")})
	s.start(app.RoleWorker)
	eventually(t, "one has gone", func() bool { return s.count("SELECT SUM(seconds) FROM delays") == 400 })
	_, err := stack.Manage(t.Context(), http.MethodGet, "queues/"+s.tenant.Name+"/seckill.delay.200s", "")
	require.ErrorContains(t, err, "404")
	assert.Equal(t, []int{0, 1}, []int{s.depth("seckill.delay.100s"), s.depth("seckill.delay.300s")})
}
