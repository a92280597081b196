package api

import (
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
	// createdIDKey is where a handler leaves the id of what it has created, for the action log.
	createdIDKey = "created_id"

	loggedBodyBytes   = 2000
	saveResultTimeout = 250 * time.Millisecond
)

// runAndLogAction stores an operator's request, runs it, and then stores its status. A request that cannot be stored
// is not run.
func (s *server) runAndLogAction(c echo.Context, handler echo.HandlerFunc) error {
	action := s.actionOf(c)
	if err := s.Ledger.SaveAction(requestContext(c), action); err != nil {
		return err
	}

	err := handler(c)

	action.Status = c.Response().Status
	if err != nil {
		action.Status = statusOf(refusalOf(err).Code)
	}
	if createdID, ok := c.Get(createdIDKey).(string); ok {
		action.Subject = createdID
	}
	ctx, cancel := s.WithTimeout(context.Background(), saveResultTimeout)
	defer cancel()
	_ = s.Ledger.SaveActionResult(ctx, action) // If this fails, the process's log still has the status.
	s.requestLog(c).Info("operator action", "action_id", action.ID, "status", action.Status)
	return err
}

func (s *server) actionOf(c echo.Context) *ledger.Action {
	request := c.Request()
	// Text that is not validly escaped is stored as empty.
	operator, _ := url.PathUnescape(request.Header.Get(openapi.OperatorHeader))
	subject, _ := url.PathUnescape(c.Param("id"))
	return &ledger.Action{
		RequestID: requestID(c),
		Operator:  operator,
		Address:   s.clientAddress(c).String(),
		Subject:   subject,
		Method:    methodLabel(request.Method),
		Path:      request.URL.RequestURI(),
		Body:      truncate(bodyOf(c), loggedBodyBytes),
	}
}

func (s *server) ListActions(c echo.Context, params openapi.ListActionsParams) error {
	below, err := parseNumericCursor(params.StartingAfter, "an action")
	if err != nil {
		return err
	}
	read := func(limit int) ([]ledger.Action, error) {
		return s.ReadLedger.Actions(requestContext(c), valueOf(params.Subject), below, limit)
	}
	return respondPage(c, params.Limit, read, listedActionOf)
}

func listedActionOf(action *ledger.Action) openapi.Action {
	return openapi.Action{
		ID:        strconv.FormatInt(action.ID, 10),
		At:        action.At,
		RequestID: action.RequestID,
		Operator:  validUTF8(action.Operator),
		Address:   action.Address,
		Method:    action.Method,
		Path:      validUTF8(action.Path),
		Subject:   validUTF8(action.Subject),
		Body:      validUTF8(action.Body),
		Status:    action.Status,
	}
}

func truncate(text []byte, maxBytes int) string { return string(text[:min(len(text), maxBytes)]) }

// validUTF8 repairs text that arrived as arbitrary bytes, or was cut in the middle of a character.
func validUTF8(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
