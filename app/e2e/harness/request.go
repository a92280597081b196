package harness

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/auth"
)

// Fields is a JSON object in a request.
type Fields map[string]any

// HTTPClient is for requests that Send cannot make.
var HTTPClient = &http.Client{Timeout: Timeout, Transport: &http.Transport{MaxIdleConnsPerHost: 100}}

// Send makes a request, and checks the response against the OpenAPI file. It is safe on any goroutine.
// A string body is sent as it is, and any other as JSON.
func Send(t testing.TB, method, url string, header http.Header, body any) Response {
	t.Helper()
	text, isText := body.(string)
	if !isText && body != nil {
		encoded, _ := json.Marshal(body)
		text = string(encoded)
	}
	request, _ := http.NewRequest(method, url, strings.NewReader(text))
	maps.Copy(request.Header, header)
	response, err := HTTPClient.Do(request)
	if !assert.NoError(t, err) {
		return Response{T: t}
	}
	defer response.Body.Close()
	r := Response{T: t, Status: response.StatusCode, Header: response.Header}
	r.Body, err = io.ReadAll(response.Body)
	assert.NoError(t, err)
	if _, released := ReleasedAPIs.Load(request.Host); !released {
		assert.NoError(t, validateResponse(request, r), "%s %s got %d %s", method, url, r.Status, r.Body)
	}
	return r
}

// Send sends a request to the shop's API node.
func (s *Shop) Send(method, path string, header http.Header, body any) Response {
	s.T.Helper()
	return Send(s.T, method, s.API.URL+path, header, body)
}

// Get sends a GET without a token.
func (s *Shop) Get(path string) Response {
	s.T.Helper()
	return s.Send(http.MethodGet, path, nil, nil)
}

// AsShopper sends a request with a shopper's token.
func (s *Shop) AsShopper(name, method, path string, body any) Response {
	s.T.Helper()
	return s.Send(method, path, Bearer(s.Token(name)), body)
}

// AsAdmin sends a request with the admin key. The path is relative to /v1/admin.
func (s *Shop) AsAdmin(method, path string, body any) Response {
	s.T.Helper()
	return s.Send(method, "/v1/admin"+path, Bearer(s.Config.AdminKey), body)
}

// Bearer returns a header that carries a token.
func Bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

// Token signs a shopper's token, in which the given claims are true.
func (s *Shop) Token(shopper string, claims ...string) string {
	return auth.ShopperSigner(s.Config.JWTSecret).Token(shopper, time.Now().Add(time.Hour), claims...)
}
