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

// OperatorHeader carries the operator's name, percent-encoded, for the log of actions.
const OperatorHeader = "Seckill-Operator"

// NewAdminClient returns a client that sends the admin key and the name of the user who runs the program.
func NewAdminClient(serviceURL, adminKey string, options ...ClientOption) (*Client, error) {
	operator := url.PathEscape(cmp.Or(os.Getenv("SECKILL_OPERATOR"), os.Getenv("USER")))
	addHeaders := func(_ context.Context, request *http.Request) error {
		request.Header.Set(OperatorHeader, operator)
		request.Header.Set("Authorization", "Bearer "+adminKey)
		return nil
	}
	return NewClient(serviceURL, append(options, WithRequestEditorFn(addHeaders))...)
}

// Decode decodes the result of a Client call as a T. If the service sent a problem, the error is a *Problem.
func Decode[T any](response *http.Response, err error) (T, error) {
	var value T
	if err != nil {
		return value, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return value, badResponseError{err}
	case response.StatusCode == http.StatusNoContent:
		return value, nil
	case response.StatusCode < http.StatusMultipleChoices:
		err = json.Unmarshal(body, &value)
		return value, err
	default:
		return value, decodeProblem(response, body)
	}
}

func decodeProblem(response *http.Response, body []byte) error {
	var problem Problem
	if json.Unmarshal(body, &problem) != nil || problem.Code == "" {
		text := strings.TrimSpace(string(body))
		return badResponseError{fmt.Errorf("%s answered %s: %.200q", response.Request.URL.Host, response.Status, text)}
	}
	return &problem
}

// badResponseError reports a response that was cut short, or that came from a proxy and not from the service.
type badResponseError struct{ error }

func (e badResponseError) Unwrap() error { return e.error }

// IsUnavailable reports whether a call failed because the service was unreachable, overloaded or failing.
// It is false if the service refused the request itself.
func IsUnavailable(err error) bool {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem.Status >= http.StatusInternalServerError || problem.Status == http.StatusTooManyRequests
	}
	_, unreachable := errors.AsType[*url.Error](err)
	_, badResponse := errors.AsType[badResponseError](err)
	return unreachable || badResponse
}
