package e2e

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/auth"
	"seckill/app/platform/webhook"
	"seckill/app/sale"
)

func (r reply) invalid(field, complaint string) {
	r.t.Helper()
	problem := r.refused(http.StatusBadRequest, sale.CodeInvalid)
	assert.Equal(r.t, field, problem.Field, problem.Detail)
	assert.Contains(r.t, problem.Detail, field)
	assert.Contains(r.t, problem.Detail, complaint)
}

func TestBadOrdersNameTheCauseAndChangeNothing(t *testing.T) {
	s := openShop(t)
	id := s.newSale(5, fields{"max_quantity": 2})
	post := func(body string) reply { return s.shopper("ann", http.MethodPost, "/v1/sales/"+id+"/orders", body) }
	for _, c := range []struct{ body, field, complaint string }{
		{`{"quantity": 1`, "body", "not valid JSON"},
		{`{} {}`, "body", "not valid JSON"},
		{"{\"sku\": \"\xff\"}", "body", "UTF-8"},
		{`[]`, "body", "JSON object"},
		{`{"quantiy": 1}`, "quantiy", "not a known field"},
		{`{"": 1}`, `""`, "not a known field"},
		{`{"Quantity": 1}`, "Quantity", "not a known field"},
		{`{"quantity": 1, "quantity": 2}`, "quantity", "twice"},
		{`{"quantity": 0}`, "quantity", "from 1 to"},
		{`{"quantity": -1}`, "quantity", "from 1 to"},
		{`{"quantity": 3}`, "quantity", "max_quantity"},
		{`{"quantity": 2147483648}`, "quantity", "from 1 to"},
		{`{"quantity": 99999999999999999999}`, "quantity", "too large"},
		{`{"quantity": 1.5}`, "quantity", "whole number"},
		{`{"quantity": "1"}`, "quantity", "whole number"},
		{`{"sku": 42}`, "sku", "string"},
		{`{"sku": "43"}`, "sku", "not an item"},
		{`{"metadata": "note"}`, "metadata", "JSON object"},
		{`{"metadata": {"note": "` + strings.Repeat("x", 2048) + `"}}`, "metadata", "2048 bytes"},
		{`{"metadata": ` + strings.Repeat("[", 60_000), "body", "not valid JSON"},
	} {
		post(c.body).invalid(c.field, c.complaint)
	}
	for _, size := range []int{65 << 10, 8 << 20} {
		assert.Contains(t, post(strings.Repeat(" ", size)).refused(413, sale.CodeTooLarge).Detail, "65536 bytes")
	}
	s.settles(id, units{available: 5})
	post("\uFEFF{\r\n  \"quantity\": 2\r\n}\r\n").order(202)
}

func TestBadSalesNameTheCauseAndChangeNothing(t *testing.T) {
	s := openShop(t)
	items := func(list ...fields) fields { return fields{"items": list} }
	many := make([]fields, 101)
	for i := range many {
		many[i] = item(strconv.Itoa(i), 1)
	}
	for _, c := range []struct {
		change           fields
		field, complaint string
	}{
		{fields{"title": nil}, "title", "required"},
		{fields{"title": ""}, "title", "1 to 600 bytes"},
		{fields{"title": "a\x1b[2J"}, "title", "control"},
		{fields{"currency": "yuan"}, "currency", "ISO 4217"},
		{fields{"currency": ""}, "currency", "ISO 4217"},
		{fields{"starts_at": "2027-03-01T10:00:00"}, "starts_at", "with an offset"},
		{fields{"starts_at": "0001-01-01T00:00:00Z"}, "starts_at", "years"},
		{fields{"ends_at": inFuture(-2 * time.Hour)}, "ends_at", "after starts_at"},
		{fields{"max_quantity": 0}, "max_quantity", "from 1 to"},
		{fields{"payment_window_seconds": 0}, "payment_window_seconds", "from 1 to 86400"},
		{fields{"payment_window_seconds": int64(1) << 55}, "payment_window_seconds", "from 1 to 86400"},
		{items(), "items", "at least one"},
		{items(many...), "items", "at most 100"},
		{items(item("a", 1), item("a", 1)), "items[1].sku", "twice"},
		{items(item("a\nb", 1)), "items[0].sku", "control"},
		{items(item("a", -1)), "items[0].stock", "from 0 to"},
		{items(fields{"sku": "a", "stock": 1}), "items[0].price", "required"},
		{items(fields{"sku": "a", "stock": 1, "price": 19.9}), "items[0].price", "whole number"},
		{items(fields{"sku": "a", "stock": 1, "price": int64(1) << 62}), "items[0].price", "from 0 to"},
		{fields{"max_quantity": 2, "items": []fields{{"sku": "a", "stock": 1, "price": int64(1) << 52}}}, "price", "max_quantity"},
		{items(fields{"sku": "a", "stock": 1, "price": 1, "colour": "red"}), "items[0].colour", "not a known field"},
	} {
		s.admin(http.MethodPost, "/sales", saleBody(1, c.change)).invalid(c.field, c.complaint)
	}
	require.Zero(t, s.count("SELECT COUNT(*) FROM sales"))

	id := s.newSale(0, items(many[:100]...))
	s.patch(id, fields{"test": true}).invalid("test", "cannot change")
	s.patch(id, fields{"title": "New", "max_quantity": -1}).invalid("max_quantity", "from 1 to")
	assert.Equal(t, "春季 drop", s.admin(http.MethodGet, "/sales/"+id, nil).sale().Title)
}

func TestBadParametersAndRoutes(t *testing.T) {
	s := openShop(t)
	order := s.buy("ann", s.newSale(1))
	s.public("/v1/sales?limit=0").invalid("limit", "from 1 to 1000")
	s.public("/v1/sales?limit=%ff").invalid("limit", "")
	s.public("/v1/sales?starting_after=7").invalid("starting_after", "sale id")
	s.shopper("ann", http.MethodGet, "/v1/orders?starting_after=7", nil).invalid("starting_after", "order id")
	s.admin(http.MethodGet, "/payments?status=lost", nil).invalid("status", "unmatched")
	s.markPaid(order, "").invalid("payment_id", "1 to 255")
	s.admin(http.MethodPost, "/orders/"+order.ID+"/refund", nil).invalid("restock", "required")
	s.public("/v2/sales").notFound()
	send(t, http.MethodPut, s.api.url+"/v1/sales", nil, nil).refused(405, sale.CodeMethodNotAllowed)
	send(t, http.MethodGet, s.api.url+"/v1/orders", bearer(strings.Repeat("x", 40_000)), nil).refused(431, sale.CodeTooLarge)
}

// raw sends bytes as they are, and returns the status of the answer.
func (s *shop) raw(request string) int {
	s.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.api.url, "http://"))
	require.NoError(s.t, err)
	defer conn.Close()
	_, err = io.WriteString(conn, request)
	require.NoError(s.t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(s.t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestOtherWaysOfSpeakingHTTP(t *testing.T) {
	s := openShop(t)
	head := "POST /v1/sales/" + s.newSale(1) + "/orders HTTP/1.1\r\nhost: x\r\nauthorization: bearer " + s.token("ann") + "\r\n"
	assert.Equal(t, 202, s.raw(head+"Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n1\r\n}\r\n0\r\n\r\n"))
	assert.Equal(t, 200, s.raw(head+"\r\n"))
	assert.Equal(t, 413, s.raw(head+"Transfer-Encoding: chunked\r\n\r\n100000\r\n"))
	assert.Equal(t, 400, s.raw("nonsense\r\n\r\n"))
	assert.Equal(t, 200, s.raw("GET /openapi.yaml HTTP/1.0\r\n\r\n"))
	for _, line := range []string{"OPTIONS *", "GET http://x", "CONNECT x:1"} {
		assert.Contains(t, []int{400, 404}, s.raw(line+" HTTP/1.1\r\nHost: x\r\n\r\n"), line)
	}
	for _, path := range []string{"/v1//admin/sales", "/v1/sales/../admin/sales", "/v1/%61dmin/sales"} {
		assert.Equal(t, 404, s.raw("GET "+path+" HTTP/1.1\r\nHost: x\r\n\r\n"), path)
	}
}

func TestBadTokensNameTheCause(t *testing.T) {
	s := openShop(t)
	id := s.newSale(1)
	soon := time.Now().Add(time.Hour)
	signed := func(method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
		token, err := jwt.NewWithClaims(method, claims).SignedString(key)
		require.NoError(t, err)
		return token
	}
	hs256 := func(claims jwt.MapClaims) string {
		return signed(jwt.SigningMethodHS256, []byte(s.config.JWTSecret), claims)
	}
	good := jwt.MapClaims{"sub": "ann", "exp": soon.Unix()}
	for token, cause := range map[string]string{
		"":                "Authorization",
		s.config.AdminKey: "well-formed",
		auth.ShopperSigner("another secret").Token("ann", soon):               "signature",
		auth.TestSigner("another key").Token("ann", soon):                     "signature",
		signed(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, good): "HS256",
		signed(jwt.SigningMethodHS512, []byte(s.config.JWTSecret), good):      "HS256",

		hs256(jwt.MapClaims{"sub": "ann", "exp": time.Now().Unix() - 1}):           "expired",
		hs256(jwt.MapClaims{"sub": "ann", "exp": soon.Unix(), "nbf": soon.Unix()}): "not valid yet",
		hs256(jwt.MapClaims{"sub": "ann"}):                                         "exp",
		hs256(jwt.MapClaims{"sub": 7, "exp": soon.Unix()}):                         "sub must be a string",
		s.token(""):                       "1 to 128 bytes",
		s.token(strings.Repeat("x", 129)): "1 to 128 bytes",
	} {
		r := send(t, http.MethodPost, s.api.url+"/v1/sales/"+id+"/orders", bearer(token), nil)
		assert.Contains(t, r.refused(401, sale.CodeUnauthorized).Detail, cause)
	}
	s.settles(id, units{available: 1})
}

func TestEveryGuardedRouteRefusesStrangers(t *testing.T) {
	s := openShop(t)
	guarded := 0
	for path, operations := range mustSpec(t).Paths.Map() {
		for method, operation := range operations.Operations() {
			if operation.Security == nil {
				continue
			}
			guarded++
			wrongKind := s.config.AdminKey
			if _, forAdmin := (*operation.Security)[0]["admin"]; forAdmin {
				wrongKind = s.token("ann")
			}
			for _, header := range []http.Header{nil, bearer(wrongKind)} {
				send(t, method, s.api.url+strings.ReplaceAll(path, "{id}", "sale_1"), header, nil).refused(401, sale.CodeUnauthorized)
			}
		}
	}
	assert.GreaterOrEqual(t, guarded, 19)
}

func TestWebhookTakesOnlyAuthenticReports(t *testing.T) {
	s := openShop(t)
	order := s.buy("ann", s.newSale(1))
	body := reportBody("succeeded", order.ID, "pay-1", order.Amount, "CNY")
	signer, err := webhooks.NewWebhook(s.config.WebhookSecret)
	require.NoError(t, err)
	old := time.Now().Add(-time.Hour)
	oldSignature, err := signer.Sign("msg_1", old, []byte(body))
	require.NoError(t, err)

	for _, header := range []http.Header{
		nil,
		mustSecret(s.config.SigningSecret).Sign("msg_1", []byte(body)),
		mustSecret(s.config.WebhookSecret).Sign("msg_1", []byte(body+" ")),
		{"Webhook-Id": {"msg_1"}, "Webhook-Timestamp": {strconv.FormatInt(old.Unix(), 10)}, "Webhook-Signature": {oldSignature}},
	} {
		send(t, http.MethodPost, s.api.url+"/v1/webhooks/payment", header, body).refused(401, sale.CodeUnauthorized)
	}
	s.webhook(`{"type": "customer.created", "data": [1]}`).ok()
	s.webhook(reportBody("succeeded", order.ID, "", 1, "CNY")).invalid("data.payment_id", "1 to 255")
	s.webhook(reportBody("succeeded", order.ID, "pay-1", -1, "CNY")).invalid("data.amount", "from 0 to")
	s.webhook(strings.Replace(body, "79900", "99999999999999999999", 1)).invalid("data.amount", "too large")
	assert.Empty(t, s.payments("").Data)

	s.webhook(strings.Replace(body, `"data":{`, `"timestamp":"now","data":{"fee":3,`, 1)).ok()
	assert.Equal(t, sale.Paid, s.read(order).Status)
}

func TestBadSettingsStopTheServiceByName(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	wrongPassword := func(url string) string { return strings.Replace(url, stack.Password, "hunter2", 1) }
	for _, c := range []struct {
		setting string
		spoil   func(*app.Config)
	}{
		{"SECKILL_ADMIN_KEY", func(c *app.Config) { c.AdminKey = "" }},
		{"SECKILL_ADMIN_KEY", func(c *app.Config) { c.AdminKey = "hunter2" }},
		{"SECKILL_JWT_SECRET", func(c *app.Config) { c.JWTSecret = "" }},
		{"SECKILL_JWT_SECRET", func(c *app.Config) { c.JWTSecret = c.JWTSecret[:31] }},
		{"SECKILL_WEBHOOK_SECRET", func(c *app.Config) { c.WebhookSecret = "whsec_c2hvcnQ=" }},
		{"SECKILL_WEBHOOK_SECRET", func(c *app.Config) { c.WebhookSecret = strings.TrimPrefix(webhook.GenerateSecret(), "whsec_") }},
		{"SECKILL_SIGNING_SECRET", func(c *app.Config) { c.SigningSecret = c.WebhookSecret }},
		{"SECKILL_SIGNING_SECRET", func(c *app.Config) { c.SigningSecret, c.CheckoutURL = "", "https://shop.example/pay" }},
		{"SECKILL_CHECKOUT_URL", func(c *app.Config) { c.CheckoutURL = "shop.example/pay" }},
		{"SECKILL_SIGNING_SECRET", func(c *app.Config) { c.SigningSecret += "," + c.WebhookSecret }},
		{"SECKILL_SIGNING_SECRET", func(c *app.Config) { c.SigningSecret, c.EventsURL = "", "https://shop.example/events" }},
		{"SECKILL_EVENTS_URL", func(c *app.Config) { c.EventsURL = "shop.example/events" }},
		{"SECKILL_ADMIN_KEY_2", func(c *app.Config) { c.SecondAdminKey = "hunter2" }},
		{"SECKILL_TIME_ZONE", func(c *app.Config) { c.TimeZone = "Beijing" }},
		{"SECKILL_SIGNING_SECRET", func(c *app.Config) { c.SMSURL, c.SigningSecret = "https://shop.example/sms", "" }},
		{"SECKILL_PHONE_HOME", func(c *app.Config) { c.SMSURL, c.PhoneHome = "https://shop.example/sms", "86" }},
		{"SECKILL_JWKS_URL", func(c *app.Config) { c.JWKSURL, c.JWKSIssuer, c.JWKSAudience = "http://shop.example/keys", "a", "b" }},
		{"SECKILL_JWKS_AUDIENCE", func(c *app.Config) { c.JWKSURL, c.JWKSIssuer = "https://shop.example/keys", "a" }},
		{"SECKILL_JWT_SECRET_2", func(c *app.Config) { c.SecondJWTSecret = "hunter2" }},
		{"SECKILL_STRIPE_KEY must", func(c *app.Config) { c.StripeKey = "pk_test_hunter2" }},
		{"SECKILL_STRIPE_WEBHOOK_SECRET", func(c *app.Config) { c.StripeKey = stripeTestKey }},
		{"SECKILL_STRIPE_WEBHOOK_SECRET", func(c *app.Config) { c.StripeWebhookSecret = "hunter2" }},
		{"SECKILL_STRIPE_SUCCESS_URL", func(c *app.Config) { c.StripeKey = stripeTestKey }},
		{`SECKILL_STRIPE_METHODS has "sepa_debit"`, func(c *app.Config) { c.StripeKey, c.StripeMethods = stripeTestKey, []string{"card", "sepa_debit"} }},
		{"SECKILL_STRIPE_SHIP_TO", func(c *app.Config) { c.StripeKey, c.StripeShipTo = stripeTestKey, []string{"China"} }},
		{"SECKILL_CORS_ORIGINS", func(c *app.Config) { c.CORSOrigins = []string{"https://shop.example/drops"} }},
		{"SECKILL_CORS_ORIGINS", func(c *app.Config) { c.CORSOrigins = []string{"*"} }},
		{"SECKILL_TRUSTED_PROXIES", func(c *app.Config) { c.TrustedProxies = []string{"ingress"} }},
		{"SECKILL_RATE_ADDRESS", func(c *app.Config) { c.RateAddress = -1 }},
		{"SECKILL_RATE_SHOPPER", func(c *app.Config) { c.RateShopper = 0 }},
		{"SECKILL_MYSQL_DSN", func(c *app.Config) { c.MySQLDSN = "" }},
		{"SECKILL_MYSQL_DSN", func(c *app.Config) { c.MySQLDSN = stack.MySQLDSN("") }},
		{"SECKILL_MYSQL_DSN", func(c *app.Config) { c.MySQLDSN = stack.MySQLDSN("absent") }},
		{"SECKILL_MYSQL_DSN", func(c *app.Config) { c.MySQLDSN = wrongPassword(c.MySQLDSN) }},
		{"SECKILL_REDIS_URL", func(c *app.Config) { c.RedisURL = "redis://:hunter2%@127.0.0.1" }},
		{"SECKILL_REDIS_URL", func(c *app.Config) { c.RedisURL = wrongPassword(c.RedisURL) }},
		{"SECKILL_AMQP_URL", func(c *app.Config) { c.AMQPURL = "amqp://a:hunter2%@127.0.0.1" }},
		{"SECKILL_AMQP_URL", func(c *app.Config) { c.AMQPURL = wrongPassword(c.AMQPURL) }},
		{"SECKILL_AMQP_URL", func(c *app.Config) { c.AMQPURL = stack.AMQPURL("absent") }},
		{"SECKILL_LISTEN", func(c *app.Config) { c.Listen = stack.RedisAddr }},
	} {
		config, _ := s.configFor(app.RoleAll)
		c.spoil(&config)
		err := refusalToStart(t, config)
		require.ErrorContains(t, err, c.setting, "%+v", config)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

// refusalToStart returns nil if the service starts, or is still trying after a while.
func refusalToStart(t *testing.T, config app.Config) error {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	return app.Run(ctx, config, slog.New(slog.DiscardHandler), cancel)
}
