package api

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"seckill/app/login"
	"seckill/app/openapi"
	"seckill/app/sale"
)

var errLoginOff = sale.Refuse(sale.CodeNotFound, "phone login is off, because SECKILL_SMS_URL is not set")

// checkLoginAllowed takes a token from the bucket of the client's address.
func (s *server) checkLoginAllowed(c echo.Context) error {
	if s.Login == nil {
		return errLoginOff
	}
	if !s.allowAddress(c, s.Now()) {
		return errAddressRate
	}
	return nil
}

func (s *server) SendLoginCode(c echo.Context) error {
	if err := s.checkLoginAllowed(c); err != nil {
		return err
	}
	var request openapi.CodeRequest
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	// Without this check, any site could make its visitors' browsers ask for codes. Each has an address of its own,
	// so together they could use up the shop's daily cap.
	header := c.Request().Header
	isCrossSite := header.Get("Sec-Fetch-Site") == "cross-site"
	if isCrossSite && !slices.Contains(s.CORSOrigins, header.Get(echo.HeaderOrigin)) {
		return sale.Invalid("Origin", "is not among SECKILL_CORS_ORIGINS")
	}
	caller := callerOf(exchangeOf(c).Peer(), forwardedFor(c), s.TrustedProxies)
	phone, err := s.Login.SendCode(requestContext(c), request.Phone, caller)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, openapi.CodeSent{
		Phone:            phone,
		ExpiresInSeconds: int(login.CodeLife.Seconds()),
		ResendInSeconds:  int(login.ResendAfter.Seconds()),
	})
}

func (s *server) LogIn(c echo.Context) error {
	if err := s.checkLoginAllowed(c); err != nil {
		return err
	}
	var request openapi.LoginRequest
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	token, shopperID, err := s.Login.LogIn(requestContext(c), request.Phone, request.Code)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, openapi.Login{Token: token, ShopperID: shopperID})
}

func (s *server) LogOut(c echo.Context) error {
	if err := s.Auth.LogOut(requestContext(c), authorization(c)); err != nil {
		return err
	}
	return respondOK(c)
}

func (s *server) GetLogin(c echo.Context) error {
	shopper, err := s.authenticate(c)
	if err != nil {
		return err
	}
	if shopper.Source == sale.SourcePhone {
		return s.FindShopper(c, shopper.ID)
	}
	return respond(c, http.StatusOK, openapi.Shopper{ShopperID: shopper.ID, ShopperSource: shopper.Source})
}

func (s *server) FindShopper(c echo.Context, id string) error {
	if s.Login == nil {
		return errLoginOff
	}
	shopper, err := s.Login.Find(requestContext(c), id)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, openapi.Shopper{
		ShopperID:     shopper.ID,
		ShopperSource: sale.SourcePhone,
		Phone:         shopper.Phone,
	})
}
