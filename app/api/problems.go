package api

import (
	"cmp"
	"math"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"seckill/app/openapi"
	"seckill/app/sale"
)

// statuses lists the codes that are not 409 Conflict.
var statuses = map[sale.Code]int{
	sale.CodeInvalid:          http.StatusBadRequest,
	sale.CodeUnauthorized:     http.StatusUnauthorized,
	sale.CodeNotEligible:      http.StatusForbidden,
	sale.CodeReadOnly:         http.StatusForbidden,
	sale.CodeNotFound:         http.StatusNotFound,
	sale.CodeMethodNotAllowed: http.StatusMethodNotAllowed,
	sale.CodeTooLarge:         http.StatusRequestEntityTooLarge,
	sale.CodeRateLimited:      http.StatusTooManyRequests,
	sale.CodeInternal:         http.StatusInternalServerError,
	sale.CodeUnavailable:      http.StatusServiceUnavailable,
}

func statusOf(code sale.Code) int { return cmp.Or(statuses[code], http.StatusConflict) }

// writeProblem writes a refusal as application/problem+json. Every error from a handler ends here.
func writeProblem(w http.ResponseWriter, refusal *sale.Error) {
	status := statusOf(refusal.Code)
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		seconds := int(math.Ceil(refusal.RetryAfter.Seconds()))
		w.Header().Set(echo.HeaderRetryAfter, strconv.Itoa(max(1, seconds)))
	}
	body, isCommon := commonProblems[refusal]
	if !isCommon {
		body = encodeProblem(status, refusal)
	}
	write(w, status, problemJSON, body)
}

// commonProblems are the bodies that most of a crowd gets, so they are encoded only once.
var commonProblems = encodeProblems(
	sale.ErrSoldOut, sale.ErrNotStarted, sale.ErrEnded, errShopperRate, errAddressRate, errTotalRate,
)

func encodeProblems(errs ...error) map[*sale.Error][]byte {
	bodies := map[*sale.Error][]byte{}
	for _, err := range errs {
		refusal := refusalOf(err)
		bodies[refusal] = encodeProblem(statusOf(refusal.Code), refusal)
	}
	return bodies
}

func encodeProblem(status int, refusal *sale.Error) []byte {
	problem := openapi.Problem{
		Title:   http.StatusText(status),
		Status:  status,
		Code:    refusal.Code,
		Detail:  refusal.Detail,
		Field:   refusal.Field,
		OrderID: string(refusal.OrderID),
	}
	// The detail may quote invalid UTF-8 from a URL. With that allowed, encoding cannot fail.
	body, _ := json.Marshal(&problem, jsontext.AllowInvalidUTF8(true))
	return append(body, '\n')
}
