package harness

import (
	"encoding/json"
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/openapi"
	"seckill/app/sale"
)

// A Response is an HTTP response, with methods that fail the test unless it is as expected.
type Response struct {
	T      testing.TB
	Status int
	Header http.Header
	Body   []byte
}

// Decode requires a status, and returns the JSON body.
func Decode[T any](r Response, status int) (value T) {
	r.T.Helper()
	require.Equal(r.T, status, r.Status, "%s", r.Body)
	require.NoError(r.T, json.Unmarshal(r.Body, &value))
	return value
}

// DecodeOK requires 200, and returns the JSON body.
func DecodeOK[T any](r Response) T {
	r.T.Helper()
	return Decode[T](r, http.StatusOK)
}

// OK requires 200 with a JSON body.
func (r Response) OK() {
	r.T.Helper()
	DecodeOK[json.RawMessage](r)
}

// Order requires a status, and returns the order.
func (r Response) Order(status int) openapi.Order {
	r.T.Helper()
	return Decode[openapi.Order](r, status)
}

// Sale requires 200, and returns the sale.
func (r Response) Sale() openapi.Sale {
	r.T.Helper()
	return DecodeOK[openapi.Sale](r)
}

// Place requires 200, and returns the shopper's place in line.
func (r Response) Place() openapi.Place {
	r.T.Helper()
	return DecodeOK[openapi.Place](r)
}

// Refused requires a problem with that status and code, and returns it.
func (r Response) Refused(status int, code sale.Code) openapi.Problem {
	r.T.Helper()
	problem := Decode[openapi.Problem](r, status)
	require.Equal(r.T, code, problem.Code, problem.Detail)
	require.Equal(r.T, "application/problem+json", r.Header.Get("Content-Type"))
	return problem
}

// InvalidField requires 400 with a problem that names the field.
func (r Response) InvalidField(field string) {
	r.T.Helper()
	problem := r.Refused(http.StatusBadRequest, sale.CodeInvalid)
	assert.Equal(r.T, field, problem.Field, problem.Detail)
}

// Invalid is like InvalidField, and also looks for a text in the problem's detail.
func (r Response) Invalid(field, message string) {
	r.T.Helper()
	problem := r.Refused(http.StatusBadRequest, sale.CodeInvalid)
	assert.Equal(r.T, field, problem.Field, problem.Detail)
	assert.Contains(r.T, problem.Detail, field)
	assert.Contains(r.T, problem.Detail, message)
}

// Unauthorized requires 401, and returns the problem.
func (r Response) Unauthorized() openapi.Problem {
	r.T.Helper()
	return r.Refused(http.StatusUnauthorized, sale.CodeUnauthorized)
}

// NotEligible requires 403 with the code not_eligible, and returns the problem's detail.
func (r Response) NotEligible() string {
	r.T.Helper()
	return r.Refused(403, sale.CodeNotEligible).Detail
}

// NotFound requires 404.
func (r Response) NotFound() {
	r.T.Helper()
	r.Refused(http.StatusNotFound, sale.CodeNotFound)
}

// Conflict requires 409 with that code, and returns the problem.
func (r Response) Conflict(code sale.Code) openapi.Problem {
	r.T.Helper()
	return r.Refused(http.StatusConflict, code)
}

// RateLimited requires 429, and returns the seconds of Retry-After.
func (r Response) RateLimited() int {
	r.T.Helper()
	r.Refused(http.StatusTooManyRequests, sale.CodeRateLimited)
	seconds, err := strconv.Atoi(r.Header.Get("Retry-After"))
	require.NoError(r.T, err)
	return seconds
}

// Unavailable requires 503 with the advice to retry in a second.
func (r Response) Unavailable() {
	r.T.Helper()
	r.Refused(http.StatusServiceUnavailable, sale.CodeUnavailable)
	assert.Equal(r.T, "1", r.Header.Get("Retry-After"))
}
