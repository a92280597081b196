package crowd

import (
	"bytes"
	"net/http"
	"time"
)

// A Response is the result of one request.
type Response struct {
	// Status is zero if no response arrived, and Err then says why.
	Status int
	Err    error
	// Body is valid until the connection's next request.
	Body    []byte
	Latency time.Duration
}

// Code returns the code of an error response, or nothing.
// It searches the body, because parsing it would cost more than the request did.
func (r Response) Code() []byte {
	if r.Status < http.StatusBadRequest {
		return nil
	}
	_, rest, _ := bytes.Cut(r.Body, []byte(`"code":"`))
	code, _, _ := bytes.Cut(rest, []byte(`"`))
	return code
}

// Retryable reports whether the request was refused because of load, or its outcome is unknown.
func (r Response) Retryable() bool {
	return r.Status == 0 || r.Status == http.StatusTooManyRequests || r.Status >= http.StatusInternalServerError
}
