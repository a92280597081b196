package e2e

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
	"seckill/app/sale"
)

// clusterRules are what the manual adds to the ACL on a cluster.
const clusterRules = "+cluster|shards +cluster|slots +command +asking"

// manualBlock returns the lines of the code block in that language from the manual's page on privileges.
func manualBlock(t *testing.T, language string) []string {
	page, err := os.ReadFile("../../docs/guides/hosting.md")
	require.NoError(t, err)
	_, block, found := strings.Cut(string(page), "```"+language+"\n")
	require.True(t, found)
	block, _, _ = strings.Cut(block, "\n```")
	return strings.Split(strings.ReplaceAll(block, "PASSWORD", stack.Password), "\n")
}

func grantRedis(t *testing.T, redis server, lines []string) {
	for _, line := range lines {
		var command []any
		for word := range strings.FieldsSeq(line) {
			command = append(command, word)
		}
		redis.tell(t, command...)
	}
}

// grantMySQL runs the manual's lines for a new user of the shop's database, and returns that user's DSN.
func (s *shop) grantMySQL(lines []string) string {
	user := "u" + rand.Text()
	ours := strings.NewReplacer("seckill.*", s.tenant.Name+".*", "seckill", user)
	for _, line := range lines {
		s.exec(ours.Replace(line))
	}
	return strings.Replace(s.tenant.MySQLDSN, servers.User, user, 1)
}

// grantRabbitMQ gives a new user the manual's permissions on the shop's virtual host, and returns that user's URL.
func (s *shop) grantRabbitMQ(lines []string) string {
	user, quoted := s.tenant.Name+"-least", strings.Split(lines[1], "'")
	for _, call := range []struct {
		path string
		body fields
	}{
		{"users/" + user, fields{"password": stack.Password, "tags": ""}},
		{"permissions/" + s.tenant.Name + "/" + user, fields{"configure": quoted[1], "write": quoted[3], "read": quoted[5]}},
	} {
		body, _ := json.Marshal(call.body)
		_, err := stack.Manage(s.t.Context(), http.MethodPut, call.path, string(body))
		require.NoError(s.t, err)
	}
	return strings.Replace(s.tenant.AMQPURL, servers.User, user, 1)
}

func TestWholeSaleRunsOnTheManualsLeastPrivileges(t *testing.T) {
	t.Parallel()
	t.Run("one Redis", func(t *testing.T) {
		t.Parallel()
		redis := startRedis(t, `save ""`)
		grantRedis(t, redis, manualBlock(t, "redis"))
		s := shopOn(t, redis, redis.url("seckill"))
		s.config.MySQLDSN = s.grantMySQL(manualBlock(t, "sql"))
		playWholeSale(s)
		assert.Empty(t, redisAt(t, redis.addr).ACLLog(t.Context(), 10).Val())
		s.passesDoctor()
	})
	t.Run("a cluster, without the optional lines", func(t *testing.T) {
		t.Parallel()
		shard, acl, grants := startLoneShard(t), manualBlock(t, "redis"), manualBlock(t, "sql")
		grantRedis(t, shard, append(acl[:len(acl)-1], "ACL SETUSER seckill "+clusterRules))
		s := shopOn(t, shard, strings.Replace(shard.url("seckill"), "redis", "redis+cluster", 1))
		s.config.MySQLDSN = s.grantMySQL(grants[:len(grants)-1])
		config, _ := s.configFor(app.RoleWorker)
		require.ErrorContains(t, refusalToStart(t, config), "CREATE command denied")
		_, err := app.Migrate(t.Context(), s.tenant.MySQLDSN, slog.New(slog.DiscardHandler))
		require.NoError(t, err)

		playWholeSale(s)
		for _, denial := range redisAt(t, shard.addr).ACLLog(t.Context(), 10).Val() {
			assert.Equal(t, "info", denial.Object)
		}
		s.passesDoctor()
	})
}

func (s *shop) passesDoctor() {
	report := doctor.Examine(s.t.Context(), doctor.Servers{
		RedisURL: s.config.RedisURL, AMQPURL: s.config.AMQPURL, MySQLDSN: s.config.MySQLDSN,
	})
	assert.True(s.t, report.OK, "%+v", report)
}

// playWholeSale goes through every feature that has statements, commands or queues of its own.
func playWholeSale(s *shop) {
	t := s.t
	s.config.AMQPURL = s.grantRabbitMQ(manualBlock(t, "sh"))
	s.config.SweepDelay = never // so that only the delay queue can expire an order
	sms := s.withSMS()
	s.start(app.RoleAll)

	sms.fail.Store(http.StatusBadRequest)
	s.askCode(annPhone)
	sms.fail.Store(0)
	s.resend(annPhone).ok()
	s.tryCode(annPhone, "000000")
	login := s.signIn(sms, annPhone)
	send(t, http.MethodGet, s.api.url+"/v1/orders", bearer(login.Token), nil).ok()

	seller := s.newSeller("Shoes")
	s.shopper("ann", http.MethodPut, "/v1/shops/"+seller+"/follow", nil).ok()
	id := s.newSale(2, fields{"shop_id": seller})
	s.subscribe("audit", "#", nil)
	lapsing := s.buy("ann", s.newSale(1, fields{"payment_window_seconds": outlastsRecording}))
	paid, cancelled := s.buy("ann", id), s.buy("bob", id)
	s.report("succeeded", paid, "pay-1").ok()
	s.join("cyd", id)
	s.act(cancelled, "cancel").ok()
	s.awaitOffer("cyd", id)
	s.setStock(id, 3).ok()
	s.refund(paid, true).ok()
	s.loseRedis(id)
	s.settles(id, units{available: 2, unpaid: 1})
	s.await(lapsing, sale.Expired)

	eventually(t, "events reach a queue", func() bool { return s.depth("audit") > 0 })
	s.publish("seckill.create", amqp.Publishing{Body: []byte("not JSON")})
	eventually(t, "the message is parked", func() bool { return len(s.parked()) == 1 })
	s.admin(http.MethodPost, "/parked/replay", nil).ok()
	assert.Less(t, s.admin(http.MethodDelete, "/sales/"+s.newSale(1), nil).status, http.StatusMultipleChoices)
}
