package api

import (
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/dev/servers"
	"seckill/app/doctor"
	"seckill/app/e2e/harness"
	"seckill/app/sale"
)

// clusterRules are what the manual adds to the ACL on a cluster.
const clusterRules = "+cluster|shards +cluster|slots +command +asking"

// manualBlock returns the lines of the code block in that language from the manual's page on privileges.
func manualBlock(t *testing.T, language string) []string {
	page, err := os.ReadFile(harness.RepoPath("docs/guides/hosting.md"))
	require.NoError(t, err)
	_, block, found := strings.Cut(string(page), "```"+language+"\n")
	require.True(t, found)
	block, _, _ = strings.Cut(block, "\n```")
	return strings.Split(strings.ReplaceAll(block, "PASSWORD", harness.Stack.Password), "\n")
}

func grantRedis(t *testing.T, redis harness.Server, lines []string) {
	for _, line := range lines {
		var command []any
		for word := range strings.FieldsSeq(line) {
			command = append(command, word)
		}
		redis.Do(t, command...)
	}
}

// grantMySQL runs the manual's lines for a new user of the shop's database, and returns that user's DSN.
func grantMySQL(s *harness.Shop, lines []string) string {
	user := "u" + rand.Text()
	ours := strings.NewReplacer("seckill.*", s.Tenant.Name+".*", "seckill", user)
	for _, line := range lines {
		s.Exec(ours.Replace(line))
	}
	return strings.Replace(s.Tenant.MySQLDSN, servers.User, user, 1)
}

// grantRabbitMQ gives a new user the manual's permissions on the shop's virtual host, and returns that user's URL.
func grantRabbitMQ(s *harness.Shop, lines []string) string {
	user := s.Tenant.Name + "-least"
	quoted := strings.Split(lines[1], "'")
	for _, call := range []struct {
		path string
		body fields
	}{
		{"users/" + user, fields{"password": harness.Stack.Password, "tags": ""}},
		{
			"permissions/" + s.Tenant.Name + "/" + user,
			fields{"configure": quoted[1], "write": quoted[3], "read": quoted[5]},
		},
	} {
		body, _ := json.Marshal(call.body)
		_, err := harness.Stack.Manage(s.T.Context(), http.MethodPut, call.path, string(body))
		require.NoError(s.T, err)
	}
	return strings.Replace(s.Tenant.AMQPURL, servers.User, user, 1)
}

func TestWholeSaleRunsOnTheManualsLeastPrivileges(t *testing.T) {
	t.Parallel()
	t.Run("one Redis", func(t *testing.T) {
		t.Parallel()
		redis := harness.StartRedis(t, `save ""`)
		grantRedis(t, redis, manualBlock(t, "redis"))
		s := shopOn(t, redis, redis.URL("seckill"))
		s.Config.MySQLDSN = grantMySQL(s, manualBlock(t, "sql"))
		runWholeSale(s)
		assert.Empty(t, harness.RedisClient(t, redis.Addr).ACLLog(t.Context(), 10).Val())
		assertDoctorPasses(s)
	})
	t.Run("a cluster, without the optional lines", func(t *testing.T) {
		t.Parallel()
		shard := startLoneShard(t)
		acl := manualBlock(t, "redis")
		grants := manualBlock(t, "sql")
		grantRedis(t, shard, append(acl[:len(acl)-1], "ACL SETUSER seckill "+clusterRules))
		s := shopOn(t, shard, strings.Replace(shard.URL("seckill"), "redis", "redis+cluster", 1))
		s.Config.MySQLDSN = grantMySQL(s, grants[:len(grants)-1])
		config, _ := s.ConfigFor(app.RoleWorker)
		require.ErrorContains(t, startupError(t, config), "CREATE command denied")
		_, err := app.Migrate(t.Context(), s.Tenant.MySQLDSN, slog.New(slog.DiscardHandler))
		require.NoError(t, err)

		runWholeSale(s)
		for _, denial := range harness.RedisClient(t, shard.Addr).ACLLog(t.Context(), 10).Val() {
			assert.Equal(t, "info", denial.Object)
		}
		assertDoctorPasses(s)
	})
}

func assertDoctorPasses(s *harness.Shop) {
	report := doctor.Run(s.T.Context(), doctor.Servers{
		RedisURL: s.Config.RedisURL, AMQPURL: s.Config.AMQPURL, MySQLDSN: s.Config.MySQLDSN,
	})
	assert.True(s.T, report.OK, "%+v", report)
}

// runWholeSale goes through every feature that has statements, commands or queues of its own.
func runWholeSale(s *harness.Shop) {
	t := s.T
	s.Config.AMQPURL = grantRabbitMQ(s, manualBlock(t, "sh"))
	s.Config.SweepDelay = harness.Never // so that only the delay queue can expire an order
	sms := s.WithSMS()
	s.Start(app.RoleAll)

	sms.FailWith.Store(http.StatusBadRequest)
	s.RequestCode(annPhone)
	sms.FailWith.Store(0)
	s.ResendCode(annPhone).OK()
	s.TryCode(annPhone, "000000")
	login := s.SignIn(sms, annPhone)
	s.Send(http.MethodGet, "/v1/orders", harness.Bearer(login.Token), nil).OK()

	seller := newSeller(s, "Shoes")
	s.AsShopper("ann", http.MethodPut, "/v1/shops/"+seller+"/follow", nil).OK()
	id := s.NewSale(2, fields{"shop_id": seller})
	s.Subscribe("audit", "#", nil)
	lapsing := s.Buy("ann", s.NewSale(1, fields{"payment_window_seconds": harness.SafeWindowSeconds}))
	paid, cancelled := s.Buy("ann", id), s.Buy("bob", id)
	s.ReportPayment("succeeded", paid, "pay-1").OK()
	s.Join("cyd", id)
	s.OrderAction(cancelled, "cancel").OK()
	s.AwaitOffer("cyd", id)
	s.SetStock(id, 3).OK()
	s.Refund(paid, true).OK()
	s.DeleteGate(id)
	s.AwaitUnits(id, units{Available: 2, Unpaid: 1})
	s.AwaitStatus(lapsing, sale.Expired)

	harness.Eventually(t, "events reach a queue", func() bool { return s.QueueDepth("audit") > 0 })
	s.Publish("seckill.create", amqp.Publishing{Body: []byte("not JSON")})
	harness.Eventually(t, "the message is parked", func() bool { return len(listParked(s)) == 1 })
	s.AsAdmin(http.MethodPost, "/parked/replay", nil).OK()
	assert.Less(t, s.AsAdmin(http.MethodDelete, "/sales/"+s.NewSale(1), nil).Status, http.StatusMultipleChoices)
}
