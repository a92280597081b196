package httpserver

import (
	"bufio"
	"encoding/json"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// seen is what a handler can learn of a request.
type seen struct {
	Method, RequestURI, Proto, Host     string
	URLHost, Path, EscapedPath, Query   string
	ProtoMajor, ProtoMinor              int
	Header                              http.Header
	Cookies                             []string
	Body                                string
	ContentLength                       int64
	TransferEncoding                    []string
	Close, RoutedByRawPath, ContextLive bool
}

// mirror responds with what it saw, or in the manner that the query asks for.
func mirror(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/plain")
	w.Header()["X-Twice"] = []string{"a", "b"}
	w.Header().Set("X-Remote", r.RemoteAddr)
	switch r.URL.RawQuery {
	case "nothing":
	case "204":
		w.WriteHeader(http.StatusNoContent)
	case "late":
		_, _ = io.WriteString(w, "first")
		w.Header().Set("X-Late", "ignored")
		w.WriteHeader(http.StatusTeapot)
	case "cookies":
		w.Header()["Set-Cookie"] = []string{"a=1; Path=/", "b=2"}
		w.Header().Set("Content-Length", "2")
		_, _ = io.WriteString(w, "ok")
	default:
		body, _ := io.ReadAll(r.Body)
		var cookies []string
		for _, cookie := range r.Cookies() {
			cookies = append(cookies, cookie.String())
		}
		_ = json.NewEncoder(w).Encode(seen{
			Method: r.Method, RequestURI: r.RequestURI, Proto: r.Proto, Host: r.Host,
			URLHost: r.URL.Host, Path: r.URL.Path, EscapedPath: r.URL.EscapedPath(), Query: r.URL.RawQuery,
			ProtoMajor: r.ProtoMajor, ProtoMinor: r.ProtoMinor, Header: r.Header, Cookies: cookies,
			Body: string(body), ContentLength: r.ContentLength, TransferEncoding: r.TransferEncoding,
			Close: r.Close, RoutedByRawPath: r.URL.RawPath != "", ContextLive: r.Context().Err() == nil,
		})
	}
}

// An outcome is a response. Of a refusal it holds only the status, since each server has its own words.
type outcome struct {
	Status    int
	Continued bool
	Header    http.Header
	Body      string
}

func outcomeOf(t *testing.T, addr, request string) (got outcome) {
	socket := dial(t, addr)
	defer socket.Close()
	send(t, socket, request)
	method, _, _ := strings.Cut(request, " ")
	reader := bufio.NewReader(socket)
	response, body := receive(t, reader, method)
	if got.Continued = response.StatusCode == http.StatusContinue; got.Continued {
		response, body = receive(t, reader, method)
	}
	if got.Status = response.StatusCode; got.Status >= http.StatusBadRequest {
		return got
	}
	assert.Equal(t, socket.LocalAddr().String(), response.Header.Get("X-Remote"))
	for _, varying := range []string{"X-Remote", "Date", "Connection"} {
		response.Header.Del(varying)
	}
	got.Header, got.Body = response.Header, body
	return got
}

// bothServers returns a function that sends a request to net/http and to this package.
func bothServers(t *testing.T) func(t *testing.T, request string) (theirs, ours outcome) {
	reference := httptest.NewUnstartedServer(http.HandlerFunc(mirror))
	reference.Config.ErrorLog = log.New(t.Output(), "", 0)
	reference.Start()
	t.Cleanup(reference.Close)
	addr := startServer(t, 100, http.HandlerFunc(mirror))
	return func(t *testing.T, request string) (theirs, ours outcome) {
		return outcomeOf(t, reference.Listener.Addr().String(), request), outcomeOf(t, addr, request)
	}
}

func get(target string, headers ...string) string {
	headers = append(headers, "Host: Shop.example:8080")
	return "GET " + target + " HTTP/1.1\r\n" + strings.Join(headers, "\r\n") + "\r\n\r\n"
}

func post(body string, headers ...string) string {
	return "POST" + strings.TrimPrefix(get("/", headers...), "GET") + body
}

const (
	chunked = "Transfer-Encoding: chunked"
	chunks  = "2\r\nab\r\n1;note=x\r\nc\r\n0\r\n"
)

func TestTheServerAgreesWithNetHTTP(t *testing.T) {
	t.Parallel()
	ask := bothServers(t)
	for name, request := range map[string]string{
		"plain":               get("/v1/sales?limit=1&a=%20+b"),
		"escapes":             get("/a%20b/%61/%E6%98%A5/+86"),
		"escaped percent":     get("/a%2541"),
		"escaped slash":       get("/v1/sales/..%2Fadmin%2fsales"),
		"broken escape":       get("/a%zz"),
		"broken query":        get("/a?b=%zz"),
		"dot segments":        get("/v1/sales/.././admin/%2e%2e/x/.."),
		"double slashes":      get("//v1//sales/"),
		"backslash":           get(`/a\..\b`),
		"bare UTF-8":          get("/春?季"),
		"fragment":            get("/a#b?c#d"),
		"empty query":         get("/a?"),
		"no leading slash":    get("v1/sales"),
		"absolute URI":        get("http://Other.example:81/a%2Fb?c"),
		"absolute, no path":   get("http://other.example"),
		"repeated headers":    get("/", "X-Forwarded-For: a", "Accept: x", "X-Forwarded-For: b, c", "Accept: y"),
		"repeated agent":      get("/", "User-Agent: a", "User-Agent: b"),
		"repeated token":      get("/", "Authorization: a", "authorization: b"),
		"header casing":       get("/", "x-request-ID: a", "IF-NONE-MATCH: b", "x_under: c"),
		"header spacing":      get("/", "A:b", "B: \t c  d \t", "C:"),
		"space in a name":     get("/", "A b: c"),
		"bare line feed":      get("/", "A: b\nC: d"),
		"space before colon":  get("/", "A : b"),
		"control in a value":  get("/", "A: b\x00"),
		"cookies":             get("/", `Cookie: a=1;b="2 3";  c; =d`, "Cookie: a=4"),
		"close":               get("/", "Connection: close"),
		"two hosts":           get("/", "Host: other.example"),
		"no host":             "GET / HTTP/1.1\r\n\r\n",
		"bad host":            "GET / HTTP/1.1\r\nHost: a b\r\n\r\n",
		"HTTP/1.0":            "GET /a HTTP/1.0\r\n\r\n",
		"HTTP/1.0 kept alive": "GET /a HTTP/1.0\r\nConnection: keep-alive\r\n\r\n",
		"other method":        "PURGE / HTTP/1.1\r\nHost: x\r\n\r\n",
		"lower-case method":   "get / HTTP/1.1\r\nHost: x\r\n\r\n",
		"HEAD":                "HEAD / HTTP/1.1\r\nHost: x\r\n\r\n",
		"not HTTP":            "nonsense\r\n\r\n",
		"body":                post("abc", "Content-Length: 3", "Content-Type: text/plain"),
		"no length":           post(""),
		"GET with a body":     get("/", "Content-Length: 3") + "abc",
		"two lengths":         post("abc", "Content-Length: 3", "Content-Length: 2"),
		"signed length":       post("abc", "Content-Length: +3"),
		"chunks":              post(chunks+"\r\n", chunked),
		"no chunks":           post("0\r\n\r\n", chunked),
		"trailer":             post(chunks+"X-Note: a\r\n\r\n", chunked),
		"expect":              post("abc", "Content-Length: 3", "Expect: 100-continue"),
		"expect chunks":       post(chunks+"\r\n", chunked, "Expect: 100-Continue"),
		"nothing written":     get("/?nothing"),
		"no content":          get("/?204"),
		"header after body":   get("/?late"),
		"cookies set":         get("/?cookies"),
	} {
		t.Run(name, func(t *testing.T) {
			theirs, ours := ask(t, request)
			assert.Equal(t, theirs, ours)
		})
	}
}

// Where the length of a body is in doubt, a proxy might read it the other way.
func TestTheServerRefusesABodyOfDoubtfulLength(t *testing.T) {
	t.Parallel()
	addr := startServer(t, 100, http.HandlerFunc(mirror))
	for _, request := range []string{
		post("abc", "Content-Length: 3", "Content-Length: 3"),
		post(chunks+"\r\n", chunked, chunked),
		post("", "Transfer-Encoding: gzip"),
		get("/", "A: b", " Content-Length: 3"),
		post("zz\r\n", chunked),
		"POST / HTTP/1.0\r\n" + chunked + "\r\n\r\n0\r\n\r\n",
	} {
		assert.Equal(t, http.StatusBadRequest, outcomeOf(t, addr, request).Status, "%q", request)
	}
	// RFC 9112 lets a server read this one as chunks, if it then closes the connection.
	socket := dial(t, addr)
	send(t, socket, post(chunks+"\r\n", chunked, "Content-Length: 3"))
	response, body := receive(t, socket, http.MethodPost)
	assert.Contains(t, body, `"Body":"abc"`)
	assert.True(t, response.Close)
}

func TestTheServerAgreesWithNetHTTPOnSeededRequests(t *testing.T) {
	t.Parallel()
	ask, random := bothServers(t), rand.New(rand.NewPCG(1, 2))
	some := func(most int, choices ...string) (chosen []string) {
		for range random.IntN(most + 1) {
			chosen = append(chosen, choices[random.IntN(len(choices))])
		}
		return chosen
	}
	targetParts := []string{
		"/", "a", "Z9", ".", "..", "%2F", "%2e", "%25", "%20", "%", "%00", "+", "?", "#",
		";", ":", "@", "*", "!", "[", `"`, "é", "_", "-", "~", "://",
	}
	headers := []string{
		"accept: a", "Accept: b", "COOKIE: a=1; b", "Cookie: c=2", "User-Agent: a", "X-A:", "x-a: é",
		"Content-Type: a/b", "Connection: close", "Connection: keep-alive", "Content-Encoding: gzip",
	}
	for range 500 {
		target := "/" + strings.Join(some(6, targetParts...), "")
		request := get(target, some(5, headers...)...)
		theirs, ours := ask(t, request)
		require.Equal(t, theirs, ours, "%q", request)
	}
}
