package api

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

const britishPhone = "+447400123456"

func TestCodesGoToTheHomeCountryUnlessOthersAreNamed(t *testing.T) {
	s, gateway := openPhoneShop(t)
	refusal := s.RequestCode(britishPhone).Refused(http.StatusBadRequest, sale.CodeInvalid)
	assert.Contains(t, refusal.Detail, "one of these countries: CN")
	assert.Zero(t, gateway.Sent.Load())
	s.RequestCode(annPhone).OK()

	s.API, s.Config.PhoneCountries = nil, []string{"cn", " gb"}
	s.Start(app.RoleAPI)
	s.RequestCode(britishPhone).OK()
	s.RequestCode("+1 415 555 2671").Refused(http.StatusBadRequest, sale.CodeInvalid)
}

func TestShoppersOfACountryThatGetsNoMoreCodesCarryOn(t *testing.T) {
	s, gateway := openPhoneShop(t, func(c *app.Config) { c.PhoneCountries = []string{"all"} })
	shopper := s.SignIn(gateway, britishPhone)
	s.ResendCode(britishPhone).OK()

	s.API, s.Config.PhoneCountries = nil, nil
	s.Start(app.RoleAPI)
	s.ResendCode(britishPhone).Refused(http.StatusBadRequest, sale.CodeInvalid)
	want := openapi.Shopper{ShopperID: shopper.ShopperID, ShopperSource: sale.SourcePhone, Phone: britishPhone}
	assert.Equal(t, want, harness.DecodeOK[openapi.Shopper](s.WhoIs(shopper.Token)))
	assert.Equal(t, want, harness.DecodeOK[openapi.Shopper](s.AsAdmin(http.MethodGet, "/shoppers/"+britishPhone, nil)))
	again := harness.DecodeOK[openapi.Login](s.TryCode(britishPhone, gateway.Code(britishPhone)))
	assert.Equal(t, shopper.ShopperID, again.ShopperID, "a code that was already sent")
}

func TestEachSpellingOfANumberIsTheStoredShopper(t *testing.T) {
	s, gateway := openPhoneShop(t, func(c *app.Config) { c.PhoneCountries = []string{"MX", "AR"} })
	for stored, typed := range map[string]string{"+525512345678": "+5215512345678", "+5491123456789": "+541123456789"} {
		id := "usr_" + stored[1:3]
		s.Exec("INSERT INTO shoppers (id, phone) VALUES (?, ?)", id, stored)
		assert.Equal(t, stored, harness.DecodeOK[openapi.CodeSent](s.RequestCode(typed)).Phone)
		s.RequestCode(stored).RateLimited()
		assert.Equal(t, id, harness.DecodeOK[openapi.Login](s.TryCode(typed, gateway.Code(stored))).ShopperID)
		shownShopper := harness.DecodeOK[openapi.Shopper](s.AsAdmin(http.MethodGet, "/shoppers/"+typed, nil))
		assert.Equal(t, id, shownShopper.ShopperID)
	}
	assert.Equal(t, 2, s.Count("SELECT COUNT(*) FROM shoppers"))
}
