package api

import (
	"net/http"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/app/login"
	"seckill/app/openapi"
	"seckill/app/sale"
)

var errLoginOff = sale.Refuse(sale.CodeNotFound, "phone login is off, because SECKILL_SMS_URL is not set")

func (s *server) GetStorefront(c echo.Context) error {
	front := s.Storefront
	front.ServerTime, front.TakesPayments = time.Now().UTC().Truncate(time.Millisecond), s.Payments.TakesPayments()
	if s.Login != nil {
		front.PhoneLogin, front.PhonePrefix = true, s.Login.Numbers.HomePrefix()
	}
	return answer(c, http.StatusOK, front)
}

// readLoginRequest takes a token from the address's bucket too.
func readLoginRequest[Request any](s *server, c echo.Context) (request Request, err error) {
	switch {
	case s.Login == nil:
		return request, errLoginOff
	case !s.addressMay(c, time.Now()):
		return request, errAddressTooFast
	default:
		err = decodeBody(c, &request)
		return request, err
	}
}

func (s *server) SendLoginCode(c echo.Context) error {
	request, err := readLoginRequest[openapi.CodeRequest](s, c)
	if err != nil {
		return err
	}
	// Or any site could have its visitors' browsers spend the shop's codes, each from an address of its own.
	header := c.Request().Header
	if header.Get("Sec-Fetch-Site") == "cross-site" && !slices.Contains(s.CORSOrigins, header.Get(echo.HeaderOrigin)) {
		return sale.Invalid("Origin", "is not among SECKILL_CORS_ORIGINS")
	}
	caller := callerOf(exchangeOf(c).peer(), header.Values(echo.HeaderXForwardedFor), s.TrustedProxies)
	phone, err := s.Login.SendCode(requestContext(c), request.Phone, caller)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, openapi.CodeSent{Phone: phone, ExpiresInSeconds: int(login.CodeLife.Seconds()), ResendInSeconds: int(login.ResendAfter.Seconds())})
}

func (s *server) LogIn(c echo.Context) error {
	request, err := readLoginRequest[openapi.LoginRequest](s, c)
	if err != nil {
		return err
	}
	token, shopperID, err := s.Login.LogIn(requestContext(c), request.Phone, request.Code)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, openapi.Login{Token: token, ShopperID: shopperID})
}

func (s *server) LogOut(c echo.Context) error {
	if err := s.Auth.LogOut(requestContext(c), authorization(c)); err != nil {
		return err
	}
	return done(c)
}

func (s *server) GetLogin(c echo.Context) error {
	shopper, err := s.shopper(c)
	if err != nil {
		return err
	}
	if shopper.Source == sale.SourcePhone {
		return s.FindShopper(c, shopper.ID)
	}
	return answer(c, http.StatusOK, openapi.Shopper{ShopperID: shopper.ID, ShopperSource: shopper.Source})
}

func (s *server) FindShopper(c echo.Context, id string) error {
	if s.Login == nil {
		return errLoginOff
	}
	shopper, err := s.Login.Find(requestContext(c), id)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, openapi.Shopper{ShopperID: shopper.ID, ShopperSource: sale.SourcePhone, Phone: shopper.Phone})
}
