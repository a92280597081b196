package openapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
)

// OperatorHeader gives a name, percent-encoded, for the log of actions.
const OperatorHeader = "Seckill-Operator"

// NewAdminClient returns a client that sends the admin key, and the name of whoever runs it.
func NewAdminClient(serviceURL, adminKey string, options ...ClientOption) (*Client, error) {
	operator := url.PathEscape(cmp.Or(os.Getenv("SECKILL_OPERATOR"), os.Getenv("USER")))
	return NewClient(serviceURL, append(options, WithRequestEditorFn(func(_ context.Context, request *http.Request) error {
		request.Header.Set(OperatorHeader, operator)
		request.Header.Set("Authorization", "Bearer "+adminKey)
		return nil
	}))...)
}

// Answer reads the result of a client's call as a T. A refusal comes back as a *Problem.
func Answer[T any](response *http.Response, err error) (value T, _ error) {
	if err != nil {
		return value, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return value, noAnswer{err}
	case response.StatusCode == http.StatusNoContent:
		return value, nil
	case response.StatusCode < http.StatusMultipleChoices:
		err = json.Unmarshal(body, &value)
		return value, err
	}
	var problem Problem
	if json.Unmarshal(body, &problem) != nil || problem.Code == "" {
		return value, noAnswer{fmt.Errorf("%s answered %s: %.200q", response.Request.URL.Host, response.Status, strings.TrimSpace(string(body)))}
	}
	return value, &problem
}

// noAnswer is a response that broke off, or that came from something in front of the service.
type noAnswer struct{ error }

func (e noAnswer) Unwrap() error { return e.error }

// IsUnavailable reports whether a call failed because the service could not be reached or could not serve, and not because it refused.
func IsUnavailable(err error) bool {
	if problem, answered := errors.AsType[*Problem](err); answered {
		return problem.Status >= http.StatusInternalServerError || problem.Status == http.StatusTooManyRequests
	}
	_, unreachable := errors.AsType[*url.Error](err)
	_, unanswered := errors.AsType[noAnswer](err)
	return unreachable || unanswered
}
