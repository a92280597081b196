// Package openapitest loads the OpenAPI file for tests that check the service's responses against it.
package openapitest

import (
	"github.com/getkin/kin-openapi/openapi3"

	"seckill/app/openapi"
)

// LoadStrict returns the OpenAPI file with every undocumented response field forbidden. The published file allows
// such fields, so that adding one breaks no client. A test should still fail if the service sends one.
func LoadStrict() (*openapi3.T, error) {
	spec, err := openapi3.NewLoader().LoadFromData(openapi.Spec)
	if err != nil {
		return nil, err
	}
	// kin-openapi's legacy router does not match an absolute URL against the relative server URL.
	spec.Servers = nil
	for _, schema := range ResponseSchemas(spec) {
		if len(schema.Properties) > 0 {
			schema.AdditionalProperties.Has = new(false)
		}
	}
	return spec, nil
}

// ResponseSchemas returns the schemas of all response bodies, and the schemas inside them. It may repeat a schema.
func ResponseSchemas(spec *openapi3.T) []*openapi3.Schema {
	var schemas []*openapi3.Schema
	for _, path := range spec.Paths.Map() {
		for _, operation := range path.Operations() {
			for _, response := range operation.Responses.Map() {
				schemas = append(schemas, BodySchemas(response.Value.Content)...)
			}
		}
	}
	return schemas
}

// BodySchemas returns the schema of one body, and the schemas inside it.
func BodySchemas(content openapi3.Content) []*openapi3.Schema {
	var schemas []*openapi3.Schema
	for _, mediaType := range content {
		schemas = appendNested(schemas, mediaType.Schema)
	}
	return schemas
}

func appendNested(schemas []*openapi3.Schema, ref *openapi3.SchemaRef) []*openapi3.Schema {
	if ref == nil {
		return schemas
	}
	schemas = append(schemas, ref.Value)
	for _, property := range ref.Value.Properties {
		schemas = appendNested(schemas, property)
	}
	schemas = appendNested(schemas, ref.Value.Items)
	return appendNested(schemas, ref.Value.AdditionalProperties.Schema)
}
