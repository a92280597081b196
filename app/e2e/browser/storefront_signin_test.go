package browser

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app"
	"seckill/app/auth"
	"seckill/app/e2e/harness"
	"seckill/app/sale"
)

func (b *tab) storedToken() string {
	b.t.Helper()
	return await[string](b, `JSON.parse(localStorage["seckill.session"]).token`)
}

func TestStorefrontPhoneSession(t *testing.T) {
	const phone = "13800138001"
	f := openStorefront(t)
	b := newTab(t)
	b.open(f.url + "/sign-in?next=" + url.QueryEscape("https://elsewhere.invalid/"))
	b.fillIn("Mobile number", "12345")
	b.sees("cannot send a code to that number")
	b.fillIn("Mobile number", phone)
	b.sees("Send again in")
	b.reload() // as a phone may, while its owner reads the message
	b.fillIn("Code", strings.Map(func(digit rune) rune { return digit ^ 1 }, f.codeFor(phone)))
	b.sees("wrong or no longer valid")
	b.fillIn("Code", f.codeFor(phone))
	b.sees("There are no drops")
	assert.Equal(t, f.url+"/", b.currentURL())

	token := b.storedToken()
	b.tap("Account")
	b.sees("+86" + phone)
	b.tap("Sign out")
	b.sees("You have signed out")
	b.until(`!localStorage["seckill.session"]`)
	harness.Send(t, http.MethodGet, f.url+"/v1/login", harness.Bearer(token), nil).
		Refused(http.StatusUnauthorized, sale.CodeUnauthorized)
}

func TestStorefrontTakesATokenFromTheShop(t *testing.T) {
	routes := http.NewServeMux()
	provider := httptest.NewServer(routes)
	t.Cleanup(provider.Close)
	f := openStorefront(t, func(c *app.Config) { c.SMSURL, c.SignInURL = "", provider.URL+"/login?client=drops" })
	routes.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "drops", r.FormValue("client"))
		http.Redirect(w, r, r.FormValue("return_to")+"#token="+f.Token("alice")+"&state="+r.FormValue("state"),
			http.StatusFound)
	})
	page := f.url + "/sales/" + f.NewSale(5)
	b := newTab(t)
	b.open(page)
	b.tap("Sign in to buy")
	b.tap("Use your shop account")
	b.sees("Buy now")
	assert.Equal(t, page, b.currentURL())
	b.until(`navigation.entries().every((entry) => !entry.url.includes("token"))`)
	alices := b.storedToken()

	t.Log("someone else's link, to the page that is open")
	b.open(page + "#token=" + f.Token("mallory") + "&state=guessed")
	b.sees("Continue as mallory")
	b.tap("Not me")
	b.sees("Buy now")
	assert.Equal(t, alices, b.storedToken())

	expired := auth.ShopperSigner(f.Config.JWTSecret).Token("alice", time.Now().Add(-time.Hour))
	b.open(f.url + "/account#token=" + expired)
	b.sees("could not sign you in with that link", "Signed in as\nalice")

	t.Log("the token runs out, and the shopper signs in and comes back")
	b.until(`localStorage["seckill.session"] = localStorage["seckill.session"].replace(%s, %s)`, alices, expired)
	b.open(f.url + "/orders")
	b.sees("You have been signed out")
	b.tap("Use your shop account")
	b.sees("You have no orders yet")
}
