package api

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/platform/webhook"
	"seckill/app/sale"
)

func TestExtensionCoversEveryDeadlineInItsSale(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Start(app.RoleAPI)
	const many = 1100 // more than a batch
	id := s.NewSale(many+4, fields{"payment_window_seconds": 1})
	other := s.NewSale(1, fields{"payment_window_seconds": 1})
	for i := range many / 100 {
		harness.Concurrently(100, func(j int) harness.Response { return s.TryBuy(fmt.Sprint(i, "-", j), id) })
	}
	recorded := s.Buy("ann", id)
	paid := s.MarkPaid(s.Buy("bob", id), "pay-1").Order(200)
	s.AsAdmin(http.MethodPost, "/sales/"+id+"/repair", nil).OK() // which records them all

	until := time.Now().Add(time.Hour).UTC().Truncate(time.Second)
	output := s.RunCommand("sale", "extend", id, "--until", until.Format(time.RFC3339))
	assert.Contains(t, output, fmt.Sprint("moved: ", many+1))
	response := s.AsAdmin(http.MethodPost, "/sales/"+id+"/extend", fields{"until": until})
	extended := harness.DecodeOK[openapi.Extended](response)
	assert.Zero(t, extended.Orders)
	assert.Equal(t, until, s.ReadOrder(recorded).ExpiresAt)
	assert.Equal(t, []sale.EventType{"order.created", "order.extended"}, historyTypes(s, recorded))
	assert.Equal(t, paid, s.ReadOrder(paid))

	// As if the request had died after its first step.
	s.Exec("UPDATE orders SET expires_at = created_at WHERE id = ?", recorded.ID)
	later := s.Buy("cyd", id)
	s.Start(app.RoleWorker)
	s.AwaitStatus(s.Buy("dee", other), sale.Expired)
	assert.Equal(t, until, s.AwaitStatus(later, sale.Unpaid).ExpiresAt)
	harness.Eventually(t, "the rest is made up for", func() bool {
		return s.ReadOrder(recorded).ExpiresAt.Equal(until)
	})
	s.AwaitUnits(id, units{Available: 1, Unpaid: many + 2, Paid: 1})

	s.Extend(id, time.Minute).OK()
	assert.Equal(t, until, s.ReadOrder(recorded).ExpiresAt, "a deadline never moves back")
	assert.Equal(t, until, s.AwaitStatus(s.Buy("eve", id), sale.Unpaid).ExpiresAt, "nor does that of an order to come")
	for _, by := range []time.Duration{-time.Second, 8 * 24 * time.Hour} {
		s.Extend(id, by).InvalidField("until")
	}
	s.Extend("sale_9", time.Hour).NotFound()
}

func TestOperatorCancelsAndRefundsOrders(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(2)
	unpaid := s.Buy("ann\x1b[2J", id)
	paid := s.MarkPaid(s.Buy("bob", id), "pay-1").Order(200)
	assert.Regexp(t, `status +cancelled`, s.RunCommand("order", "cancel", unpaid.ID))
	assert.Regexp(t, `(?s)"ann\\x1b\[2J".*order.cancelled +admin`, s.RunCommand("order", "show", unpaid.ID))
	s.AsAdmin(http.MethodPost, "/orders/"+paid.ID+"/cancel", nil).Conflict(sale.CodeNotCancellable)

	_, stderr, _ := harness.RunSeckill(t, s.OperatorEnv(), "order", "refund", paid.ID)
	assert.Contains(t, stderr, "--restock or --write-off")
	assert.Regexp(t, `pay-1 \(shop\): 799.00 CNY, refund_due`, s.RunCommand("order", "refund", "--write-off", paid.ID))
	s.AsAdmin(http.MethodPost, "/orders/"+unpaid.ID+"/refunded", fields{"payment_id": "pay-1"}).
		Refused(400, sale.CodeInvalid)
	assert.Regexp(t, `799.00 CNY, refunded`, s.RunCommand("order", "refunded", paid.ID, "pay-1"))
	s.AwaitUnits(id, units{Available: 1, WrittenOff: 1})
}

func TestPaymentsAreListedByStatusAndDate(t *testing.T) {
	s := harness.OpenShop(t)
	order := s.Buy("ann", s.NewSale(1))
	for i, day := range []int{1, 2, 2, 2, 3} {
		s.ReportPayment("succeeded", order, fmt.Sprint(i)).OK()
		s.Exec("UPDATE payments SET received_at = ? WHERE id = ?", time.Date(2027, 3, day, 0, 0, 0, 0, time.UTC),
			fmt.Sprint(i))
	}
	for query, want := range map[string]string{
		"": "43210", "status=refund_due": "4321", "from=2027-03-02T08:00:00+08:00": "4321",
		"starting_after=3&limit=2": "21",
		"status=refund_due&before=" + url.QueryEscape("2027-03-03T08:00:00+08:00"): "321",
		"status=applied&from=2027-03-02T00:00:00Z":                                 "",
	} {
		var listed strings.Builder
		for _, p := range listPayments(s, query).Data {
			listed.WriteString(p.ID)
		}
		assert.Equal(t, want, listed.String(), query)
	}
	s.AsAdmin(http.MethodGet, "/payments?from=2027-03-02", nil).InvalidField("from")
	listing := harness.MustRunSeckill(t, append(s.OperatorEnv(), "TZ=UTC"), "payments", "list", "--from", "2027-03-02",
		"--before", "2027-03-03", "--limit", "2")
	assert.Equal(t, 2, strings.Count(listing, "799.00 CNY"))
	assert.Contains(t, listing, "--starting-after 2")
}

func TestAuditAccountsForMoney(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(2)
	order := s.Buy("ann", id)
	for _, paymentID := range []string{"first", "second", "third"} {
		s.ReportPayment("succeeded", order, paymentID).OK()
	}
	s.ReportPayment("refunded", order, "third").OK()
	s.PostWebhook(harness.PaymentReport("succeeded", order.ID, "dollars", 5, "USD")).OK()
	s.PostWebhook(harness.PaymentReport("succeeded", "theirs", "stray", 7, "CNY")).OK()
	s.MarkPaid(s.Buy("bob", s.NewSale(1)), "elsewhere").OK()

	audit := s.Audit(id)
	assert.True(t, audit.OK)
	want := openapi.Money{Currency: "CNY", Received: 3 * 79900, Applied: 79900, Owed: 79900, Refunded: 79900}
	assert.Equal(t, want, audit.Money)
	assert.Equal(t, []openapi.Money{{Currency: "USD", Received: 5, Owed: 5}}, audit.OtherCurrencies)
	assert.Regexp(t, `(?s)received 2397.00 CNY: applied 799.00 CNY, owed 799.00 CNY.*stray +theirs +0.07 CNY`,
		s.RunCommand("audit", id))

	for damage, message := range map[string]string{
		"status = 'refund_due' WHERE id = 'first'": "its 0 applied",
		"status = 'applied' WHERE id = 'second'":   "its 2 applied",
		"amount = 1 WHERE id = 'first'":            "its 1 applied", "refunded = 1 WHERE id = 'third'": "accounted for",
	} {
		s.Exec("CREATE TABLE sound AS SELECT number, status, amount, refunded FROM payments")
		s.Exec("UPDATE payments SET " + damage)
		assert.Contains(t, strings.Join(s.Audit(id).Problems, "\n"), message)
		s.Exec("UPDATE payments p JOIN sound USING (number) " +
			"SET p.status = sound.status, p.amount = sound.amount, p.refunded = sound.refunded")
		s.Exec("DROP TABLE sound")
	}
}

func TestEverySecretCanBeRotated(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	f := harness.NewFakeStripe(t, &s.Config)
	r := harness.NewReceiver(t, &s.Config)
	old, next := s.Config, harness.NewShop(t).Config
	const nextStripeSecret = "whsec_the_next_stripe_secret"
	s.Config.SecondAdminKey, s.Config.SecondJWTSecret = next.AdminKey, next.JWTSecret
	s.Config.WebhookSecret = next.WebhookSecret + "," + old.WebhookSecret
	s.Config.SigningSecret = next.SigningSecret + " " + old.SigningSecret
	s.Config.StripeWebhookSecret += ", " + nextStripeSecret
	s.Start(app.RoleAll)
	id := s.NewSale(2)

	for i, config := range []app.Config{old, next} {
		s.Config = config
		order := s.Buy(fmt.Sprint(i), id)
		f.SendEvent(s, harness.SessionCompleted, payAtStripe(s, f, order).Object()).OK()
		s.ReportPayment("succeeded", order, fmt.Sprint("twice-", i)).OK()
		r.Await(t, s.Events("order_id=" + order.ID)[0].Event.ID, 1) // it knows only the old signing secret
		f.Secret = nextStripeSecret
	}
	s.Config.WebhookSecret = webhook.GenerateSecret()
	s.Config.AdminKey = ""
	s.PostWebhook("{}").Refused(401, sale.CodeUnauthorized)
	s.AsAdmin(http.MethodGet, "/sales", nil).Refused(401, sale.CodeUnauthorized)
}

func TestExampleShopShipsOnceAndPaysBack(t *testing.T) {
	harness.CheckExampleShop(t, func() (string, error) { return harness.BuildTool("seckill/docs/exampleshop") })
}
