package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/dev/servers"
	"seckill/app/openapi"
	"seckill/app/platform/webhook"
	"seckill/app/sale"
)

func (s *shop) extend(saleID string, by time.Duration) reply {
	s.t.Helper()
	return s.admin(http.MethodPost, "/sales/"+saleID+"/extend", fields{"until": inFuture(by)})
}

func TestExtensionCoversEveryDeadlineInItsSale(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.start(app.RoleAPI)
	const many = 1100 // more than a batch
	id, other := s.newSale(many+4, fields{"payment_window_seconds": 1}), s.newSale(1, fields{"payment_window_seconds": 1})
	for i := range many / 100 {
		together(100, func(j int) reply { return s.try(fmt.Sprint(i, "-", j), id) })
	}
	recorded := s.buy("ann", id)
	paid := s.markPaid(s.buy("bob", id), "pay-1").order(200)
	s.admin(http.MethodPost, "/sales/"+id+"/repair", nil).ok() // which records them all

	until := time.Now().Add(time.Hour).UTC().Truncate(time.Second)
	assert.Contains(t, s.run("sale", "extend", id, "--until", until.Format(time.RFC3339)), fmt.Sprint("moved: ", many+1))
	assert.Zero(t, as[openapi.Extended](s.admin(http.MethodPost, "/sales/"+id+"/extend", fields{"until": until}), 200).Orders)
	assert.Equal(t, until, s.read(recorded).ExpiresAt)
	assert.Equal(t, []sale.EventType{"order.created", "order.extended"}, s.historyTypes(recorded))
	assert.Equal(t, paid, s.read(paid))

	// As if the request had died after its first step.
	s.exec("UPDATE orders SET expires_at = created_at WHERE id = ?", recorded.ID)
	later := s.buy("cyd", id)
	s.start(app.RoleWorker)
	s.await(s.buy("dee", other), sale.Expired)
	assert.Equal(t, until, s.await(later, sale.Unpaid).ExpiresAt)
	eventually(t, "the rest is made up for", func() bool { return s.read(recorded).ExpiresAt.Equal(until) })
	s.settles(id, units{available: 1, unpaid: many + 2, paid: 1})

	s.extend(id, time.Minute).ok()
	assert.Equal(t, until, s.read(recorded).ExpiresAt, "a deadline never moves back")
	assert.Equal(t, until, s.await(s.buy("eve", id), sale.Unpaid).ExpiresAt, "nor does that of an order to come")
	for _, by := range []time.Duration{-time.Second, 8 * 24 * time.Hour} {
		assert.Equal(t, "until", s.extend(id, by).refused(400, sale.CodeInvalid).Field)
	}
	s.extend("sale_9", time.Hour).notFound()
}

func TestOperatorCancelsAndRefundsOrders(t *testing.T) {
	s := openShop(t)
	id := s.newSale(2)
	unpaid, paid := s.buy("ann\x1b[2J", id), s.markPaid(s.buy("bob", id), "pay-1").order(200)
	assert.Regexp(t, `status +cancelled`, s.run("order", "cancel", unpaid.ID))
	assert.Regexp(t, `(?s)"ann\\x1b\[2J".*order.cancelled +admin`, s.run("order", "show", unpaid.ID))
	s.admin(http.MethodPost, "/orders/"+paid.ID+"/cancel", nil).conflict(sale.CodeNotCancellable)

	_, stderr, _ := seckill(t, s.operatorEnv(), "order", "refund", paid.ID)
	assert.Contains(t, stderr, "--restock or --write-off")
	assert.Regexp(t, `pay-1 \(shop\): 799.00 CNY, refund_due`, s.run("order", "refund", "--write-off", paid.ID))
	s.admin(http.MethodPost, "/orders/"+unpaid.ID+"/refunded", fields{"payment_id": "pay-1"}).refused(400, sale.CodeInvalid)
	assert.Regexp(t, `799.00 CNY, refunded`, s.run("order", "refunded", paid.ID, "pay-1"))
	s.settles(id, units{available: 1, writtenOff: 1})
}

func TestPaymentsAreListedByStatusAndDate(t *testing.T) {
	s := openShop(t)
	order := s.buy("ann", s.newSale(1))
	for i, day := range []int{1, 2, 2, 2, 3} {
		s.report("succeeded", order, fmt.Sprint(i)).ok()
		s.exec("UPDATE payments SET received_at = ? WHERE id = ?", time.Date(2027, 3, day, 0, 0, 0, 0, time.UTC), fmt.Sprint(i))
	}
	for query, want := range map[string]string{
		"": "43210", "status=refund_due": "4321", "from=2027-03-02T08:00:00+08:00": "4321", "starting_after=3&limit=2": "21",
		"status=refund_due&before=" + url.QueryEscape("2027-03-03T08:00:00+08:00"): "321", "status=applied&from=2027-03-02T00:00:00Z": "",
	} {
		var listed strings.Builder
		for _, p := range s.payments(query).Data {
			listed.WriteString(p.ID)
		}
		assert.Equal(t, want, listed.String(), query)
	}
	assert.Equal(t, "from", s.admin(http.MethodGet, "/payments?from=2027-03-02", nil).refused(400, sale.CodeInvalid).Field)
	listing := succeed(t, append(s.operatorEnv(), "TZ=UTC"), "payments", "list", "--from", "2027-03-02", "--before", "2027-03-03", "--limit", "2")
	assert.Equal(t, 2, strings.Count(listing, "799.00 CNY"))
	assert.Contains(t, listing, "--starting-after 2")
}

func TestAuditAccountsForMoney(t *testing.T) {
	s := openShop(t)
	id := s.newSale(2)
	order := s.buy("ann", id)
	for _, paymentID := range []string{"first", "second", "third"} {
		s.report("succeeded", order, paymentID).ok()
	}
	s.report("refunded", order, "third").ok()
	s.webhook(reportBody("succeeded", order.ID, "dollars", 5, "USD")).ok()
	s.webhook(reportBody("succeeded", "theirs", "stray", 7, "CNY")).ok()
	s.markPaid(s.buy("bob", s.newSale(1)), "elsewhere").ok()

	audit := s.audit(id)
	assert.True(t, audit.OK)
	assert.Equal(t, openapi.Money{Currency: "CNY", Received: 3 * 79900, Applied: 79900, Owed: 79900, Refunded: 79900}, audit.Money)
	assert.Equal(t, []openapi.Money{{Currency: "USD", Received: 5, Owed: 5}}, audit.OtherCurrencies)
	assert.Regexp(t, `(?s)received 2397.00 CNY: applied 799.00 CNY, owed 799.00 CNY.*stray +theirs +0.07 CNY`, s.run("audit", id))

	for damage, complaint := range map[string]string{
		"status = 'refund_due' WHERE id = 'first'": "its 0 applied", "status = 'applied' WHERE id = 'second'": "its 2 applied",
		"amount = 1 WHERE id = 'first'": "its 1 applied", "refunded = 1 WHERE id = 'third'": "accounted for",
	} {
		s.exec("CREATE TABLE sound AS SELECT number, status, amount, refunded FROM payments")
		s.exec("UPDATE payments SET " + damage)
		assert.Contains(t, strings.Join(s.audit(id).Problems, "\n"), complaint)
		s.exec("UPDATE payments p JOIN sound USING (number) SET p.status = sound.status, p.amount = sound.amount, p.refunded = sound.refunded")
		s.exec("DROP TABLE sound")
	}
}

func TestEverySecretCanHaveASuccessor(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	f, r := newFakeStripe(t, &s.config), newReceiver(t, &s.config)
	old, next := s.config, newShop(t).config
	const nextStripeSecret = "whsec_the_next_stripe_secret"
	s.config.SecondAdminKey, s.config.SecondJWTSecret = next.AdminKey, next.JWTSecret
	s.config.WebhookSecret, s.config.SigningSecret = next.WebhookSecret+","+old.WebhookSecret, next.SigningSecret+" "+old.SigningSecret
	s.config.StripeWebhookSecret += ", " + nextStripeSecret
	s.start(app.RoleAll)
	id := s.newSale(2)

	for i, config := range []app.Config{old, next} {
		s.config = config
		order := s.buy(fmt.Sprint(i), id)
		f.tell(s, completed, s.payAtStripe(f, order).object()).ok()
		s.report("succeeded", order, fmt.Sprint("twice-", i)).ok()
		r.await(t, s.events("order_id=" + order.ID)[0].Event.ID, 1) // it knows only the old signing secret
		f.secret = nextStripeSecret
	}
	s.config.WebhookSecret, s.config.AdminKey = webhook.GenerateSecret(), ""
	s.webhook("{}").refused(401, sale.CodeUnauthorized)
	s.admin(http.MethodGet, "/sales", nil).refused(401, sale.CodeUnauthorized)
}

func TestExampleShopShipsOnceAndPaysBack(t *testing.T) {
	checkExampleShop(t, func() (string, error) { return build("exampleshop", "seckill/docs/exampleshop") })
}

func checkExampleShop(t *testing.T, buildShop func() (path string, err error)) {
	addrs, err := servers.FreeAddrs(1)
	require.NoError(t, err)
	s := openShop(t, func(c *app.Config) {
		c.CheckoutURL, c.EventsURL = "http://"+addrs[0]+"/checkout", "http://"+addrs[0]+"/events"
	})
	path, err := buildShop()
	require.NoError(t, err)
	example := &servers.Process{
		Name: "exampleshop", Command: []string{path}, LogFile: filepath.Join(t.TempDir(), "log"), Probe: servers.ProbeHTTP("http://" + addrs[0] + "/pay/any"),
		Env: append(environment(&s.config), "SECKILL_URL="+s.api.url, "SHOP_LISTEN="+addrs[0]),
	}
	t.Cleanup(example.Kill)
	require.NoError(t, example.Start(t.Context()))
	post := func(to string) int {
		response, err := http.Post(to, "", strings.NewReader("{}"))
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return response.StatusCode
	}
	assert.Equal(t, 401, post(s.config.EventsURL))

	id := s.newSale(1)
	order := s.buy("ann", id)
	assert.Equal(t, 200, post(s.checkoutURL(order)))
	s.awaitEvents("delivery=delivered", 1)
	s.refund(order, true).ok()
	s.awaitPayments(order, sale.PaymentRefunded)
	s.awaitEvents("delivery=delivered", 3)
	s.run("events", "replay", "--order", order.ID)
	s.awaitEvents("delivery=delivered", 3)

	log, err := os.ReadFile(example.LogFile)
	require.NoError(t, err)
	for _, line := range []string{`ship 1 of "42" for ` + order.ID, "stop the parcel of " + order.ID, "pay back"} {
		assert.Equal(t, 1, strings.Count(string(log), line), "%s in %s", line, log)
	}
	assert.Equal(t, openapi.Money{Currency: "CNY", Received: 79900, Refunded: 79900}, s.audit(id).Money)
}
