// Package openapi holds the OpenAPI file, and the types, server interface and client that are generated from it.
//
// Do not edit the *.gen.go files. Change openapi.yaml or the settings in codegen/, and run `make generate`.
package openapi

import (
	_ "embed"

	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Spec is the OpenAPI file.
//
//go:embed openapi.yaml
var Spec []byte

// Tags makes the JSON encoder read omitempty as the generator means it. A pointer field is left out when it is nil,
// but not when it points to {} or "".
var Tags = jsonv1.OmitEmptyWithLegacySemantics(true)

// Error lets a client return a Problem as an error.
func (p *Problem) Error() string { return p.Detail + " (" + string(p.Code) + ")" }
