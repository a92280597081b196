package httpserver

import (
	"errors"
	"net"
	"net/http"

	"github.com/valyala/fasthttp"
)

// A Fault is the reason why a request cannot be given to the handler.
type Fault int

// The faults.
const (
	Malformed Fault = iota
	HeadersTooLarge
	TooManyHeaders
	BodyTooLarge
	TimedOut
)

// Status is the HTTP status with which the request is refused.
func (f Fault) Status() int {
	switch f {
	case HeadersTooLarge, TooManyHeaders:
		return http.StatusRequestHeaderFieldsTooLarge
	case BodyTooLarge:
		return http.StatusRequestEntityTooLarge
	case TimedOut:
		return http.StatusRequestTimeout
	default:
		return http.StatusBadRequest
	}
}

var errTooManyHeaders = errors.New("the request has too many headers")

func faultOf(err error) Fault {
	_, overflowed := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	netErr, isNetErr := errors.AsType[net.Error](err)
	switch {
	case overflowed:
		return HeadersTooLarge
	case errors.Is(err, errTooManyHeaders):
		return TooManyHeaders
	case errors.Is(err, fasthttp.ErrBodyTooLarge):
		return BodyTooLarge
	case isNetErr && netErr.Timeout():
		return TimedOut
	default:
		return Malformed
	}
}

// refuse responds to a request that could not be read, and ends its connection.
func (s *server) refuse(raw *fasthttp.RequestCtx, err error) {
	fault := faultOf(err)
	contentType, body := s.config.DescribeFault(fault)
	raw.SetStatusCode(fault.Status())
	raw.SetContentType(contentType)
	raw.SetBody(body)
	raw.SetConnectionClose()
	raw.Conn().(*conn).hasUnreadData = true

	// fasthttp reuses the header, so later requests would keep all the memory that this one has taken.
	raw.Request.Header = fasthttp.RequestHeader{}
}
