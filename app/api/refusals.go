package api

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"seckill/app/platform/httpserver"
	"seckill/app/sale"
)

var (
	errUnknownOutcome = &sale.Error{
		Code:   sale.CodeUnavailable,
		Detail: "the service cannot answer just now; the outcome is unknown, and the request is safe to repeat",
	}
	errNoMemory = &sale.Error{
		Code:   sale.CodeUnavailable,
		Detail: "too many large answers are under way; retry, or ask for a smaller page",
	}
)

// refusalOf says what a client is told about an error. The text of an unexpected error is never shown.
func refusalOf(err error) *sale.Error {
	if refusal, ok := errors.AsType[*sale.Error](err); ok {
		return refusal
	}
	if routerErr, ok := errors.AsType[*echo.HTTPError](err); ok {
		return routerRefusal(routerErr)
	}
	if errors.Is(err, httpserver.ErrNoMemory) {
		return errNoMemory
	}
	return errUnknownOutcome
}

// routerRefusal translates the errors of Echo's router, and of the generated code that reads parameters.
func routerRefusal(err *echo.HTTPError) *sale.Error {
	switch err.Code {
	case http.StatusNotFound:
		return &sale.Error{Code: sale.CodeNotFound, Detail: "there is no such route"}
	case http.StatusMethodNotAllowed:
		return &sale.Error{Code: sale.CodeMethodNotAllowed, Detail: "this route does not take that method"}
	}
	refusal := &sale.Error{Code: sale.CodeInvalid, Detail: fmt.Sprint(err.Message)}
	if rest, ok := strings.CutPrefix(refusal.Detail, "Invalid format for parameter "); ok {
		refusal.Field, _, _ = strings.Cut(rest, ":")
	}
	return refusal
}

// describeFault makes the response to a request that never reached the router.
func describeFault(fault httpserver.Fault) (contentType string, body []byte) {
	return problemJSON[0], encodeProblem(fault.Status(), refusalOf(faultError(fault)))
}

func faultError(fault httpserver.Fault) error {
	switch fault {
	case httpserver.HeadersTooLarge:
		detail := fmt.Sprintf("the URL and headers are larger than %d bytes", httpserver.MaxHeaderBytes)
		return sale.Refuse(sale.CodeTooLarge, detail)
	case httpserver.TooManyHeaders:
		detail := fmt.Sprintf("the request has more than %d headers", httpserver.MaxHeaderLines)
		return sale.Refuse(sale.CodeTooLarge, detail)
	case httpserver.BodyTooLarge:
		detail := fmt.Sprintf("the body is larger than %d bytes, or %d for an import with the right admin key",
			httpserver.MaxBodyBytes, maxImportBytes)
		return sale.Refuse(sale.CodeTooLarge, detail)
	case httpserver.TimedOut:
		return sale.Invalid("request", "did not arrive in time")
	default:
		return sale.Invalid("request", "is not well-formed HTTP")
	}
}
