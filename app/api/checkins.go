package api

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/app/audience"
	"seckill/app/openapi"
)

func (s *server) CheckIn(c echo.Context) error {
	shopper, err := s.authenticateReaction(c)
	if err != nil {
		return err
	}
	checkIns, err := s.Audience.CheckIn(requestContext(c), shopper, s.Now())
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, checkInsOf(&checkIns))
}

func (s *server) GetCheckIns(c echo.Context) error {
	shopper, err := s.authenticateReaction(c)
	if err != nil {
		return err
	}
	checkIns, err := s.Audience.CheckIns(requestContext(c), shopper, s.Now())
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, checkInsOf(&checkIns))
}

func checkInsOf(checkIns *audience.CheckIns) openapi.CheckIns {
	return openapi.CheckIns{
		Today:     checkIns.Today.Format(time.DateOnly),
		CheckedIn: checkIns.CheckedIn,
		Streak:    checkIns.Streak,
		Days:      checkIns.Days,
	}
}
