package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/auth"
	"seckill/app/sale"
)

// markPaidRoute is left out of the action log, because the shop's back end calls it thousands of times a second.
// Each order's history shows the call.
const markPaidRoute = "/v1/admin/orders/:id/pay"

var errReadOnly = sale.Refuse(sale.CodeReadOnly, "this key can only read")

// authenticate returns the shopper whose token the request has.
func (s *server) authenticate(c echo.Context) (sale.Shopper, error) {
	identity, err := s.Auth.Shopper(requestContext(c), authorization(c), s.Now())
	return identity.Shopper, err
}

// authenticateIfSignedIn returns an identity with no id if the request has no token. It still refuses a bad token.
func (s *server) authenticateIfSignedIn(c echo.Context) (auth.Identity, error) {
	if authorization(c) == "" {
		return auth.Identity{}, nil
	}
	return s.Auth.Shopper(requestContext(c), authorization(c), s.Now())
}

// runAsOperator runs an admin route if the caller's key allows it.
func (s *server) runAsOperator(c echo.Context, handler echo.HandlerFunc) error {
	access, err := s.Auth.Operator(authorization(c))
	switch {
	case err != nil:
		return err
	case c.Request().Method == http.MethodGet:
		return handler(c)
	case access != auth.Write:
		return errReadOnly
	case c.Path() == markPaidRoute:
		return handler(c)
	default:
		return s.runAndLogAction(c, handler)
	}
}
