package httpserver

import (
	"bytes"
	"errors"
	"net/http"
	"net/textproto"
	"net/url"
	"strings"

	"github.com/valyala/fasthttp"
)

// begin resets the exchange, and fills its http.Request from fasthttp's request.
func (x *Exchange) begin(raw *fasthttp.RequestCtx) error {
	header := &raw.Request.Header
	if hasTooManyLines(header) {
		return errTooManyHeaders
	}
	target := string(header.RequestURI())
	if err := parseTarget(target, &x.url); err != nil {
		return err
	}
	x.raw = raw
	x.body.Buffer = *bytes.NewBuffer(raw.Request.Body())
	x.wroteHeader = false
	clear(x.responseHeader)

	r := &x.request
	method := reuseString(r.Method, header.Method())
	proto := reuseString(r.Proto, header.Protocol())
	host := reuseString(r.Host, header.Host())

	*r = *x.server.deadlines.template()
	r.Method = method
	r.RequestURI = target
	r.URL = &x.url
	r.Proto = proto
	r.ProtoMajor, r.ProtoMinor, _ = http.ParseHTTPVersion(proto) // fasthttp has checked its form.
	r.Close = header.ConnectionClose()
	r.Host = host
	r.RemoteAddr = x.conn().remoteAddr
	r.Header = x.requestHeader
	r.Body = &x.body
	r.ContentLength = int64(x.body.Len())
	return x.readHeaders(header.RawHeaders())
}

// reuseString returns text as a string, with no allocation if it equals the earlier string.
func reuseString(earlier string, text []byte) string {
	if earlier == string(text) {
		return earlier
	}
	return string(text)
}

var errHeaderName = errors.New("a header is folded over two lines, or has a space in its name")

// readHeaders splits the lines that fasthttp has checked. Its own ways to list headers either rewrite cookies and
// drop repeats, or parse everything again.
func (x *Exchange) readHeaders(lines []byte) error {
	clear(x.requestHeader)
	x.headerValues = x.headerValues[:0]
	position := 0
	for line := range bytes.Lines(lines) {
		if line[0] == ' ' || line[0] == '\t' {
			return errHeaderName
		}
		rawName, rawValue, isHeader := bytes.Cut(line, []byte(":"))
		if !isHeader {
			break // This is the empty line at the end.
		}
		name := x.canonicalName(position, rawName)
		value := textproto.TrimBytes(rawValue)
		position++

		switch {
		case strings.Contains(name, " "):
			return errHeaderName
		case name == fasthttp.HeaderHost:
			// net/http has this only in Request.Host.
		case name == fasthttp.HeaderTransferEncoding:
			x.request.TransferEncoding = []string{strings.ToLower(string(value))}
			x.request.ContentLength = -1
		default:
			x.addHeader(name, string(value))
		}
	}
	clear(x.headerNames[position:]) // Otherwise long names could pile up over many requests.
	return nil
}

type headerName struct{ sent, canonical string }

// canonicalName needs no allocation if the last request had the same name in the same position.
func (x *Exchange) canonicalName(position int, sent []byte) string {
	if position == len(x.headerNames) {
		x.headerNames = append(x.headerNames, headerName{})
	}
	name := &x.headerNames[position]
	if name.sent != string(sent) {
		name.sent = string(sent)
		name.canonical = http.CanonicalHeaderKey(name.sent)
	}
	return name.canonical
}

func (x *Exchange) addHeader(name, value string) {
	if earlier, repeated := x.requestHeader[name]; repeated {
		x.requestHeader[name] = append(earlier, value)
		return
	}
	x.headerValues = append(x.headerValues, value)
	end := len(x.headerValues)
	// The capacity is one, so that appending a repeat cannot overwrite the next header's value.
	x.requestHeader[name] = x.headerValues[end-1 : end : end]
}

// parseTarget reads a request's URL as net/http does. fasthttp's own path is unescaped and then resolved, so
// "..%2F" in an id would lead to another route, and "//v1/admin" would get past a proxy's rule for "/v1/admin".
func parseTarget(target string, into *url.URL) error {
	if path, query, _ := strings.Cut(target, "?"); isPlainPath(path) {
		*into = url.URL{Path: path, RawQuery: query}
		return nil
	}
	parsed, err := url.ParseRequestURI(target)
	if err != nil {
		return err
	}
	*into = *parsed
	return nil
}

// isPlainPath reports whether a path is the same escaped and unescaped, as nearly all are.
func isPlainPath(path string) bool {
	for _, c := range []byte(path) {
		switch {
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9', 'A' <= c && c <= 'Z', c == '/', c == '_', c == '-', c == '.':
		default:
			return false
		}
	}
	return strings.HasPrefix(path, "/")
}
