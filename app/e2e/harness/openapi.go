package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/stretchr/testify/require"

	"seckill/app/openapi/openapitest"
)

var loadedSpec = sync.OnceValues(openapitest.LoadStrict)

var specRouter = sync.OnceValues(func() (routers.Router, error) {
	spec, err := loadedSpec()
	if err != nil {
		return nil, err
	}
	return legacy.NewRouter(spec)
})

// Spec returns the parsed OpenAPI file.
func Spec(t testing.TB) *openapi3.T {
	t.Helper()
	spec, err := loadedSpec()
	require.NoError(t, err)
	return spec
}

// ReleasedAPIs has the addresses of earlier releases. The current OpenAPI file does not describe their responses.
var ReleasedAPIs sync.Map

// validateResponse checks a response against the OpenAPI file.
func validateResponse(request *http.Request, r Response) error {
	router, err := specRouter()
	if err != nil {
		return err
	}
	route, params, err := router.FindRoute(request)
	if err != nil {
		if r.Status == http.StatusNotFound || r.Status == http.StatusMethodNotAllowed {
			return nil
		}
		return err
	}
	if r.Status < http.StatusBadRequest && route.Operation.Responses.Status(r.Status) == nil {
		return fmt.Errorf("status %d is not in the OpenAPI file", r.Status)
	}
	return openapi3filter.ValidateResponse(request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{
			Request: request, PathParams: params, Route: route,
		},
		Status: r.Status, Header: r.Header, Body: io.NopCloser(bytes.NewReader(r.Body)),
	})
}

// RequireSchema checks a JSON text against one of the OpenAPI file's schemas. It is for the events of a stream.
func RequireSchema(t testing.TB, schema, text string) {
	t.Helper()
	var value any
	require.NoError(t, json.Unmarshal([]byte(text), &value))
	require.NoError(t, Spec(t).Components.Schemas[schema].Value.VisitJSON(value))
}
