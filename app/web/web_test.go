package web

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func get(path string, header http.Header) *httptest.ResponseRecorder {
	e := echo.New()
	Register(e, echo.Context.Blob)
	request := httptest.NewRequest(http.MethodGet, path, nil)
	request.Header = header
	response := httptest.NewRecorder()
	e.ServeHTTP(response, request)
	return response
}

func TestEveryPathHasAPage(t *testing.T) {
	for folder, paths := range map[string][]string{"storefront": storefrontPaths, "console": consolePaths} {
		script := get(embeddedAssets().prefix()+"/"+folder+"/main.js", nil).Body.String()
		var inScript []string
		for _, match := range regexp.MustCompile(`(?m)^  "(/.*)": \w+Page,$`).FindAllStringSubmatch(script, -1) {
			inScript = append(inScript, match[1])
		}
		assert.ElementsMatch(t, paths, inScript)
	}

	for _, path := range slices.Concat(storefrontPaths, consolePaths) {
		page := get(strings.Replace(path, ":id", "sale_1", 1), nil)
		require.Equal(t, http.StatusOK, page.Code, path)
		assert.Equal(t, "text/html; charset=utf-8", page.Header().Get("Content-Type"))
		assert.Equal(t, "no-cache", page.Header().Get("Cache-Control"))
		assert.Equal(t, "nosniff", page.Header().Get("X-Content-Type-Options"))
		policy := page.Header().Get("Content-Security-Policy")
		assert.Contains(t, policy, "require-trusted-types-for 'script'")
		assert.NotContains(t, policy, "unsafe")
		assert.Equal(t, slices.Contains(storefrontPaths, path), strings.Contains(policy, "https:"), path)
	}
}

func TestNothingElseIsServed(t *testing.T) {
	prefix := embeddedAssets().prefix()
	paths := []string{
		"/nothing", "/v1/nothing", "/sales/sale_1/more",
		"/admin/nothing", "/admin/sales/sale_1/more", "/admin/orders/ord_1/more",
		prefix + "/storefront", prefix + "/storefront/index.html", prefix + "/package.json",
	}
	for _, path := range paths {
		assert.Equal(t, http.StatusNotFound, get(path, nil).Code, path)
	}
}

func TestAssetsAreCachedOnlyUnderTheirOwnVersion(t *testing.T) {
	links := regexp.MustCompile(`(?:href|src)="([^"]+)"`).FindAllStringSubmatch(get("/", nil).Body.String(), -1)
	require.NotEmpty(t, links)
	for _, link := range links {
		asset := get(link[1], nil)
		require.Equal(t, http.StatusOK, asset.Code, link[1])
		assert.Contains(t, asset.Header().Get("Cache-Control"), "immutable")
	}
	assert.Equal(t, "no-cache", get("/assets/older/storefront/main.js", nil).Header().Get("Cache-Control"))
}

func TestPagesAreRevalidatedAndCompressed(t *testing.T) {
	plain := get("/", nil)
	unchanged := get("/", http.Header{"If-None-Match": {plain.Header().Get("ETag")}})
	assert.Equal(t, http.StatusNotModified, unchanged.Code)
	assert.Empty(t, unchanged.Body.String())
	assert.Equal(t, http.StatusOK, get("/", http.Header{"If-None-Match": {`W/"other"`}}).Code)

	zipped := get("/", http.Header{"Accept-Encoding": {"br, gzip;q=0.5"}})
	require.Equal(t, "gzip", zipped.Header().Get("Content-Encoding"))
	reader, err := gzip.NewReader(zipped.Body)
	require.NoError(t, err)
	body, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.Equal(t, plain.Body.String(), string(body))
	assert.Empty(t, get("/", http.Header{"Accept-Encoding": {"gzip; q=0"}}).Header().Get("Content-Encoding"))
}
