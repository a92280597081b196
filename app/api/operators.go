package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/auth"
	"seckill/app/sale"
)

// payRoute is the shop's back end at work, thousands of times a second. It is not logged, and each order's history shows it.
const payRoute = "/v1/admin/orders/:id/pay"

var errReadOnly = sale.Refuse(sale.CodeReadOnly, "this key can only read")

// asOperator runs an admin route if the caller's key allows it.
func (s *server) asOperator(c echo.Context, next echo.HandlerFunc) error {
	switch access, err := s.Auth.Operator(authorization(c)); {
	case err != nil:
		return err
	case c.Request().Method == http.MethodGet:
		return next(c)
	case access != auth.Write:
		return errReadOnly
	case c.Path() == payRoute:
		return next(c)
	default:
		return s.logged(c, next)
	}
}
