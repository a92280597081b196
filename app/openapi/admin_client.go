package openapi

import (
	"cmp"
	"context"
	"encoding/json"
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
func NewAdminClient(serviceURL, adminKey string) (*Client, error) {
	operator := url.PathEscape(cmp.Or(os.Getenv("SECKILL_OPERATOR"), os.Getenv("USER")))
	return NewClient(serviceURL, WithRequestEditorFn(func(_ context.Context, request *http.Request) error {
		request.Header.Set(OperatorHeader, operator)
		request.Header.Set("Authorization", "Bearer "+adminKey)
		return nil
	}))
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
		return value, err
	case response.StatusCode == http.StatusNoContent:
		return value, nil
	case response.StatusCode < http.StatusMultipleChoices:
		err = json.Unmarshal(body, &value)
		return value, err
	}
	var problem Problem
	if json.Unmarshal(body, &problem) != nil || problem.Code == "" {
		return value, fmt.Errorf("%s answered %s: %.200s", response.Request.URL.Host, response.Status, strings.TrimSpace(string(body)))
	}
	return value, &problem
}
