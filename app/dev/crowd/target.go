package crowd

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// A Target is a service to send requests to.
type Target struct {
	host, addr, pathPrefix string
	tls                    bool
}

// NewTarget parses a base URL.
func NewTarget(baseURL string) (Target, error) {
	parsed, err := url.Parse(baseURL)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return Target{}, fmt.Errorf("%q is not an http:// or https:// URL", baseURL)
	}
	port := cmp.Or(parsed.Port(), parsed.Scheme) // Dial accepts http and https as the names of ports.
	return Target{
		host:       parsed.Host,
		addr:       net.JoinHostPort(parsed.Hostname(), port),
		pathPrefix: strings.TrimSuffix(parsed.EscapedPath(), "/"),
		tls:        parsed.Scheme == "https",
	}, nil
}

// Request makes the bytes of a request with a bearer token.
func (t Target) Request(method, path, token, body string) []byte {
	return t.request(method, path, "Authorization: Bearer "+token+"\r\n", body)
}

// RequestWith makes the bytes of a request with other headers.
func (t Target) RequestWith(method, path string, header http.Header, body string) []byte {
	var lines strings.Builder
	_ = header.Write(&lines) // Writing to a Builder cannot fail.
	return t.request(method, path, lines.String(), body)
}

func (t Target) request(method, path, headerLines, body string) []byte {
	return []byte(method + " " + t.pathPrefix + path + " HTTP/1.1\r\nHost: " + t.host + "\r\n" + headerLines +
		"Content-Length: " + strconv.Itoa(len(body)) + "\r\n\r\n" + body)
}
