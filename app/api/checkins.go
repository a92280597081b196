package api

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/app/audience"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func (s *server) CheckIn(c echo.Context) error     { return s.answerCheckIns(c, s.Audience.CheckIn) }
func (s *server) GetCheckIns(c echo.Context) error { return s.answerCheckIns(c, s.Audience.CheckIns) }

func (s *server) answerCheckIns(c echo.Context, use func(context.Context, sale.Shopper, time.Time) (audience.CheckIns, error)) error {
	shopper, err := s.gesturer(c)
	if err != nil {
		return err
	}
	status, err := use(requestContext(c), shopper, time.Now())
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, openapi.CheckIns{Today: status.Today.Format(time.DateOnly), CheckedIn: status.CheckedIn, Streak: status.Streak, Days: status.Days})
}
