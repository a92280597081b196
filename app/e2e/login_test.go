package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/openapi"
	"seckill/app/sale"
)

const annPhone = "+8613800138000"

// An smsGateway is the shop's SMS endpoint.
type smsGateway struct {
	codes      sync.Map // by number
	sent, fail atomic.Int64
}

// withSMS turns phone login on. Call it before a process starts.
func (s *shop) withSMS() *smsGateway {
	gateway := &smsGateway{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var message struct {
			Type string
			Data struct{ Phone, Code string }
		}
		assert.NoError(s.t, mustSecret(s.config.SigningSecret).Verify(body, r.Header))
		assert.NoError(s.t, json.Unmarshal(body, &message))
		assert.Equal(s.t, "login.code", message.Type)
		if status := gateway.fail.Load(); status != 0 {
			w.WriteHeader(int(status))
			return
		}
		gateway.codes.Store(message.Data.Phone, message.Data.Code)
		gateway.sent.Add(1)
	}))
	s.t.Cleanup(server.Close)
	s.config.SMSURL = server.URL
	return gateway
}

// code is the last that was sent to a number in E.164, or empty.
func (g *smsGateway) code(phone string) string {
	code, _ := g.codes.Load(phone)
	text, _ := code.(string)
	return text
}

func openPhoneShop(t *testing.T, adjust ...func(*app.Config)) (*shop, *smsGateway) {
	t.Parallel()
	s := newShop(t)
	gateway := s.withSMS()
	for _, change := range adjust {
		change(&s.config)
	}
	s.start(app.RoleAll)
	return s, gateway
}

func (s *shop) askCode(phone string, forwardedFor ...string) reply {
	s.t.Helper()
	return send(s.t, http.MethodPost, s.api.url+"/v1/login/codes", http.Header{"X-Forwarded-For": forwardedFor}, fields{"phone": phone})
}

func (s *shop) tryCode(phone, code string) reply {
	s.t.Helper()
	return send(s.t, http.MethodPost, s.api.url+"/v1/login", nil, fields{"phone": phone, "code": code})
}

func (s *shop) phoneKey(phone, name string) string {
	return "seckill:" + s.installation() + ":phone:{" + phone + "}:" + name
}

// resend asks as if the minute since the last code were over.
func (s *shop) resend(phone string) reply {
	s.t.Helper()
	require.NoError(s.t, s.redis.Del(s.t.Context(), s.phoneKey(phone, "resend")).Err())
	return s.askCode(phone)
}

func (s *shop) signIn(gateway *smsGateway, phone string) openapi.Login {
	s.t.Helper()
	s.resend(phone).ok()
	return as[openapi.Login](s.tryCode(phone, gateway.code(phone)), http.StatusOK)
}

func (r reply) unauthorized() openapi.Problem {
	r.t.Helper()
	return r.refused(http.StatusUnauthorized, sale.CodeUnauthorized)
}

// limited returns the seconds of Retry-After.
func (r reply) limited() int {
	r.t.Helper()
	r.refused(http.StatusTooManyRequests, sale.CodeRateLimited)
	seconds, err := strconv.Atoi(r.header.Get("Retry-After"))
	require.NoError(r.t, err)
	return seconds
}

func otherCode(code string) string {
	number, _ := strconv.Atoi(code)
	return fmt.Sprintf("%06d", (number+1)%1_000_000)
}

func phoneNumber(i int) string { return fmt.Sprintf("+86139%08d", i) }

func TestSigningInByPhoneAloneBuyingAndSigningOut(t *testing.T) {
	s, gateway := openPhoneShop(t, func(c *app.Config) { c.JWTSecret = "" })
	other, id := s.start(app.RoleAPI), s.newSale(5, fields{"required_claim": "phone_number_verified"})
	assert.True(t, as[openapi.Storefront](s.public("/v1/storefront"), http.StatusOK).PhoneLogin)
	s.try("ann", id).unauthorized() // an empty secret signs for nobody

	assert.Equal(t, annPhone, as[openapi.CodeSent](s.askCode("138 0013-8000"), http.StatusOK).Phone)
	code := gateway.code(annPhone)
	require.Regexp(t, `^\d{6}$`, code)
	ann := as[openapi.Login](s.tryCode("+86 13800138000", code[:3]+" "+code[3:]), http.StatusOK)
	assert.NotContains(t, ann.ShopperID+ann.Token, "138001")
	s.tryCode(annPhone, code).unauthorized()

	order := send(t, http.MethodPost, other.url+"/v1/sales/"+id+"/orders", bearer(ann.Token), nil).order(http.StatusAccepted)
	assert.Equal(t, []string{ann.ShopperID, "phone"}, []string{order.ShopperID, string(order.ShopperSource)})
	again := s.signIn(gateway, annPhone)
	assert.Equal(t, ann.ShopperID, again.ShopperID)
	assert.Equal(t, order.ID, send(t, http.MethodPost, s.api.url+"/v1/sales/"+id+"/orders", bearer(again.Token), nil).order(http.StatusOK).ID)
	want := openapi.Shopper{ShopperID: ann.ShopperID, ShopperSource: sale.SourcePhone, Phone: annPhone}
	assert.Equal(t, want, as[openapi.Shopper](send(t, http.MethodGet, s.api.url+"/v1/login", bearer(ann.Token), nil), http.StatusOK))
	assert.Equal(t, want, as[openapi.Shopper](s.admin(http.MethodGet, "/shoppers/"+annPhone, nil), http.StatusOK))

	for range 2 {
		send(t, http.MethodDelete, s.api.url+"/v1/login", bearer(ann.Token), nil).ok()
	}
	send(t, http.MethodGet, other.url+"/v1/orders", bearer(ann.Token), nil).unauthorized()
	send(t, http.MethodGet, other.url+"/v1/orders", bearer(again.Token), nil).ok()

	s.admin(http.MethodPost, "/blocks", fields{"shopper_id": "138 0013 8000"}).ok()
	send(t, http.MethodPost, s.api.url+"/v1/sales/"+s.newSale(1)+"/orders", bearer(again.Token), nil).refused(http.StatusForbidden, sale.CodeNotEligible)
}

func TestALoginSessionSlidesWithUse(t *testing.T) {
	s, gateway := openPhoneShop(t)
	token := s.signIn(gateway, annPhone).Token
	keys := s.redis.Keys(t.Context(), "seckill:"+s.installation()+":session:*").Val()
	require.Len(t, keys, 1)
	assert.NotContains(t, keys[0], token[4:])

	s.redis.Expire(t.Context(), keys[0], time.Minute)
	send(t, http.MethodGet, s.api.url+"/v1/orders", bearer(token), nil).ok()
	assert.Greater(t, s.redis.TTL(t.Context(), keys[0]).Val(), 59*time.Minute)
	s.redis.Del(t.Context(), keys[0])
	send(t, http.MethodGet, s.api.url+"/v1/orders", bearer(token), nil).unauthorized()
}

func TestACodeIsShortLivedSingleUseAndHardToGuess(t *testing.T) {
	s, gateway := openPhoneShop(t)
	s.askCode(annPhone).ok()
	assert.InDelta(t, 300, s.redis.TTL(t.Context(), s.phoneKey(annPhone, "code")).Val().Seconds(), 30)
	s.tryCode(phoneNumber(1), gateway.code(annPhone)).unauthorized()
	assert.Equal(t, map[int]int{200: 1, 401: 19}, together(20, func(int) reply { return s.tryCode(annPhone, gateway.code(annPhone)) }))

	for range 6 {
		s.resend(annPhone).ok()
		assert.Equal(t, map[int]int{401: 5}, together(5, func(int) reply { return s.tryCode(annPhone, otherCode(gateway.code(annPhone))) }))
		assert.NotEqual(t, http.StatusOK, s.tryCode(annPhone, gateway.code(annPhone)).status)
	}
	assert.Greater(t, s.resend(annPhone).limited(), 23*3600)
	assert.Greater(t, s.tryCode(annPhone, gateway.code(annPhone)).limited(), 23*3600)
	assert.Equal(t, 1, s.count("SELECT COUNT(*) FROM shoppers"))
}

func TestSendingIsLimitedForANumberAndForTheDay(t *testing.T) {
	s, gateway := openPhoneShop(t, func(c *app.Config) { c.SMSDailyCap, c.TimeZone = 25, middayZone() })
	assert.Equal(t, map[int]int{200: 1, 429: 9}, together(10, func(int) reply { return s.askCode(annPhone) }))
	assert.InDelta(t, 50, s.askCode("138-0013-8000").limited(), 10)
	for range 9 {
		s.resend(annPhone).ok()
	}
	assert.Greater(t, s.resend(annPhone).limited(), 23*3600)
	assert.Equal(t, "phone", s.askCode("12345").refused(http.StatusBadRequest, sale.CodeInvalid).Field)

	gateway.fail.Store(http.StatusServiceUnavailable)
	for range 30 {
		s.askCode(phoneNumber(0)).refused(http.StatusServiceUnavailable, sale.CodeUnavailable)
	}
	gateway.fail.Store(0)
	s.askCode(phoneNumber(0)).ok()

	urls := []string{s.api.url, s.start(app.RoleAPI).url}
	assert.Equal(t, map[int]int{200: 14, 429: 26}, together(40, func(i int) reply {
		return send(t, http.MethodPost, urls[i%2]+"/v1/login/codes", nil, fields{"phone": phoneNumber(1 + i)})
	}))
	s.loseAllOfRedis()
	assert.Greater(t, s.askCode(phoneNumber(99)).limited(), 3600)
	assert.EqualValues(t, 25, gateway.sent.Load())
	assert.Empty(t, s.redis.Keys(t.Context(), "seckill:"+s.installation()+":*").Val(), "a refusal leaves no key")
}

// middayZone names a zone in which the day will not end during a test.
func middayZone() string { return fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12) }

func (s *shop) loseAllOfRedis() {
	s.t.Helper()
	require.NoError(s.t, s.redis.Del(s.t.Context(), s.redis.Keys(s.t.Context(), "seckill:"+s.installation()+":*").Val()...).Err())
}

func TestAProxyLocksNobodyOut(t *testing.T) {
	for name, proxies := range map[string][]string{"unnamed": nil, "named": {"127.0.0.1"}} {
		t.Run(name, func(t *testing.T) {
			s, _ := openPhoneShop(t, func(c *app.Config) { c.SMSPerAddress, c.TrustedProxies = 2, proxies })
			for i := range 5 {
				s.askCode(phoneNumber(i)).ok()
				s.askCode(phoneNumber(10+i), fmt.Sprint("203.0.113.", i)).ok()
			}
			s.askCode(phoneNumber(20), "203.0.113.0").ok()
			assert.Greater(t, s.askCode(phoneNumber(21), "203.0.113.0").limited(), 3000)
			got := 0
			for i := 0; s.askCode(phoneNumber(100+i), fmt.Sprint("198.51.100.", i, ", 203.0.113.0")).status == http.StatusOK; i++ {
				got++
			}
			assert.Equal(t, map[string]int{"unnamed": 40, "named": 0}[name], got, "codes for a public address that speaks for others")
		})
	}
}

func TestPhoneLoginIsOffWithoutItsURL(t *testing.T) {
	s := openShop(t)
	s.askCode(annPhone).notFound()
	s.tryCode(annPhone, "123456").notFound()
	send(t, http.MethodGet, s.api.url+"/v1/orders", bearer("ses_AAAAAAAAAAAAAAAAAAAAAAAAAA"), nil).unauthorized()
	s.shopper("ann", http.MethodDelete, "/v1/login", nil).refused(http.StatusBadRequest, sale.CodeInvalid)
}

func TestAFailedSendCountsUnlessItSurelyCostNothing(t *testing.T) {
	s, gateway := openPhoneShop(t)
	s.askCode(annPhone).ok()
	gateway.fail.Store(http.StatusBadRequest)
	s.resend(annPhone).refused(http.StatusServiceUnavailable, sale.CodeUnavailable)
	s.tryCode(annPhone, gateway.code(annPhone)).ok()

	gateway.fail.Store(http.StatusGatewayTimeout)
	s.askCode(annPhone).refused(http.StatusServiceUnavailable, sale.CodeUnavailable)
	s.askCode(annPhone).limited()
	assert.Equal(t, 2, s.count("SELECT SUM(sent) FROM sms_days"))

	elsewhere := http.Header{"Sec-Fetch-Site": {"cross-site"}, "Origin": {"https://elsewhere.example"}}
	assert.Equal(t, "Origin", send(t, http.MethodPost, s.api.url+"/v1/login/codes", elsewhere, fields{"phone": phoneNumber(1)}).
		refused(http.StatusBadRequest, sale.CodeInvalid).Field)
}
