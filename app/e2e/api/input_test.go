package api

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
	"seckill/app/e2e/harness"
	"seckill/app/platform/webhook"
	"seckill/app/sale"
)

func TestBadOrdersNameTheCauseAndChangeNothing(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(5, fields{"max_quantity": 2})
	post := func(body string) harness.Response {
		return s.AsShopper("ann", http.MethodPost, "/v1/sales/"+id+"/orders", body)
	}
	for _, c := range []struct{ body, field, message string }{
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
		post(c.body).Invalid(c.field, c.message)
	}
	for _, size := range []int{65 << 10, 8 << 20} {
		assert.Contains(t, post(strings.Repeat(" ", size)).Refused(413, sale.CodeTooLarge).Detail, "65536 bytes")
	}
	s.AwaitUnits(id, units{Available: 5})
	post("\uFEFF{\r\n  \"quantity\": 2\r\n}\r\n").Order(202)
}

func TestBadSalesNameTheCauseAndChangeNothing(t *testing.T) {
	s := harness.OpenShop(t)
	items := func(list ...fields) fields { return fields{"items": list} }
	many := make([]fields, 101)
	for i := range many {
		many[i] = harness.Item(strconv.Itoa(i), 1)
	}
	for _, c := range []struct {
		change         fields
		field, message string
	}{
		{fields{"title": nil}, "title", "required"},
		{fields{"title": ""}, "title", "1 to 600 bytes"},
		{fields{"title": "a\x1b[2J"}, "title", "control"},
		{fields{"currency": "yuan"}, "currency", "ISO 4217"},
		{fields{"currency": ""}, "currency", "ISO 4217"},
		{fields{"starts_at": "2027-03-01T10:00:00"}, "starts_at", "with an offset"},
		{fields{"starts_at": "0001-01-01T00:00:00Z"}, "starts_at", "years"},
		{fields{"ends_at": harness.InFuture(-2 * time.Hour)}, "ends_at", "after starts_at"},
		{fields{"max_quantity": 0}, "max_quantity", "from 1 to"},
		{fields{"payment_window_seconds": 0}, "payment_window_seconds", "from 1 to 86400"},
		{fields{"payment_window_seconds": int64(1) << 55}, "payment_window_seconds", "from 1 to 86400"},
		{items(), "items", "at least one"},
		{items(many...), "items", "at most 100"},
		{items(harness.Item("a", 1), harness.Item("a", 1)), "items[1].sku", "twice"},
		{items(harness.Item("a\nb", 1)), "items[0].sku", "control"},
		{items(harness.Item("a", -1)), "items[0].stock", "from 0 to"},
		{items(fields{"sku": "a", "stock": 1}), "items[0].price", "required"},
		{items(fields{"sku": "a", "stock": 1, "price": 19.9}), "items[0].price", "whole number"},
		{items(fields{"sku": "a", "stock": 1, "price": int64(1) << 62}), "items[0].price", "from 0 to"},
		{
			fields{"max_quantity": 2, "items": []fields{{"sku": "a", "stock": 1, "price": int64(1) << 52}}}, "price",
			"max_quantity",
		},
		{items(fields{"sku": "a", "stock": 1, "price": 1, "colour": "red"}), "items[0].colour", "not a known field"},
	} {
		s.AsAdmin(http.MethodPost, "/sales", harness.SaleBody(1, c.change)).Invalid(c.field, c.message)
	}
	require.Zero(t, s.Count("SELECT COUNT(*) FROM sales"))

	id := s.NewSale(0, items(many[:100]...))
	s.PatchSale(id, fields{"test": true}).Invalid("test", "cannot change")
	s.PatchSale(id, fields{"title": "New", "max_quantity": -1}).Invalid("max_quantity", "from 1 to")
	assert.Equal(t, "春季 drop", s.AsAdmin(http.MethodGet, "/sales/"+id, nil).Sale().Title)
}

func TestBadParametersAndRoutes(t *testing.T) {
	s := harness.OpenShop(t)
	order := s.Buy("ann", s.NewSale(1))
	s.Get("/v1/sales?limit=0").Invalid("limit", "from 1 to 1000")
	s.Get("/v1/sales?limit=%ff").Invalid("limit", "")
	s.Get("/v1/sales?starting_after=7").Invalid("starting_after", "sale id")
	s.AsShopper("ann", http.MethodGet, "/v1/orders?starting_after=7", nil).Invalid("starting_after", "order id")
	s.AsAdmin(http.MethodGet, "/payments?status=lost", nil).Invalid("status", "unmatched")
	s.MarkPaid(order, "").Invalid("payment_id", "1 to 255")
	s.AsAdmin(http.MethodPost, "/orders/"+order.ID+"/refund", nil).Invalid("restock", "required")
	s.Get("/v2/sales").NotFound()
	s.Send(http.MethodPut, "/v1/sales", nil, nil).Refused(405, sale.CodeMethodNotAllowed)
	s.Send(http.MethodGet, "/v1/orders", harness.Bearer(strings.Repeat("x", 40_000)), nil).
		Refused(431, sale.CodeTooLarge)
}

// sendRaw sends bytes as they are, and returns the status of the response.
func sendRaw(s *harness.Shop, request string) int {
	s.T.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.API.URL, "http://"))
	require.NoError(s.T, err)
	defer conn.Close()
	_, err = io.WriteString(conn, request)
	require.NoError(s.T, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(s.T, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestUnusualHTTPRequestsAreHandled(t *testing.T) {
	s := harness.OpenShop(t)
	head := "POST /v1/sales/" + s.NewSale(1) + "/orders HTTP/1.1\r\nhost: x\r\nauthorization: bearer " +
		s.Token("ann") + "\r\n"
	assert.Equal(t, 202, sendRaw(s, head+"Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n1\r\n}\r\n0\r\n\r\n"))
	assert.Equal(t, 200, sendRaw(s, head+"\r\n"))
	assert.Equal(t, 413, sendRaw(s, head+"Transfer-Encoding: chunked\r\n\r\n100000\r\n"))
	assert.Equal(t, 400, sendRaw(s, "nonsense\r\n\r\n"))
	assert.Equal(t, 200, sendRaw(s, "GET /openapi.yaml HTTP/1.0\r\n\r\n"))
	for _, line := range []string{"OPTIONS *", "GET http://x", "CONNECT x:1"} {
		assert.Contains(t, []int{400, 404}, sendRaw(s, line+" HTTP/1.1\r\nHost: x\r\n\r\n"), line)
	}
	for _, path := range []string{"/v1//admin/sales", "/v1/sales/../admin/sales", "/v1/%61dmin/sales"} {
		assert.Equal(t, 404, sendRaw(s, "GET "+path+" HTTP/1.1\r\nHost: x\r\n\r\n"), path)
	}
}

func TestBadTokensNameTheCause(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1)
	soon := time.Now().Add(time.Hour)
	signed := func(method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
		token, err := jwt.NewWithClaims(method, claims).SignedString(key)
		require.NoError(t, err)
		return token
	}
	hs256 := func(claims jwt.MapClaims) string {
		return signed(jwt.SigningMethodHS256, []byte(s.Config.JWTSecret), claims)
	}
	good := jwt.MapClaims{"sub": "ann", "exp": soon.Unix()}
	for token, cause := range map[string]string{
		"":                "Authorization",
		s.Config.AdminKey: "well-formed",
		auth.ShopperSigner("another secret").Token("ann", soon):               "signature",
		auth.TestSigner("another key").Token("ann", soon):                     "signature",
		signed(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, good): "HS256",
		signed(jwt.SigningMethodHS512, []byte(s.Config.JWTSecret), good):      "HS256",

		hs256(jwt.MapClaims{"sub": "ann", "exp": time.Now().Unix() - 1}):           "expired",
		hs256(jwt.MapClaims{"sub": "ann", "exp": soon.Unix(), "nbf": soon.Unix()}): "not valid yet",
		hs256(jwt.MapClaims{"sub": "ann"}):                                         "exp",
		hs256(jwt.MapClaims{"sub": 7, "exp": soon.Unix()}):                         "sub must be a string",
		s.Token(""):                       "1 to 128 bytes",
		s.Token(strings.Repeat("x", 129)): "1 to 128 bytes",
	} {
		r := s.Send(http.MethodPost, "/v1/sales/"+id+"/orders", harness.Bearer(token), nil)
		assert.Contains(t, r.Refused(401, sale.CodeUnauthorized).Detail, cause)
	}
	s.AwaitUnits(id, units{Available: 1})
}

func TestEveryProtectedRouteRequiresItsCredentials(t *testing.T) {
	s := harness.OpenShop(t)
	guarded := 0
	for path, operations := range harness.Spec(t).Paths.Map() {
		for method, operation := range operations.Operations() {
			// An empty first requirement means that the token is optional.
			if operation.Security == nil || len((*operation.Security)[0]) == 0 {
				continue
			}
			guarded++
			wrongKind := s.Config.AdminKey
			if _, forAdmin := (*operation.Security)[0]["admin"]; forAdmin {
				wrongKind = s.Token("ann")
			}
			for _, header := range []http.Header{nil, harness.Bearer(wrongKind)} {
				s.Send(method, strings.ReplaceAll(path, "{id}", "sale_1"), header, nil).
					Refused(401, sale.CodeUnauthorized)
			}
		}
	}
	assert.GreaterOrEqual(t, guarded, 19)
}

func TestWebhookTakesOnlyAuthenticReports(t *testing.T) {
	s := harness.OpenShop(t)
	order := s.Buy("ann", s.NewSale(1))
	body := harness.PaymentReport("succeeded", order.ID, "pay-1", order.Amount, "CNY")
	signer, err := webhooks.NewWebhook(s.Config.WebhookSecret)
	require.NoError(t, err)
	old := time.Now().Add(-time.Hour)
	oldSignature, err := signer.Sign("msg_1", old, []byte(body))
	require.NoError(t, err)

	for _, header := range []http.Header{
		nil,
		harness.MustSecret(s.Config.SigningSecret).Sign("msg_1", []byte(body)),
		harness.MustSecret(s.Config.WebhookSecret).Sign("msg_1", []byte(body+" ")),
		{
			"Webhook-Id": {"msg_1"}, "Webhook-Timestamp": {strconv.FormatInt(old.Unix(), 10)},
			"Webhook-Signature": {oldSignature},
		},
	} {
		s.Send(http.MethodPost, "/v1/webhooks/payment", header, body).Refused(401, sale.CodeUnauthorized)
	}
	s.PostWebhook(`{"type": "customer.created", "data": [1]}`).OK()
	s.PostWebhook(harness.PaymentReport("succeeded", order.ID, "", 1, "CNY")).Invalid("data.payment_id", "1 to 255")
	s.PostWebhook(harness.PaymentReport("succeeded", order.ID, "pay-1", -1, "CNY")).Invalid("data.amount", "from 0 to")
	s.PostWebhook(strings.Replace(body, "79900", "99999999999999999999", 1)).Invalid("data.amount", "too large")
	assert.Empty(t, listPayments(s, "").Data)

	s.PostWebhook(strings.Replace(body, `"data":{`, `"timestamp":"now","data":{"fee":3,`, 1)).OK()
	assert.Equal(t, sale.Paid, s.ReadOrder(order).Status)
}

func TestBadSettingsStopTheServiceByName(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	wrongPassword := func(url string) string { return strings.Replace(url, harness.Stack.Password, "hunter2", 1) }
	for _, c := range []struct {
		setting string
		damage  func(*app.Config)
	}{
		{"SECKILL_ADMIN_KEY", func(c *app.Config) { c.AdminKey = "" }},
		{"SECKILL_ADMIN_KEY", func(c *app.Config) { c.AdminKey = "hunter2" }},
		{"SECKILL_JWT_SECRET", func(c *app.Config) { c.JWTSecret = "" }},
		{"SECKILL_JWT_SECRET", func(c *app.Config) { c.JWTSecret = c.JWTSecret[:31] }},
		{"SECKILL_WEBHOOK_SECRET", func(c *app.Config) { c.WebhookSecret = "whsec_c2hvcnQ=" }},
		{"SECKILL_WEBHOOK_SECRET", func(c *app.Config) {
			c.WebhookSecret = strings.TrimPrefix(webhook.GenerateSecret(), "whsec_")
		}},
		{"SECKILL_SIGNING_SECRET", func(c *app.Config) { c.SigningSecret = c.WebhookSecret }},
		{"SECKILL_SIGNING_SECRET", func(c *app.Config) {
			c.SigningSecret, c.CheckoutURL = "", "https://shop.example/pay"
		}},
		{"SECKILL_CHECKOUT_URL", func(c *app.Config) { c.CheckoutURL = "shop.example/pay" }},
		{"SECKILL_SIGNING_SECRET", func(c *app.Config) { c.SigningSecret += "," + c.WebhookSecret }},
		{"SECKILL_SIGNING_SECRET", func(c *app.Config) {
			c.SigningSecret, c.EventsURL = "", "https://shop.example/events"
		}},
		{"SECKILL_EVENTS_URL", func(c *app.Config) { c.EventsURL = "shop.example/events" }},
		{"SECKILL_ADMIN_KEY_2", func(c *app.Config) { c.SecondAdminKey = "hunter2" }},
		{"SECKILL_TIME_ZONE", func(c *app.Config) { c.TimeZone = "Beijing" }},
		{"SECKILL_SIGNING_SECRET", func(c *app.Config) { c.SMSURL, c.SigningSecret = "https://shop.example/sms", "" }},
		{"SECKILL_PHONE_HOME", func(c *app.Config) { c.SMSURL, c.PhoneHome = "https://shop.example/sms", "86" }},
		{"SECKILL_JWKS_URL", func(c *app.Config) {
			c.JWKSURL, c.JWKSIssuer, c.JWKSAudience = "http://shop.example/keys", "a", "b"
		}},
		{"SECKILL_JWKS_AUDIENCE", func(c *app.Config) { c.JWKSURL, c.JWKSIssuer = "https://shop.example/keys", "a" }},
		{"SECKILL_JWT_SECRET_2", func(c *app.Config) { c.SecondJWTSecret = "hunter2" }},
		{"SECKILL_STRIPE_KEY must", func(c *app.Config) { c.StripeKey = "pk_test_hunter2" }},
		{"SECKILL_STRIPE_WEBHOOK_SECRET", func(c *app.Config) { c.StripeKey = harness.StripeTestKey }},
		{"SECKILL_STRIPE_WEBHOOK_SECRET", func(c *app.Config) { c.StripeWebhookSecret = "hunter2" }},
		{"SECKILL_STRIPE_SUCCESS_URL", func(c *app.Config) { c.StripeKey = harness.StripeTestKey }},
		{`SECKILL_STRIPE_METHODS has "sepa_debit"`, func(c *app.Config) {
			c.StripeKey, c.StripeMethods = harness.StripeTestKey, []string{"card", "sepa_debit"}
		}},
		{"SECKILL_STRIPE_SHIP_TO", func(c *app.Config) {
			c.StripeKey, c.StripeShipTo = harness.StripeTestKey, []string{"China"}
		}},
		{"SECKILL_CORS_ORIGINS", func(c *app.Config) { c.CORSOrigins = []string{"https://shop.example/drops"} }},
		{"SECKILL_CORS_ORIGINS", func(c *app.Config) { c.CORSOrigins = []string{"*"} }},
		{"SECKILL_TRUSTED_PROXIES", func(c *app.Config) { c.TrustedProxies = []string{"ingress"} }},
		{"SECKILL_RATE_ADDRESS", func(c *app.Config) { c.RateAddress = -1 }},
		{"SECKILL_RATE_SHOPPER", func(c *app.Config) { c.RateShopper = 0 }},
		{"SECKILL_MYSQL_DSN", func(c *app.Config) { c.MySQLDSN = "" }},
		{"SECKILL_MYSQL_DSN", func(c *app.Config) { c.MySQLDSN = harness.Stack.MySQLDSN("") }},
		{"SECKILL_MYSQL_DSN", func(c *app.Config) { c.MySQLDSN = harness.Stack.MySQLDSN("absent") }},
		{"SECKILL_MYSQL_DSN", func(c *app.Config) { c.MySQLDSN = wrongPassword(c.MySQLDSN) }},
		{"SECKILL_REDIS_URL", func(c *app.Config) { c.RedisURL = "redis://:hunter2%@127.0.0.1" }},
		{"SECKILL_REDIS_URL", func(c *app.Config) { c.RedisURL = wrongPassword(c.RedisURL) }},
		{"SECKILL_AMQP_URL", func(c *app.Config) { c.AMQPURL = "amqp://a:hunter2%@127.0.0.1" }},
		{"SECKILL_AMQP_URL", func(c *app.Config) { c.AMQPURL = wrongPassword(c.AMQPURL) }},
		{"SECKILL_AMQP_URL", func(c *app.Config) { c.AMQPURL = harness.Stack.AMQPURL("absent") }},
		{"SECKILL_LISTEN", func(c *app.Config) { c.Listen = harness.Stack.RedisAddr }},
	} {
		config, _ := s.ConfigFor(app.RoleAll)
		c.damage(&config)
		err := startupError(t, config)
		require.ErrorContains(t, err, c.setting, "%+v", config)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

// startupError runs the service, and returns why it did not start. It is nil if the service starts or keeps trying.
func startupError(t *testing.T, config app.Config) error {
	ctx, cancel := context.WithTimeout(t.Context(), harness.Timeout)
	defer cancel()
	return app.Run(ctx, config, slog.New(slog.DiscardHandler), cancel)
}
