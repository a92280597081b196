package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// awaitNeeds waits until the status lists exactly these kinds of problem, in this order, and returns their details.
func awaitNeeds(s *harness.Shop, kinds ...string) (details string) {
	s.T.Helper()
	defer func() { s.T.Log(details) }()
	harness.Eventually(s.T, fmt.Sprint("the needs are ", kinds), func() bool {
		var found []string
		details = ""
		for _, need := range harness.DecodeOK[openapi.Status](s.AsAdmin(http.MethodGet, "/status", nil)).Needs {
			found = append(found, need.Kind)
			details += need.Detail + "\n"
		}
		return assert.ObjectsAreEqual(kinds, found)
	})
	return details
}

func TestLiveFiguresAreSummedOverProcesses(t *testing.T) {
	s := harness.OpenShop(t)
	other := s.Start(app.RoleAPI)
	id := s.NewSale(4)
	ann, bob, cat := s.Buy("ann", id), s.Buy("bob", id), s.Buy("cat", id)
	harness.Send(t, http.MethodPost, other.URL+"/v1/sales/"+id+"/orders", harness.Bearer(s.Token("dan")), nil).
		Order(http.StatusAccepted)
	harness.Send(t, http.MethodPost, other.URL+"/v1/sales/"+id+"/orders", harness.Bearer(s.Token("eve")), nil).
		Conflict(sale.CodeSoldOut)
	s.TryBuy("eve", id).Conflict(sale.CodeSoldOut)
	s.TryBuy("ann", id).Order(http.StatusOK)
	s.TryBuy("ann", "sale_999").NotFound()
	for _, shopper := range []string{"eve", "fay"} {
		s.AsShopper(shopper, http.MethodPut, "/v1/sales/"+id+"/line", nil).OK()
	}
	s.MarkPaid(ann, "pay-1").OK()
	s.MarkPaid(bob, "pay-2").OK()
	s.Refund(bob, false).OK()
	s.OrderAction(cat, "cancel").OK()
	other.Stop() // which writes its last counts

	var live openapi.LiveSale
	harness.Eventually(t, "the chart has it all", func() bool {
		var sum openapi.Sample
		live = s.LiveFigures(id)
		for _, sample := range live.Seconds {
			sum.Attempts += sample.Attempts
			sum.Orders += sample.Orders
			sum.Payments += sample.Payments
		}
		return sum == openapi.Sample{Attempts: 9, Orders: 5, Payments: 2}
	})
	assert.Len(t, live.Seconds, 300)
	assert.Equal(t, map[string]int64{"accepted": 4, "repeated": 1, "sold_out": 2, "joined": 2}, live.Outcomes)
	assert.Equal(t, openapi.Units{Stock: 4, Unpaid: 2, Paid: 1, WrittenOff: 1}, live.Units)
	assert.Equal(t, []int64{79900, 1}, []int64{live.Revenue, live.Waiting})
	assert.True(t, s.Audit(id).OK)
	assert.Equal(t, 1, s.Count("SELECT COUNT(DISTINCT sale_id) FROM pulses"))

	s.Exec("UPDATE pulses SET second = second - 3600 WHERE second > 0 ORDER BY second")
	assert.WithinDuration(t, time.Now().Add(-time.Hour), s.LiveFigures(id).Seconds[299].At, time.Minute,
		"a quiet sale shows its last activity")
}

func TestStatusListsWhatNeedsAPerson(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	proxies := s.UseProxies()
	s.Start(app.RoleAPI)
	id := s.NewSale(5)
	awaitNeeds(s)

	paid, late := s.Buy("ann", id), s.Buy("bob", id)
	harness.Eventually(t, "both show as queued", func() bool {
		return s.LiveFigures(id).Units == openapi.Units{Stock: 5, Available: 3, Queued: 2}
	})
	assert.Contains(t, awaitNeeds(s, "backlog"), "2 accepted orders are not in MySQL")
	assert.GreaterOrEqual(t, s.API.Metric(t, "seckill_backlog_age_seconds"), 5)

	s.MarkPaid(paid, "pay-1").OK()
	s.Refund(paid, true).OK()
	s.ReportPayment("succeeded", late, "pay-2").OK()
	s.PostWebhook(harness.PaymentReport("succeeded", "no such order", "pay-3", 100, "CNY")).OK()
	s.MarkPaid(s.Buy("cat", id), "pay-4").OK()
	s.Exec("UPDATE orders SET status = 'unpaid', expires_at = UTC_TIMESTAMP() - INTERVAL 1 MINUTE " +
		"WHERE shopper_id = 'cat'")
	s.Exec("UPDATE payments SET received_at = received_at - INTERVAL 2 MINUTE")
	s.Exec("UPDATE order_events SET delivery = 'failed', deliver_at = NULL WHERE type = 'order.refunded'")
	s.Publish("seckill.parked", amqp.Publishing{Body: []byte("?")})
	s.DeleteGate(id)
	waiting := []string{"expiry_late", "money_owed", "money_unmatched", "messages_parked", "events_undelivered"}
	details := awaitNeeds(s, append([]string{"gate_closed"}, waiting...)...)
	assert.Contains(t, details, "1 payment is owed back: 799.00 CNY.")
	for series, want := range map[string]int{
		`seckill_money_owed{currency="CNY"}`: 79900, `seckill_payments_waiting{status="unmatched"}`: 1,
		"seckill_gates_closed": 1, "seckill_parked_messages": 1, `seckill_events_undelivered{state="failed"}`: 1,
		`seckill_server_up{server="redis"}`: 1,
	} {
		assert.Equal(t, want, s.API.Metric(t, series), series)
	}

	proxies.Redis.TakeDown()
	details = awaitNeeds(s, append([]string{"server_away", "gate_closed"}, waiting...)...)
	assert.Contains(t, details, "Redis, or a shard of it, is down")
	proxies.MySQL.TakeDown()
	proxies.RabbitMQ.TakeDown()
	awaitNeeds(s, "server_away", "server_away", "server_away")
	assert.NotContains(t, s.API.Metrics(t), "seckill_payments_waiting{", "what cannot be read is not zero")
}

func TestTheReadKeyOnlyReadsAndActionsAreLogged(t *testing.T) {
	s := harness.OpenShop(t, func(c *app.Config) { c.ReadKey = harness.ReadKey })
	id := s.NewSale(2)
	order := s.Buy("ann", id)
	for path, item := range harness.Spec(t).Paths.Map() {
		for method := range item.Operations() {
			if strings.HasPrefix(path, "/v1/admin/") && method != http.MethodGet {
				s.Send(method, strings.ReplaceAll(path, "{id}", id), harness.Bearer(harness.ReadKey), nil).
					Refused(http.StatusForbidden, sale.CodeReadOnly)
			}
		}
	}
	response := s.Send(http.MethodGet, "/v1/admin/status", harness.Bearer(harness.ReadKey), nil)
	status := harness.DecodeOK[openapi.Status](response)
	assert.Equal(t, "read", status.Access)

	header := harness.Bearer(s.Config.AdminKey)
	header.Set(openapi.OperatorHeader, url.PathEscape("小王"))
	header.Set("X-Request-Id", "from-the-proxy")
	s.Send(http.MethodPatch, "/v1/admin/sales/"+id, header, fields{"description": strings.Repeat("鞋", 1000)}).OK()
	s.Refund(order, true).Conflict(sale.CodeNotRefundable)
	s.MarkPaid(order, "pay-1").OK()

	harness.Eventually(t, "each action has its status", func() bool {
		return s.Count("SELECT COUNT(*) FROM actions WHERE status = 0") == 0
	})
	response = s.Send(http.MethodGet, "/v1/admin/actions", harness.Bearer(harness.ReadKey), nil)
	actions := harness.DecodeOK[openapi.ActionList](response).Data
	var logged []string
	for _, a := range actions {
		logged = append(logged, fmt.Sprint(a.Method, " ", a.Subject, " ", a.Status, " ", a.Operator))
	}
	require.Equal(t, []string{"POST " + order.ID + " 409 ", "PATCH " + id + " 200 小王", "POST " + id + " 201 "}, logged)
	assert.Equal(t, []string{"from-the-proxy", "127.0.0.1"}, []string{actions[1].RequestID, actions[1].Address})
	assert.JSONEq(t, `{"restock": true}`, actions[0].Body)
	assert.Len(t, harness.DecodeOK[openapi.ActionList](s.AsAdmin(http.MethodGet, "/actions?subject="+id, nil)).Data, 2)

	s.Exec("RENAME TABLE actions TO elsewhere")
	s.PatchSale(id, fields{"paused": true}).Refused(http.StatusServiceUnavailable, sale.CodeUnavailable)
	assert.Zero(t, s.Count("SELECT paused FROM sales"), "what cannot be logged is not done")
}

func TestFindingOrders(t *testing.T) {
	s, gateway := openPhoneShop(t)
	first, second := s.Buy("ann", s.NewSale(1)), s.Buy("ann", s.NewSale(1))
	response := s.Send(http.MethodPost, "/v1/sales/"+s.NewSale(1)+"/orders",
		harness.Bearer(s.SignIn(gateway, annPhone).Token), nil)
	byPhone := response.Order(http.StatusAccepted)
	s.MarkPaid(first, "pay-1").OK()
	s.MarkPaid(second, "ann").OK()
	s.MarkPaid(byPhone, "pay-3").OK()
	for query, want := range map[string][]string{
		"+" + first.ID: {first.ID}, "pay-1": {first.ID}, "ann": {second.ID, first.ID},
		"ann&starting_after=" + second.ID: {first.ID}, "138+0013+8000": {byPhone.ID}, "Ann": nil, "%25": nil,
	} {
		var found []string
		for _, order := range harness.DecodeOK[openapi.OrderList](s.AsAdmin(http.MethodGet,
			"/orders?q="+query, nil)).Data {
			found = append(found, order.ID)
		}
		assert.Equal(t, want, found, query)
	}
	s.AsAdmin(http.MethodPost, "/blocks", fields{"shopper_id": "13800138000"}).InvalidField("shopper_source")
	s.AsAdmin(http.MethodPost, "/blocks", fields{"shopper_id": harness.PhoneNumber(7)}).NotFound()
	s.AsAdmin(http.MethodGet, "/orders", nil).InvalidField("q")
}

func TestTheLogIsJSONWithIDsAndNoSecretsOrRefusals(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	proxies := s.UseProxies()
	s.Config.EventsURL = "http://127.0.0.1:1/events?token=the-shops-own"
	n := s.Spawn(harness.Program(t), app.RoleAll)[0]
	id := s.NewSale(1)
	order := s.Buy("ann", id)
	statuses := harness.Concurrently(200, func(i int) harness.Response { return s.TryBuy(fmt.Sprint("late", i), id) })
	assert.Equal(t, map[int]int{409: 200}, statuses)
	s.MarkPaid(order, "pay-1").OK()
	refunded := s.Refund(order, true)
	var log []byte
	harness.Eventually(t, "a delivery has failed", func() bool {
		log, _ = os.ReadFile(n.Process.LogFile)
		return strings.Contains(string(log), "a call failed")
	})
	assert.Less(t, strings.Count(string(log), "\n"), 20)
	proxies.MySQL.TakeDown()
	failed := s.OrderAction(order, "cancel")

	log, err := os.ReadFile(n.Process.LogFile)
	require.NoError(t, err)
	var about []string
	for line := range strings.Lines(string(log)) {
		var entry struct {
			Msg       string
			OrderID   string `json:"order_id"`
			RequestID string `json:"request_id"`
		}
		if strings.HasSuffix(line, "\n") && assert.NoError(t, json.Unmarshal([]byte(line), &entry), line) &&
			entry.OrderID == order.ID {
			about = append(about, entry.Msg+" "+entry.RequestID)
		}
	}
	assert.Subset(t, about, []string{
		"operator action " + refunded.Header.Get("X-Request-Id"), "answering 503 " + failed.Header.Get("X-Request-Id"),
		"payment.refund_due ", "a call failed and will be tried again ",
	})
	for _, secret := range []string{
		s.Config.AdminKey, s.Config.JWTSecret, s.Config.WebhookSecret, s.Config.SigningSecret, harness.Stack.Password,
		"the-shops-own", "eyJ",
	} {
		assert.NotContains(t, string(log), secret)
	}
}

func TestDrainingProcessFailsReadinessAndKeepsServing(t *testing.T) {
	s := harness.OpenShop(t, func(c *app.Config) { c.DrainDelay = 3 * time.Second })
	id := s.NewSale(1)
	go s.API.Stop()
	harness.Eventually(t, "it is not ready", func() bool {
		return s.Get("/readyz").Status == http.StatusServiceUnavailable
	})
	s.Buy("ann", id)
}

func TestOldDeliveryLogsAndStatsAreDeleted(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Start(app.RoleAPI)
	s.Exec(`INSERT INTO deliveries (id, event_id, tried_at, http_status, problem)
		VALUES (1, 1, UTC_TIMESTAMP() - INTERVAL 25 HOUR, 200, ''),
			(2, 1, UTC_TIMESTAMP() - INTERVAL 23 HOUR, 200, '')`)
	s.Exec("INSERT INTO pulses (sale_id, second, kind, total) "+
		"VALUES (1, 0, 'paid', 2), (1, ?, 'paid', 1), (1, ?, 'paid', 1)",
		time.Now().Add(-25*time.Hour).Unix(), time.Now().Unix())
	s.Start(app.RoleWorker)
	harness.Eventually(t, "the old ones have gone", func() bool {
		return s.Count("SELECT MIN(id) FROM deliveries") == 2
	})
	assert.Equal(t, 3, s.Count("SELECT SUM(total) FROM pulses"))
}
