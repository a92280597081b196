package e2e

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
	"seckill/app/openapi"
	"seckill/app/sale"
)

func (r reply) notEligible() string { r.t.Helper(); return r.refused(403, sale.CodeNotEligible).Detail }

func TestSaleCanRequireAClaim(t *testing.T) {
	s := openShop(t)
	id := s.newSale(9, fields{"required_claim": "member"})
	for i, c := range []struct {
		claims jwt.MapClaims
		status int
	}{
		{jwt.MapClaims{"member": true}, 202}, {jwt.MapClaims{"member": "true", "verified": true}, 202},
		{jwt.MapClaims{}, 403}, {jwt.MapClaims{"member": false, "verified": true}, 403}, {jwt.MapClaims{"member": "no"}, 403},
		{jwt.MapClaims{"non-member": true, "members": true, "x\nmember": true, "profile": fields{"member": true}}, 403},
	} {
		c.claims["sub"], c.claims["exp"] = fmt.Sprint(i), time.Now().Add(time.Hour).Unix()
		token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, c.claims).SignedString([]byte(s.config.JWTSecret))
		require.NoError(t, err)
		assert.Equal(t, c.status, send(t, http.MethodPost, s.api.url+"/v1/sales/"+id+"/orders", bearer(token), nil).status, c.claims)
	}
	assert.Contains(t, s.line(http.MethodPut, "ann", id).notEligible(), "required_claim")
	s.try("0", id).order(200) // a winner's repeat needs no claim
	token := strings.TrimSpace(s.run("token", "ann", "--claim", "member"))
	send(t, http.MethodPost, s.api.url+"/v1/sales/"+id+"/orders", bearer(token), nil).order(202)
}

func TestShopperWhoLetsOrdersLapseIsBarred(t *testing.T) {
	s := openShop(t)
	id := s.newSale(1, fields{"max_lapses": 2})
	s.lapse("ann", id)
	s.act(s.buyWhenOpen("ann", id), "cancel").ok() // which is not a lapse
	s.lapse("ann", id)
	s.lapse("bob", id)
	s.settles(id, units{available: 1})
	for range 2 {
		assert.Contains(t, s.try("ann", id).notEligible(), "expire")
		s.line(http.MethodPut, "ann", id).notEligible()
		s.loseRedis(id)
		s.audit(id)
	}
	s.buy("ann", s.newSale(1, fields{"max_lapses": 1}))

	// Nor is an offer that nobody asked for just then.
	holder := s.buy("cyd", id)
	s.join("bob", id)
	s.act(holder, "cancel").ok()
	offer := s.awaitOffer("bob", id)
	s.age(offer, time.Minute)
	s.await(offer, sale.Expired)
	s.buyWhenOpen("bob", id)
}

func TestOperatorBlocksAShopperOnEveryProcess(t *testing.T) {
	s := openShop(t)
	first, second := s.api, s.start(app.RoleAPI)
	id, held := s.newSale(5), s.newSale(1)
	const script = "a/script ?&"
	order := s.buy(script, held)
	s.run("shopper", "block", script, "--reason", "3,000 accounts")
	s.run("shopper", "block", "other")
	s.try(script, id).notEligible()
	s.line(http.MethodPut, script, id).notEligible()
	assert.Equal(t, order.ID, s.try(script, held).order(200).ID)
	assert.Regexp(t, `(?s)other.*a/script \?& +jwt +3,000 accounts`, s.run("shopper", "blocked"))
	page := as[openapi.BlockList](s.admin(http.MethodGet, "/blocks?limit=1", nil), 200)
	assert.Equal(t, script, as[openapi.BlockList](s.admin(http.MethodGet, "/blocks?starting_after="+page.Data[0].ID, nil), 200).Data[0].ShopperID)

	soldOut := s.newSale(0)
	s.api = second
	eventually(t, "the second process knows", func() bool { return s.try(script, soldOut).status == 403 })
	s.api = s.start(app.RoleAPI)
	s.try(script, id).notEligible()

	s.admin(http.MethodDelete, "/blocks?shopper_id="+url.QueryEscape(script), nil).ok()
	s.api = first
	s.buyWhenOpen(script, id)
	s.run("shopper", "unblock", "other")
	assert.NotContains(t, s.run("shopper", "blocked"), "jwt")
	assert.Equal(t, "shopper_id", s.admin(http.MethodDelete, "/blocks", nil).refused(400, sale.CodeInvalid).Field)
}

func TestEligibilityIsCheckedAgainAtTheOffer(t *testing.T) {
	s := openShop(t)
	id := s.newSale(1, fields{"max_quantity": 2})
	s.lapse("lapsed", id)
	s.buyWhenOpen("holder", id)
	joinAs := func(shopper string, quantity int, claims ...string) {
		send(t, http.MethodPut, s.api.url+"/v1/sales/"+id+"/line", bearer(s.token(shopper, claims...)), fields{"quantity": quantity}).ok()
	}
	joinAs("blocked", 1, "member")
	joinAs("lapsed", 1, "member")
	joinAs("guest", 1, "verified")
	joinAs("upgraded", 2)
	joinAs("next", 1, "member")
	joinAs("not yet asked", 1)
	joinAs("upgraded", 2, "member")
	s.run("shopper", "block", "blocked")
	s.patch(id, fields{"required_claim": "member", "max_lapses": 1, "items": []fields{item("42", 3)}}).ok()

	s.awaitOffer("upgraded", id)
	for _, shopper := range []string{"blocked", "lapsed", "guest"} {
		assert.Equal(t, sale.EntryBarred, s.place(shopper, id).Status, shopper)
	}
	assert.Equal(t, waitingAt(1), s.place("next", id))
	assert.Equal(t, waitingAt(2), s.place("not yet asked", id), "nobody is barred before their turn")
	s.settles(id, units{unpaid: 3})
}

func TestAddressBucketBelievesOnlyNamedProxies(t *testing.T) {
	s := openShop(t, func(c *app.Config) { c.RateAddress = 0.001 }) // one token each
	id, shoppers := s.newSale(0), 0
	from := func(forwardedFor ...string) int {
		shoppers++
		header := bearer(s.token(fmt.Sprint(shoppers)))
		header["X-Forwarded-For"] = forwardedFor
		return send(t, http.MethodPost, s.api.url+"/v1/sales/"+id+"/orders", header, nil).status
	}
	assert.Equal(t, []int{409, 429}, []int{from("192.0.2.1"), from("192.0.2.2")})
	s.line(http.MethodPut, "ann", id).refused(429, sale.CodeRateLimited)
	s.public("/v1/sales/"+id+"/stream").refused(429, sale.CodeRateLimited)

	s.api, s.config.TrustedProxies = nil, []string{"127.0.0.1", " 10.0.0.0/8"}
	s.start(app.RoleAPI)
	assert.Equal(t, []int{409, 409, 429, 429, 409, 429}, []int{
		from("192.0.2.1"), from("192.0.2.2"), from("203.0.113.9, 192.0.2.1"), from("192.0.2.2", "10.1.1.1"), from("2001:db8::1"), from("2001:db8::2"),
	})
}
