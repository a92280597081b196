package api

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
	"seckill/app/dev/servers"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func TestMessagesAreReadable(t *testing.T) {
	s, _ := openProxiedShop(t)
	id := s.NewSale(1)
	order := s.Buy("张三", id, fields{"metadata": fields{"address_id": "7"}})

	create := s.TakeMessage("seckill.create")
	want := fmt.Sprintf(`{"version": 1, "lots": [{
		"orders": [{"id": %q, "shopper_id": "张三", "metadata": {"address_id": "7"}}],
		"shopper_source": "jwt", "sku": "42", "quantity": 1, "amount": 79900, "currency": "CNY",
		"epoch": %d, "created_at": %q, "expires_at": %q}]}`,
		order.ID, s.Count("SELECT gate_epoch FROM sales"),
		order.CreatedAt.Format(time.RFC3339Nano), order.ExpiresAt.Format(time.RFC3339Nano))
	assert.JSONEq(t, want, string(create.Body))
	assert.EqualValues(t, 1, create.Headers["count"])
	assert.Equal(t, []any{"orders.create", "application/json", amqp.Persistent}, []any{
		create.Type, create.ContentType, create.DeliveryMode,
	})

	deadline := order.ExpiresAt.Add(200 * time.Millisecond).Format(time.RFC3339Nano)
	assert.JSONEq(t, `{"version": 1, "deadline": "`+deadline+`"}`, string(s.TakeMessage("seckill.delay.1800s").Body))
}

func TestManagementUINamesWhatItShows(t *testing.T) {
	s := harness.OpenShop(t)
	s.NewSale(1)
	type entry struct {
		Name, Type  string
		ConsumerTag string `json:"consumer_tag"`
		Client      struct {
			Name string `json:"connection_name"`
		} `json:"client_properties"`
	}
	list := func(path string) (entries []entry) {
		body, err := harness.Stack.Manage(t.Context(), http.MethodGet, path, "")
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(body, &entries))
		return entries
	}
	purpose := func(name string) string {
		assert.True(t, strings.HasPrefix(name, "seckill all "), name)
		return name[strings.LastIndex(name, " ")+1:]
	}

	var queues, connections, consumers []string
	harness.Eventually(t, "the UI has its statistics", func() bool {
		return len(list("consumers/"+s.Tenant.Name)) == 3 && len(list("vhosts/"+s.Tenant.Name+"/connections")) == 5
	})
	for _, queue := range list("queues/" + s.Tenant.Name) {
		queues = append(queues, queue.Name+" "+queue.Type)
	}
	for _, connection := range list("vhosts/" + s.Tenant.Name + "/connections") {
		connections = append(connections, purpose(connection.Client.Name))
	}
	for _, consumer := range list("consumers/" + s.Tenant.Name) {
		consumers = append(consumers, purpose(consumer.ConsumerTag))
	}
	want := []string{
		"seckill.create quorum", "seckill.retry quorum", "seckill.timeout quorum", "seckill.parked quorum",
		"seckill.delay.1800s quorum",
	}
	assert.ElementsMatch(t, want, queues)
	assert.ElementsMatch(t, []string{"publisher", "announcer", "recorder", "retrier", "expirer"}, connections)
	assert.ElementsMatch(t, []string{"recorder", "retrier", "expirer"}, consumers)
}

func TestDoubledMessagesRecordOnce(t *testing.T) {
	s, _ := openProxiedShop(t)
	id := s.NewSale(2)
	first := s.Buy("ann", id)
	message := amqp.Publishing{Body: s.TakeMessage("seckill.create").Body}
	s.OrderAction(first, "cancel").OK()
	s.Buy("ann", id)
	for range 3 {
		s.Publish("seckill.create", message)
	}
	last := s.Buy("bob", id)

	s.Start(app.RoleWorker)
	s.AwaitStatus(last, sale.Unpaid)
	s.AwaitUnits(id, units{Unpaid: 2})
	assert.Equal(t, 3, s.Count("SELECT COUNT(*) FROM orders"))
	assert.Equal(t, sale.Cancelled, s.ReadOrder(first).Status)
}

func TestDeletedQueueIsNoticedAndDeclaredAgain(t *testing.T) {
	s, _ := openProxiedShop(t)
	id := s.NewSale(1000)
	s.WithChannel(func(channel *amqp.Channel) error {
		_, err := channel.QueueDelete("seckill.create", false, false, false)
		return err
	})
	assert.Equal(t, sale.Unpaid, s.Buy("ann", id).Status, "a confirm for an unroutable message must not count")
	harness.Eventually(t, "an order goes through the broker", func() bool {
		order := s.Buy("bob", id)
		s.OrderAction(order, "cancel").OK()
		return order.Status == sale.Queued
	})
	assert.Equal(t, 1, s.QueueDepth("seckill.create"))
}

func listParked(s *harness.Shop) []openapi.ParkedMessage {
	s.T.Helper()
	if r := s.AsAdmin(http.MethodGet, "/parked", nil); r.Status != http.StatusServiceUnavailable {
		return harness.DecodeOK[openapi.ParkedList](r).Data
	}
	return nil
}

func TestUnusableMessagesAreParkedListedAndReplayed(t *testing.T) {
	s, _ := openProxiedShop(t)
	id := s.NewSale(2)
	order := s.Buy("ann", id)
	good := string(s.TakeMessage("seckill.create").Body)
	s.Publish("seckill.create", amqp.Publishing{Body: []byte(good)})

	// An order of a sale that does not exist yet is unusable now, and usable later.
	early := harness.NewOrderID(2)
	reasons := map[string]string{
		"\xff not JSON": "invalid character",
		strings.Replace(good, `"version":1`, `"version":2`, 1):    "version 2",
		strings.Replace(good, `"quantity":1`, `"quantity":-1`, 1): "quantity",
		strings.Replace(good, order.ID, string(early), 1):         "sale_2 is not in the ledger",
	}
	for body := range reasons {
		s.Publish("seckill.create", amqp.Publishing{Body: []byte(body)})
	}
	s.Publish("seckill.timeout", amqp.Publishing{AppId: "another", Body: []byte("{}")})
	reasons["{}"] = "installation another"
	last := s.Buy("bob", id)

	s.Start(app.RoleWorker)
	s.AwaitStatus(last, sale.Unpaid)
	var parked []openapi.ParkedMessage
	harness.Eventually(t, "all are parked", func() bool {
		parked = listParked(s)
		return len(parked) == len(reasons)
	})
	for _, message := range parked {
		assert.Contains(t, message.Reason, reasons[strings.Replace(message.Body, "\uFFFD", "\xff", 1)])
		assert.Equal(t, message.Body == "{}", message.Queue == "timeout")
	}
	s.AwaitUnits(id, units{Unpaid: 2})

	second := s.NewSale(1)
	harness.Eventually(t, "the listing has returned them", func() bool {
		return s.QueueDepth("seckill.parked") == len(reasons)
	})
	assert.Contains(t, s.RunCommand("parked", "replay"), "Replayed: 5.")
	s.AwaitUnits(second, units{Unpaid: 1})
	harness.Eventually(t, "the others are parked again", func() bool {
		return strings.Contains(s.RunCommand("parked", "list"), "Parked: 4.")
	})
}

func TestInstallationsThatShareServersKeepApart(t *testing.T) {
	t.Parallel()
	first, second := harness.NewShop(t), harness.NewShop(t)
	second.Config.AMQPURL, second.Tenant.AMQPURL = first.Tenant.AMQPURL, first.Tenant.AMQPURL
	var orders []openapi.Order
	for _, s := range []*harness.Shop{first, second} {
		s.Config.SweepDelay = harness.Never
		s.Start(app.RoleAll)
		require.Equal(t, "sale_1", s.NewSale(1, fields{"payment_window_seconds": harness.SafeWindowSeconds}))
		orders = append(orders, s.Buy("ann", "sale_1"))
	}
	for i, s := range []*harness.Shop{first, second} {
		s.AwaitStatus(orders[i], sale.Expired)
		assert.Equal(t, 1, s.Count("SELECT COUNT(*) FROM orders"))
		assert.Zero(t, s.API.BackstopCount(t, "replay"))
		assert.Zero(t, s.API.Metric(t, "seckill_messages_parked_total"))
		s.AwaitUnits("sale_1", units{Available: 1})
	}
}

// The test has its own Redis, because it flushes the scripts. It is not parallel, because it needs exact counts
// from a burst of requests.
func TestOrdersOfManySalesShareMessagesAndTransactions(t *testing.T) {
	s := harness.NewShopOn(t, harness.StartPrivateServers(t, servers.Redis))
	s.Start(app.RoleAPI)
	var ids []string
	for range 20 {
		ids = append(ids, s.NewSale(3))
	}
	closed := s.NewSale(3)
	s.DeleteGate(closed)
	require.NoError(t, s.Redis.ScriptFlush(t.Context()).Err())
	all := slices.Concat(ids, []string{closed})
	statuses := harness.Concurrently(5*len(all), func(i int) harness.Response {
		return s.TryBuy(fmt.Sprint("shopper", i/len(all)), all[i%len(all)])
	})
	assert.Equal(t, map[int]int{202: 60, 409: 40, 503: 5}, statuses)

	worker := s.Start(app.RoleWorker)
	for _, id := range ids {
		s.AwaitUnits(id, units{Unpaid: 3})
	}
	batches := worker.Metric(t, `seckill_batch_size_count{stage="record"}`)
	assert.Less(t, batches-worker.BackstopCount(t, "replay"), len(ids))
}

func TestADelayQueueGoesOnceNoSaleUsesItAndItIsEmpty(t *testing.T) {
	s, _ := openProxiedShop(t)
	s.NewSale(1, fields{"payment_window_seconds": 100})
	s.PatchSale(s.NewSale(1, fields{"payment_window_seconds": 200}), fields{"payment_window_seconds": 100}).OK()
	s.PatchSale(s.NewSale(1, fields{"payment_window_seconds": 300}), fields{"payment_window_seconds": 100}).OK()
	s.Publish("seckill.delay.300s", amqp.Publishing{Body: []byte("{}")})
	s.Start(app.RoleWorker)
	harness.Eventually(t, "one has gone", func() bool { return s.Count("SELECT SUM(seconds) FROM delays") == 400 })
	_, err := harness.Stack.Manage(t.Context(), http.MethodGet, "queues/"+s.Tenant.Name+"/seckill.delay.200s", "")
	require.ErrorContains(t, err, "404")
	assert.Equal(t, []int{0, 1}, []int{s.QueueDepth("seckill.delay.100s"), s.QueueDepth("seckill.delay.300s")})
}
