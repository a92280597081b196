package api

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
)

func TestOnlyTheShopsOriginsMayCallFromABrowser(t *testing.T) {
	s := harness.OpenShop(t, func(c *app.Config) {
		c.CORSOrigins = []string{"HTTPS://Shop.example:443/", " http://localhost:3000"}
	})
	id := s.NewSale(1)
	preflight := func(origin, path string) http.Header {
		request, _ := http.NewRequest(http.MethodOptions, s.API.URL+path, nil)
		request.Header = http.Header{
			"Origin": {origin}, "Access-Control-Request-Method": {"PUT"},
			"Access-Control-Request-Headers": {"authorization"},
		}
		response, err := harness.HTTPClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return response.Header
	}
	const allowed = "Access-Control-Allow-Origin"
	header := preflight("https://shop.example", "/v1/sales/"+id+"/line")
	assert.Equal(t, "https://shop.example", header.Get(allowed))
	assert.Contains(t, header.Get("Access-Control-Allow-Methods"), "PUT")
	assert.Contains(t, header.Get("Access-Control-Allow-Headers"), "Authorization")
	assert.Empty(t, preflight("https://shop.example.test", "/v1/sales/"+id+"/line").Get(allowed))
	assert.Empty(t, preflight("https://shop.example", "/v1/admin/sales").Get(allowed))

	origin := http.Header{"Origin": {"http://localhost:3000"}}
	refusal := s.Send(http.MethodGet, "/v1/orders", origin, nil)
	want := []string{"http://localhost:3000", "Retry-After,ETag"}
	assert.Equal(t, want, []string{refusal.Header.Get(allowed), refusal.Header.Get("Access-Control-Expose-Headers")})
	assert.Equal(t, "http://localhost:3000", openStream(s, s.API, id, origin).header.Get(allowed))
}
