package api

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"seckill/app/sale"
)

var rejectUnknownFields = json.RejectUnknownMembers(true)

// decodeBody reads a request's JSON object. An empty body counts as {}.
func decodeBody[T any](c echo.Context, into *T) error {
	if body := bodyOf(c); len(body) > 0 {
		return decode(body, into, rejectUnknownFields)
	}
	return nil
}

// decode turns a JSON error into a refusal that names the field.
func decode[T any](body []byte, into *T, options ...json.Options) error {
	// Editors on Windows put a byte-order mark at the start of a file, and people post such files.
	err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), into, options...)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return sale.Invalid(fieldName(syntax.JSONPointer), "appears twice")
		}
		return sale.Invalid("body", fmt.Sprintf("is not valid JSON: %v at byte %d", syntax.Err, syntax.ByteOffset))
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return sale.Invalid(fieldName(semantic.JSONPointer), requirementOf(semantic))
	}
	if err != nil {
		return sale.Invalid("body", "is not valid JSON")
	}
	return nil
}

// fieldName writes /items/0/price as items[0].price.
func fieldName(pointer jsontext.Pointer) string {
	var field strings.Builder
	for token := range pointer.Tokens() {
		_, err := strconv.Atoi(token)
		isIndex := err == nil && field.Len() > 0
		if isIndex {
			fmt.Fprintf(&field, "[%s]", token)
		} else {
			// The name comes from the client, so it may be empty or very long.
			fmt.Fprintf(&field, ".%.64s", cmp.Or(token, `""`))
		}
	}
	if field.Len() == 0 {
		return "body"
	}
	return strings.TrimPrefix(field.String(), ".")
}

// requirementOf says what a field should be, in the API's terms and not in Go's.
func requirementOf(err *json.SemanticError) string {
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return "is not a known field"
	case errors.Is(err, strconv.ErrRange):
		return "is too large"
	case err.GoType == reflect.TypeFor[time.Time]():
		return timeRequirement
	case err.GoType == reflect.TypeFor[sale.Metadata]():
		return fmt.Sprintf("must be a JSON object of at most %d bytes", sale.MaxMetadataBytes)
	}
	switch err.GoType.Kind() {
	case reflect.Int64:
		return "must be a whole number"
	case reflect.String:
		return "must be a string"
	case reflect.Bool:
		return "must be true or false"
	case reflect.Slice:
		return "must be an array"
	default:
		return "must be a JSON object"
	}
}
