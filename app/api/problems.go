package api

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"seckill/app/openapi"
	"seckill/app/sale"
)

// statuses lists the codes that are not 409 Conflict.
var statuses = map[sale.Code]int{
	sale.CodeInvalid:          http.StatusBadRequest,
	sale.CodeUnauthorized:     http.StatusUnauthorized,
	sale.CodeNotFound:         http.StatusNotFound,
	sale.CodeMethodNotAllowed: http.StatusMethodNotAllowed,
	sale.CodeTooLarge:         http.StatusRequestEntityTooLarge,
	sale.CodeRateLimited:      http.StatusTooManyRequests,
	sale.CodeInternal:         http.StatusInternalServerError,
	sale.CodeUnavailable:      http.StatusServiceUnavailable,
}

var unknownOutcome = &sale.Error{
	Code:   sale.CodeUnavailable,
	Detail: "the service cannot answer just now; the outcome is unknown, and the request is safe to repeat",
}

// writeProblem is the one place where errors become HTTP.
func writeProblem(w http.ResponseWriter, refusal *sale.Error) {
	status, listed := statuses[refusal.Code]
	if !listed {
		status = http.StatusConflict
	}
	header := w.Header()
	switch status {
	case http.StatusUnauthorized:
		header.Set(echo.HeaderWWWAuthenticate, "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set(echo.HeaderRetryAfter, "1")
	}
	_ = write(w, status, problemJSON, &openapi.Problem{ // a problem always encodes
		Title: http.StatusText(status), Status: status,
		Code: refusal.Code, Detail: refusal.Detail, Field: refusal.Field, OrderID: string(refusal.OrderID),
	})
}

func refusalOf(err error) *sale.Error {
	if refusal, ok := errors.AsType[*sale.Error](err); ok {
		return refusal
	}
	// These come from the router and the generated parameter binding.
	switch routing, ok := errors.AsType[*echo.HTTPError](err); {
	case !ok:
		return unknownOutcome
	case routing.Code == http.StatusNotFound:
		return &sale.Error{Code: sale.CodeNotFound, Detail: "there is no such route"}
	case routing.Code == http.StatusMethodNotAllowed:
		return &sale.Error{Code: sale.CodeMethodNotAllowed, Detail: "this route does not take that method"}
	default:
		detail := fmt.Sprint(routing.Message)
		field := ""
		if rest, named := strings.CutPrefix(detail, "Invalid format for parameter "); named {
			field, _, _ = strings.Cut(rest, ":")
		}
		return &sale.Error{Code: sale.CodeInvalid, Detail: detail, Field: field}
	}
}
