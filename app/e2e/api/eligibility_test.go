package api

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func TestSaleCanRequireAClaim(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(9, fields{"required_claim": "member"})
	for i, c := range []struct {
		claims jwt.MapClaims
		status int
	}{
		{jwt.MapClaims{"member": true}, 202}, {jwt.MapClaims{"member": "true", "verified": true}, 202},
		{jwt.MapClaims{}, 403}, {jwt.MapClaims{"member": false, "verified": true}, 403},
		{jwt.MapClaims{"member": "no"}, 403},
		{jwt.MapClaims{"non-member": true, "members": true, "x\nmember": true, "profile": fields{"member": true}}, 403},
	} {
		c.claims["sub"] = fmt.Sprint(i)
		c.claims["exp"] = time.Now().Add(time.Hour).Unix()
		token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, c.claims).SignedString([]byte(s.Config.JWTSecret))
		require.NoError(t, err)
		response := s.Send(http.MethodPost, "/v1/sales/"+id+"/orders", harness.Bearer(token), nil)
		assert.Equal(t, c.status, response.Status, c.claims)
	}
	assert.Contains(t, s.Line(http.MethodPut, "ann", id).NotEligible(), "required_claim")
	s.TryBuy("0", id).Order(200) // a winner's repeat needs no claim
	token := strings.TrimSpace(s.RunCommand("token", "ann", "--claim", "member"))
	s.Send(http.MethodPost, "/v1/sales/"+id+"/orders", harness.Bearer(token), nil).Order(202)
}

func TestShopperWhoLetsOrdersLapseIsBarred(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1, fields{"max_lapses": 2})
	buyAndExpire(s, "ann", id)
	s.OrderAction(s.BuyWhenOpen("ann", id), "cancel").OK() // which is not a lapse
	buyAndExpire(s, "ann", id)
	buyAndExpire(s, "bob", id)
	s.AwaitUnits(id, units{Available: 1})
	for range 2 {
		assert.Contains(t, s.TryBuy("ann", id).NotEligible(), "expire")
		s.Line(http.MethodPut, "ann", id).NotEligible()
		s.DeleteGate(id)
		s.Audit(id)
	}
	s.Buy("ann", s.NewSale(1, fields{"max_lapses": 1}))

	// An offer that expires is not a lapse either, because the shopper did not choose its time.
	holder := s.Buy("cyd", id)
	s.Join("bob", id)
	s.OrderAction(holder, "cancel").OK()
	offer := s.AwaitOffer("bob", id)
	makeOverdue(s, offer, time.Minute)
	s.AwaitStatus(offer, sale.Expired)
	s.BuyWhenOpen("bob", id)
}

func TestOperatorBlocksAShopperOnEveryProcess(t *testing.T) {
	s := harness.OpenShop(t)
	first := s.API
	second := s.Start(app.RoleAPI)
	id, held := s.NewSale(5), s.NewSale(1)
	const script = "a/script ?&"
	order := s.Buy(script, held)
	s.RunCommand("shopper", "block", script, "--reason", "3,000 accounts")
	s.RunCommand("shopper", "block", "other")
	s.TryBuy(script, id).NotEligible()
	s.Line(http.MethodPut, script, id).NotEligible()
	assert.Equal(t, order.ID, s.TryBuy(script, held).Order(200).ID)
	assert.Regexp(t, `(?s)other.*a/script \?& +jwt +3,000 accounts`, s.RunCommand("shopper", "blocked"))
	page := harness.DecodeOK[openapi.BlockList](s.AsAdmin(http.MethodGet, "/blocks?limit=1", nil))
	response := s.AsAdmin(http.MethodGet, "/blocks?starting_after="+page.Data[0].ID, nil)
	blocks := harness.DecodeOK[openapi.BlockList](response)
	assert.Equal(t, script, blocks.Data[0].ShopperID)

	soldOut := s.NewSale(0)
	s.API = second
	harness.Eventually(t, "the second process knows", func() bool { return s.TryBuy(script, soldOut).Status == 403 })
	s.API = s.Start(app.RoleAPI)
	s.TryBuy(script, id).NotEligible()

	s.AsAdmin(http.MethodDelete, "/blocks?shopper_id="+url.QueryEscape(script), nil).OK()
	s.API = first
	s.BuyWhenOpen(script, id)
	s.RunCommand("shopper", "unblock", "other")
	assert.NotContains(t, s.RunCommand("shopper", "blocked"), "jwt")
	s.AsAdmin(http.MethodDelete, "/blocks", nil).InvalidField("shopper_id")
}

func TestEligibilityIsCheckedAgainAtTheOffer(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1, fields{"max_quantity": 2})
	buyAndExpire(s, "lapsed", id)
	s.BuyWhenOpen("holder", id)
	joinAs := func(shopper string, quantity int, claims ...string) {
		s.Send(http.MethodPut, "/v1/sales/"+id+"/line", harness.Bearer(s.Token(shopper, claims...)),
			fields{"quantity": quantity}).OK()
	}
	joinAs("blocked", 1, "member")
	joinAs("lapsed", 1, "member")
	joinAs("guest", 1, "verified")
	joinAs("upgraded", 2)
	joinAs("next", 1, "member")
	joinAs("not yet asked", 1)
	joinAs("upgraded", 2, "member")
	s.RunCommand("shopper", "block", "blocked")
	s.PatchSale(id, fields{"required_claim": "member", "max_lapses": 1, "items": []fields{harness.Item("42", 3)}}).OK()

	s.AwaitOffer("upgraded", id)
	for _, shopper := range []string{"blocked", "lapsed", "guest"} {
		assert.Equal(t, sale.EntryBarred, s.Place(shopper, id).Status, shopper)
	}
	assert.Equal(t, waitingAt(1), s.Place("next", id))
	assert.Equal(t, waitingAt(2), s.Place("not yet asked", id), "nobody is barred before their turn")
	s.AwaitUnits(id, units{Unpaid: 3})
}

func TestAddressLimitTrustsOnlyNamedProxies(t *testing.T) {
	s := harness.OpenShop(t, func(c *app.Config) { c.RateAddress = 0.001 }) // one token each
	id := s.NewSale(0)
	shoppers := 0
	from := func(forwardedFor ...string) int {
		shoppers++
		header := harness.Bearer(s.Token(fmt.Sprint(shoppers)))
		header["X-Forwarded-For"] = forwardedFor
		return s.Send(http.MethodPost, "/v1/sales/"+id+"/orders", header, nil).Status
	}
	assert.Equal(t, []int{409, 429}, []int{from("192.0.2.1"), from("192.0.2.2")})
	s.Line(http.MethodPut, "ann", id).Refused(429, sale.CodeRateLimited)
	s.Get("/v1/sales/"+id+"/stream").Refused(429, sale.CodeRateLimited)

	s.API, s.Config.TrustedProxies = nil, []string{"127.0.0.1", " 10.0.0.0/8"}
	s.Start(app.RoleAPI)
	assert.Equal(t, []int{409, 409, 429, 429, 409, 429}, []int{
		from("192.0.2.1"), from("192.0.2.2"), from("203.0.113.9, 192.0.2.1"), from("192.0.2.2", "10.1.1.1"),
		from("2001:db8::1"), from("2001:db8::2"),
	})
}
