package httpserver

import (
	"bytes"
	"net/url"

	"github.com/valyala/fasthttp"
)

// The limits of a request.
const (
	// MaxHeaderBytes has room for a browser's cookies together with a token that lists 200 groups.
	MaxHeaderBytes = 32 << 10
	// MaxHeaderLines bounds memory, since a parsed header takes many times the size of a short line.
	MaxHeaderLines = 200
	// MaxBodyBytes applies to every request but an Upload.
	MaxBodyBytes = 64 << 10
)

// An Upload is a POST that may be larger than MaxBodyBytes.
type Upload struct {
	Path     string
	MaxBytes int
	// Allows checks the Authorization header before the body is read, so a stranger cannot make us buffer megabytes.
	Allows func(authorization string) bool
}

// limitBody is called between a request's headers and its body.
func (s *server) limitBody(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
	if hasTooManyLines(header) {
		// The request will be refused, and must not hold its memory while a body arrives.
		header.SetContentLength(0)
		header.Del(fasthttp.HeaderExpect)
	}
	if upload := s.config.Upload; upload != nil && mayHaveLargeBody(header) && upload.matches(header) {
		return fasthttp.RequestConfig{MaxRequestBodySize: upload.MaxBytes}
	}
	return fasthttp.RequestConfig{MaxRequestBodySize: MaxBodyBytes}
}

func hasTooManyLines(header *fasthttp.RequestHeader) bool {
	const emptyLastLine = 1
	return bytes.Count(header.RawHeaders(), []byte("\n")) > MaxHeaderLines+emptyLastLine
}

func mayHaveLargeBody(header *fasthttp.RequestHeader) bool {
	const chunked = -1
	return header.ContentLength() > MaxBodyBytes || header.ContentLength() == chunked
}

func (u *Upload) matches(header *fasthttp.RequestHeader) bool {
	if !header.IsPost() {
		return false
	}
	var target url.URL
	if err := parseTarget(string(header.RequestURI()), &target); err != nil || target.Path != u.Path {
		return false
	}
	return u.Allows(string(header.Peek(fasthttp.HeaderAuthorization)))
}
