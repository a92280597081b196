package crowd

import (
	"bytes"
	"net/http"
	"time"
)

// An Answer is the response to one request.
type Answer struct {
	// Status is zero if no response arrived, and Err then says why.
	Status int
	Err    error
	// Body is valid until the connection's next request.
	Body    []byte
	Latency time.Duration
}

// Code returns the code of an error response, or nothing.
// It searches the body, because parsing it would cost more than the request did.
func (a Answer) Code() []byte {
	if a.Status < http.StatusBadRequest {
		return nil
	}
	_, rest, _ := bytes.Cut(a.Body, []byte(`"code":"`))
	code, _, _ := bytes.Cut(rest, []byte(`"`))
	return code
}

// Retryable reports whether the request was refused because of load, or its outcome is unknown.
func (a Answer) Retryable() bool {
	return a.Status == 0 || a.Status == http.StatusTooManyRequests || a.Status >= http.StatusInternalServerError
}
