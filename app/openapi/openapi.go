// Package openapi holds the API's description, and the types, server interface and client generated from it.
package openapi

import (
	_ "embed"

	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Spec is the OpenAPI file.
//
//go:embed openapi.yaml
var Spec []byte

// Tags reads omitempty as the generator means it: a field is left out when nil, not when it is {} or "".
var Tags = jsonv1.OmitEmptyWithLegacySemantics(true)

// Error makes a problem usable as a client's error.
func (p *Problem) Error() string { return p.Detail + " (" + string(p.Code) + ")" }
