package api

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/sale"
)

// fetch makes a request that the OpenAPI file need not describe. It asks for no compression.
func fetch(s *harness.Shop, method, path, token string) (*http.Response, string) {
	s.T.Helper()
	request, err := http.NewRequest(method, s.API.URL+path, nil)
	require.NoError(s.T, err)
	request.Header = harness.Bearer(token)
	request.Header.Set("Origin", "https://shop.example")
	request.Header.Set("Accept-Encoding", "identity")
	response, err := harness.HTTPClient.Do(request)
	require.NoError(s.T, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(s.T, err)
	return response, string(body)
}

func TestHeadRespondsLikeGet(t *testing.T) {
	s := harness.OpenShop(t, func(c *app.Config) {
		c.ReadKey, c.CORSOrigins = harness.ReadKey, []string{"https://shop.example"}
	})
	id := s.NewSale(1)
	order := s.AwaitStatus(s.Buy("ann", id), sale.Unpaid)
	_, page := fetch(s, http.MethodGet, "/", "")
	files := []string{"/", "/admin", "/openapi.yaml", regexp.MustCompile(`/assets/[^"]+`).FindString(page)}
	paths := append([]string{"/nowhere"}, files...)
	for path, operations := range harness.Spec(t).Paths.Map() {
		if operations.Get != nil && !strings.HasSuffix(path, "/stream") {
			paths = append(paths, strings.NewReplacer("orders/{id}", "orders/"+order.ID, "{id}", id).Replace(path))
		}
	}
	actions := s.Count("SELECT COUNT(*) FROM actions")

	for _, path := range paths {
		token := s.Token("ann")
		if strings.HasPrefix(path, "/v1/admin/") {
			token = s.Config.ReadKey
		}
		get, _ := fetch(s, http.MethodGet, path, token)
		head, _ := fetch(s, http.MethodHead, path, token)
		assert.Positive(t, head.ContentLength, path)
		for _, varying := range []string{"Date", "Content-Length", "Etag"} {
			assert.Equal(t, len(get.Header[varying]), len(head.Header[varying]), "%s of %s", varying, path)
			get.Header.Del(varying)
			head.Header.Del(varying)
		}
		assert.Equal(t, get.StatusCode, head.StatusCode, path)
		assert.Equal(t, get.Header, head.Header, path)
	}
	for _, path := range files {
		_, body := fetch(s, http.MethodGet, path, "")
		head, _ := fetch(s, http.MethodHead, path, "")
		assert.EqualValues(t, len(body), head.ContentLength, path)
	}
	assert.Equal(t, actions, s.Count("SELECT COUNT(*) FROM actions"))

	unauthorized, _ := fetch(s, http.MethodHead, "/v1/admin/sales", "guess")
	assert.Equal(t, http.StatusUnauthorized, unauthorized.StatusCode)
	cancel, _ := fetch(s, http.MethodHead, "/v1/orders/"+order.ID+"/cancel", s.Token("ann"))
	assert.Equal(t, http.StatusMethodNotAllowed, cancel.StatusCode)
	put, _ := fetch(s, http.MethodPut, "/v1/sales", "")
	assert.Contains(t, put.Header.Get("Allow"), http.MethodHead)
}

func TestHeadOfAStreamEndsAfterItsHeaders(t *testing.T) {
	s := harness.OpenShop(t)
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.API.URL, "http://"))
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.SetDeadline(time.Now().Add(harness.Timeout)))
	_, err = fmt.Fprintf(conn, "HEAD /v1/sales/%s/stream HTTP/1.1\r\nHost: x\r\n\r\n", s.NewSale(1))
	require.NoError(t, err)

	reader := bufio.NewReader(conn)
	response, err := http.ReadResponse(reader, &http.Request{Method: http.MethodHead})
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
	assert.Equal(t, "text/event-stream", response.Header.Get("Content-Type"))
	assert.NotContains(t, response.Header, "Content-Length")
	rest, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.Empty(t, string(rest))
}

func TestLargeCookiesAndTokensBuyJoinAndWatch(t *testing.T) {
	key := newECKey(t, "es")
	s, _ := openProviderShop(t, key)
	id := s.NewSale(1, fields{"required_claim": "member"})
	now := time.Now().Unix()
	claims := jwt.MapClaims{"sub": "ann", "exp": now + 3600, "nbf": now + 20, "member": true}
	for group := range 200 {
		claims[fmt.Sprintf("group-%026d", group)] = true
	}
	request := func(token, method, path string) harness.Response {
		require.Greater(t, len(token), 10_500)
		header := harness.Bearer(token)
		header.Set("Cookie", "a="+strings.Repeat("a", 4200)+"; b="+strings.Repeat("b", 4200))
		if path == "/stream" {
			return harness.Response{Header: openStream(s, s.API, id, header).header}
		}
		return s.Send(method, "/v1/sales/"+id+path, header, nil)
	}
	ours := providerToken(t, jwt.SigningMethodHS256, "", []byte(s.Config.JWTSecret), claims)
	theirs := key.token(t, claims)

	for _, tokens := range [][2]string{{ours, theirs}, {theirs, ours}} {
		buyer, waiter := tokens[0], tokens[1]
		order := harness.Decode[struct{ ID string }](request(buyer, http.MethodPost, "/orders"), http.StatusAccepted)
		assert.Equal(t, sale.EntryWaiting, request(waiter, http.MethodPut, "/line").Place().Status)
		assert.Equal(t, "text/event-stream", request(waiter, http.MethodGet, "/stream").Header.Get("Content-Type"))
		s.AsAdmin(http.MethodPost, "/orders/"+order.ID+"/cancel", nil).OK()
		harness.Eventually(t, "the stored claims earn an offer", func() bool {
			return request(waiter, http.MethodGet, "/line").Place().Status == sale.EntryOrdered
		})
		id = s.NewSale(1, fields{"required_claim": "member"})
	}
}

func TestAnIDCannotLeadToAnotherRoute(t *testing.T) {
	s := harness.OpenShop(t)
	for _, path := range []string{"/v1/sales/..%2Fadmin%2Fsales", "/v1/sales/../admin/sales", "//v1/admin/sales"} {
		response, _ := fetch(s, http.MethodGet, path, s.Config.AdminKey)
		assert.Equal(t, http.StatusNotFound, response.StatusCode, path)
	}
}

func TestAnImportMayBeLargeHoweverItsURLIsWritten(t *testing.T) {
	s := harness.OpenShop(t)
	body := `{"sales": []}` + strings.Repeat(" ", 100<<10)
	status := func(target, key string) int {
		return sendRaw(s,
			fmt.Sprintf("POST %s HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s",
				target, key, len(body), body))
	}
	plain := status("/v1/admin/imports", s.Config.AdminKey)
	require.NotEqual(t, http.StatusRequestEntityTooLarge, plain)
	for _, target := range []string{"/v1/admin/imports?from=ci", "http://x/v1/admin/imports"} {
		assert.Equal(t, plain, status(target, s.Config.AdminKey), target)
		assert.Equal(t, http.StatusRequestEntityTooLarge, status(target, "guess"), target)
	}
}
