package openapi_test

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/openapi"
	"seckill/app/openapi/openapitest"
)

func loadPublished(t *testing.T) *openapi3.T {
	t.Helper()
	spec, err := openapi3.NewLoader().LoadFromData(openapi.Spec)
	require.NoError(t, err)
	return spec
}

// requestSchemas returns the schemas in each operation's request body.
func requestSchemas(spec *openapi3.T) map[*openapi3.Operation][]*openapi3.Schema {
	schemas := map[*openapi3.Operation][]*openapi3.Schema{}
	for _, path := range spec.Paths.Map() {
		for _, operation := range path.Operations() {
			if operation.RequestBody != nil {
				schemas[operation] = openapitest.BodySchemas(operation.RequestBody.Value.Content)
			}
		}
	}
	return schemas
}

func fieldNames(schema *openapi3.Schema) []string { return slices.Sorted(maps.Keys(schema.Properties)) }

func forbidsUnknownFields(schema *openapi3.Schema) bool {
	return schema.AdditionalProperties.Has != nil && !*schema.AdditionalProperties.Has
}

func TestResponsesAllowNewFields(t *testing.T) {
	for _, schema := range openapitest.ResponseSchemas(loadPublished(t)) {
		require.False(t, forbidsUnknownFields(schema), "the response with the fields %v", fieldNames(schema))
	}
}

func TestRequestsForbidUnknownFieldsExceptInWebhooks(t *testing.T) {
	for operation, schemas := range requestSchemas(loadPublished(t)) {
		isWebhook := slices.Contains(operation.Tags, "provider")
		for _, schema := range schemas {
			if len(schema.Properties) > 0 {
				assert.Equal(t, !isWebhook, forbidsUnknownFields(schema), operation.OperationID)
			}
		}
	}
}

func TestRequestFieldsHaveNoDefaultKeyword(t *testing.T) {
	for operation, schemas := range requestSchemas(loadPublished(t)) {
		for _, schema := range schemas {
			assert.Nil(t, schema.Default, operation.OperationID)
		}
	}
}

func TestFreeFormObjectsSayThatTheyTakeAnyField(t *testing.T) {
	spec := loadPublished(t)
	schemas := openapitest.ResponseSchemas(spec)
	for _, inRequest := range requestSchemas(spec) {
		schemas = append(schemas, inRequest...)
	}
	for _, schema := range schemas {
		if schema.Type.Is("object") && len(schema.Properties) == 0 {
			require.NotZero(t, schema.AdditionalProperties, "the object described as %q", schema.Description)
		}
	}
}

// The service decodes a new sale into a SaleChange, so the generator does not notice a field that NewSale lacks.
func TestNewSaleHasEveryFieldOfSaleChangeExceptVersion(t *testing.T) {
	var want []string
	for field := range reflect.TypeFor[openapi.SaleChange]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "version" {
			want = append(want, name)
		}
	}
	assert.ElementsMatch(t, want, fieldNames(loadPublished(t).Components.Schemas["NewSale"].Value))
}

func TestOnlyTheStrictSpecRefusesAnUndocumentedResponseField(t *testing.T) {
	published := loadPublished(t)
	strict, err := openapitest.LoadStrict()
	require.NoError(t, err)

	for _, test := range []struct{ schema, body string }{
		{"OK", `{"ok": true, "extra": 1}`},
		{"ShopList", `{"has_more": false, "data": [{"id": "shop_1", "name": "Shoes", "extra": 1}]}`},
		{"Shipping", `{"address": {"city": "Leeds", "extra": 1}}`},
	} {
		var body any
		require.NoError(t, json.Unmarshal([]byte(test.body), &body))
		assert.NoError(t, published.Components.Schemas[test.schema].Value.VisitJSON(body))
		assert.ErrorContains(t, strict.Components.Schemas[test.schema].Value.VisitJSON(body), `"extra" is unsupported`)
	}
	assert.NoError(t, strict.Components.Schemas["Metadata"].Value.VisitJSON(map[string]any{"address_id": "a1"}))
}
