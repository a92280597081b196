package api

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

const annPhone = "+8613800138000"

func openPhoneShop(t *testing.T, adjust ...func(*app.Config)) (*harness.Shop, *harness.SMSGateway) {
	t.Parallel()
	s := harness.NewShop(t)
	gateway := s.WithSMS()
	for _, change := range adjust {
		change(&s.Config)
	}
	s.Start(app.RoleAll)
	return s, gateway
}

func differentCode(code string) string {
	number, _ := strconv.Atoi(code)
	return fmt.Sprintf("%06d", (number+1)%1_000_000)
}

func TestSigningInByPhoneAloneBuyingAndSigningOut(t *testing.T) {
	s, gateway := openPhoneShop(t, func(c *app.Config) { c.JWTSecret = "" })
	other := s.Start(app.RoleAPI)
	id := s.NewSale(5, fields{"required_claim": "phone_number_verified"})
	assert.True(t, harness.DecodeOK[openapi.Storefront](s.Get("/v1/storefront")).PhoneLogin)
	s.TryBuy("ann", id).Unauthorized() // no token is valid while the secret is empty

	assert.Equal(t, annPhone, harness.DecodeOK[openapi.CodeSent](s.RequestCode("138 0013-8000")).Phone)
	code := gateway.Code(annPhone)
	require.Regexp(t, `^\d{6}$`, code)
	ann := harness.DecodeOK[openapi.Login](s.TryCode("+86 13800138000", code[:3]+" "+code[3:]))
	assert.NotContains(t, ann.ShopperID+ann.Token, "138001")
	s.TryCode(annPhone, code).Unauthorized()

	response := harness.Send(t, http.MethodPost, other.URL+"/v1/sales/"+id+"/orders", harness.Bearer(ann.Token), nil)
	order := response.Order(http.StatusAccepted)
	assert.Equal(t, []string{ann.ShopperID, "phone"}, []string{order.ShopperID, string(order.ShopperSource)})
	again := s.SignIn(gateway, annPhone)
	assert.Equal(t, ann.ShopperID, again.ShopperID)
	response = s.Send(http.MethodPost, "/v1/sales/"+id+"/orders", harness.Bearer(again.Token), nil)
	returned := response.Order(http.StatusOK)
	assert.Equal(t, order.ID, returned.ID)
	want := openapi.Shopper{ShopperID: ann.ShopperID, ShopperSource: sale.SourcePhone, Phone: annPhone}
	response = s.Send(http.MethodGet, "/v1/login", harness.Bearer(ann.Token), nil)
	shownShopper := harness.DecodeOK[openapi.Shopper](response)
	assert.Equal(t, want, shownShopper)
	assert.Equal(t, want, harness.DecodeOK[openapi.Shopper](s.AsAdmin(http.MethodGet, "/shoppers/"+annPhone, nil)))

	for range 2 {
		s.Send(http.MethodDelete, "/v1/login", harness.Bearer(ann.Token), nil).OK()
	}
	harness.Send(t, http.MethodGet, other.URL+"/v1/orders", harness.Bearer(ann.Token), nil).Unauthorized()
	harness.Send(t, http.MethodGet, other.URL+"/v1/orders", harness.Bearer(again.Token), nil).OK()

	s.AsAdmin(http.MethodPost, "/blocks", fields{"shopper_id": "138 0013 8000"}).OK()
	s.Send(http.MethodPost, "/v1/sales/"+s.NewSale(1)+"/orders", harness.Bearer(again.Token), nil).
		Refused(http.StatusForbidden, sale.CodeNotEligible)
}

func TestALoginSessionSlidesWithUse(t *testing.T) {
	s, gateway := openPhoneShop(t)
	token := s.SignIn(gateway, annPhone).Token
	keys := s.Redis.Keys(t.Context(), "seckill:"+s.Installation()+":session:*").Val()
	require.Len(t, keys, 1)
	assert.NotContains(t, keys[0], token[4:])

	s.Redis.Expire(t.Context(), keys[0], time.Minute)
	s.Send(http.MethodGet, "/v1/orders", harness.Bearer(token), nil).OK()
	assert.Greater(t, s.Redis.TTL(t.Context(), keys[0]).Val(), 59*time.Minute)
	s.Redis.Del(t.Context(), keys[0])
	s.Send(http.MethodGet, "/v1/orders", harness.Bearer(token), nil).Unauthorized()
}

func TestACodeIsShortLivedSingleUseAndHardToGuess(t *testing.T) {
	s, gateway := openPhoneShop(t)
	s.RequestCode(annPhone).OK()
	assert.InDelta(t, 300, s.Redis.TTL(t.Context(), s.PhoneKey(annPhone, "code")).Val().Seconds(), 30)
	s.TryCode(harness.PhoneNumber(1), gateway.Code(annPhone)).Unauthorized()
	statuses := harness.Concurrently(20, func(int) harness.Response {
		return s.TryCode(annPhone, gateway.Code(annPhone))
	})
	assert.Equal(t, map[int]int{200: 1, 401: 19}, statuses)

	for range 6 {
		s.ResendCode(annPhone).OK()
		statuses := harness.Concurrently(5, func(int) harness.Response {
			return s.TryCode(annPhone, differentCode(gateway.Code(annPhone)))
		})
		assert.Equal(t, map[int]int{401: 5}, statuses)
		assert.NotEqual(t, http.StatusOK, s.TryCode(annPhone, gateway.Code(annPhone)).Status)
	}
	assert.Greater(t, s.ResendCode(annPhone).RateLimited(), 23*3600)
	assert.Greater(t, s.TryCode(annPhone, gateway.Code(annPhone)).RateLimited(), 23*3600)
	assert.Equal(t, 1, s.Count("SELECT COUNT(*) FROM shoppers"))
}

func TestSendingIsLimitedForANumberAndForTheDay(t *testing.T) {
	s, gateway := openPhoneShop(t, func(c *app.Config) { c.SMSDailyCap, c.TimeZone = 25, harness.MiddayZone() })
	statuses := harness.Concurrently(10, func(int) harness.Response { return s.RequestCode(annPhone) })
	assert.Equal(t, map[int]int{200: 1, 429: 9}, statuses)
	assert.InDelta(t, 50, s.RequestCode("138-0013-8000").RateLimited(), 10)
	for range 9 {
		s.ResendCode(annPhone).OK()
	}
	assert.Greater(t, s.ResendCode(annPhone).RateLimited(), 23*3600)
	s.RequestCode("12345").InvalidField("phone")

	gateway.FailWith.Store(http.StatusServiceUnavailable)
	for range 30 {
		s.RequestCode(harness.PhoneNumber(0)).Refused(http.StatusServiceUnavailable, sale.CodeUnavailable)
	}
	gateway.FailWith.Store(0)
	s.RequestCode(harness.PhoneNumber(0)).OK()

	urls := []string{s.API.URL, s.Start(app.RoleAPI).URL}
	assert.Equal(t, map[int]int{200: 14, 429: 26}, harness.Concurrently(40, func(i int) harness.Response {
		return harness.Send(t, http.MethodPost, urls[i%2]+"/v1/login/codes", nil,
			fields{"phone": harness.PhoneNumber(1 + i)})
	}))
	s.DeleteAllKeys()
	assert.Greater(t, s.RequestCode(harness.PhoneNumber(99)).RateLimited(), 3600)
	assert.EqualValues(t, 25, gateway.Sent.Load())
	assert.Empty(t, s.Redis.Keys(t.Context(), "seckill:"+s.Installation()+":*").Val(), "a refusal leaves no key")
}

func TestAProxyLocksNobodyOut(t *testing.T) {
	for name, proxies := range map[string][]string{"unnamed": nil, "named": {"127.0.0.1"}} {
		t.Run(name, func(t *testing.T) {
			s, _ := openPhoneShop(t, func(c *app.Config) { c.SMSPerAddress, c.TrustedProxies = 2, proxies })
			for i := range 5 {
				s.RequestCode(harness.PhoneNumber(i)).OK()
				s.RequestCode(harness.PhoneNumber(10+i), fmt.Sprint("203.0.113.", i)).OK()
			}
			s.RequestCode(harness.PhoneNumber(20), "203.0.113.0").OK()
			assert.Greater(t, s.RequestCode(harness.PhoneNumber(21), "203.0.113.0").RateLimited(), 3000)
			got := 0
			for i := 0; s.RequestCode(harness.PhoneNumber(100+i),
				fmt.Sprint("198.51.100.", i, ", 203.0.113.0")).Status == http.StatusOK; i++ {
				got++
			}
			assert.Equal(t, map[string]int{"unnamed": 40, "named": 0}[name], got,
				"codes for a public address that forwards for others")
		})
	}
}

func TestPhoneLoginIsOffWithoutItsURL(t *testing.T) {
	s := harness.OpenShop(t)
	s.RequestCode(annPhone).NotFound()
	s.TryCode(annPhone, "123456").NotFound()
	s.Send(http.MethodGet, "/v1/orders", harness.Bearer("ses_AAAAAAAAAAAAAAAAAAAAAAAAAA"), nil).Unauthorized()
	s.AsShopper("ann", http.MethodDelete, "/v1/login", nil).Refused(http.StatusBadRequest, sale.CodeInvalid)
}

func TestAFailedSendCountsUnlessItSurelyCostNothing(t *testing.T) {
	s, gateway := openPhoneShop(t)
	s.RequestCode(annPhone).OK()
	gateway.FailWith.Store(http.StatusBadRequest)
	s.ResendCode(annPhone).Refused(http.StatusServiceUnavailable, sale.CodeUnavailable)
	s.TryCode(annPhone, gateway.Code(annPhone)).OK()

	gateway.FailWith.Store(http.StatusGatewayTimeout)
	s.RequestCode(annPhone).Refused(http.StatusServiceUnavailable, sale.CodeUnavailable)
	s.RequestCode(annPhone).RateLimited()
	assert.Equal(t, 2, s.Count("SELECT SUM(sent) FROM sms_days"))

	elsewhere := http.Header{"Sec-Fetch-Site": {"cross-site"}, "Origin": {"https://elsewhere.example"}}
	s.Send(http.MethodPost, "/v1/login/codes", elsewhere, fields{"phone": harness.PhoneNumber(1)}).
		InvalidField("Origin")
}
