package api

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/app/ledger"
	"seckill/app/openapi"
)

const (
	// subjectKey is where a handler leaves the id of what it has created, for the log.
	subjectKey = "subject"

	loggedBodyBytes = 2000
	notingTimeout   = 250 * time.Millisecond
)

// logged runs nothing that it could not log first.
func (s *server) logged(c echo.Context, next echo.HandlerFunc) error {
	request, body := c.Request(), bodyOf(c)
	operator, _ := url.PathUnescape(request.Header.Get(openapi.OperatorHeader))
	subject, _ := url.PathUnescape(c.Param("id"))
	action := &ledger.Action{
		RequestID: requestID(c), Operator: operator, Address: s.client(c).String(), Subject: subject,
		Method: methodLabel(request.Method), Path: request.URL.RequestURI(), Body: string(body[:min(len(body), loggedBodyBytes)]),
	}
	if err := s.Ledger.SaveAction(requestContext(c), action); err != nil {
		return err
	}
	err := next(c)
	if action.Status = c.Response().Status; err != nil {
		action.Status = statusOf(refusalOf(err).Code)
	}
	created, _ := c.Get(subjectKey).(string)
	action.Subject = cmp.Or(created, action.Subject)
	noting, cancel := context.WithTimeout(context.Background(), notingTimeout)
	defer cancel()
	_ = s.Ledger.SaveActionResult(noting, action) // the line below has the status too
	s.logFor(c).Info("operator action", "action_id", action.ID, "status", action.Status)
	return err
}

func (s *server) ListActions(c echo.Context, params openapi.ListActionsParams) error {
	below, err := numberAfter(params.StartingAfter, "an action")
	if err != nil {
		return err
	}
	return answerPage(c, params.Limit, func(limit int) ([]ledger.Action, error) {
		return s.ReadLedger.Actions(requestContext(c), valueOf(params.Subject), below, limit)
	}, func(a *ledger.Action) openapi.Action {
		return openapi.Action{
			ID: strconv.FormatInt(a.ID, 10), At: a.At, RequestID: a.RequestID, Operator: legible(a.Operator), Address: a.Address,
			Method: a.Method, Path: legible(a.Path), Subject: legible(a.Subject), Body: legible(a.Body), Status: a.Status,
		}
	})
}

// legible mends text that came in as any bytes, or was cut in the middle of a character.
func legible(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
