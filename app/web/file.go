package web

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"
)

// A file is a static response. Its ETag and its gzipped body are computed once.
type file struct {
	contentType string
	etag        string
	policy      string // the Content-Security-Policy header
	plain       []byte
	gzipped     []byte
}

func newFile(contentType, policy string, body []byte) *file {
	var gzipped bytes.Buffer
	writer := gzip.NewWriter(&gzipped)
	_, _ = writer.Write(body) // writing to a buffer cannot fail
	_ = writer.Close()
	sum := sha256.Sum256(body)
	return &file{
		contentType: contentType,
		etag:        fmt.Sprintf(`"%x"`, sum[:8]),
		policy:      policy,
		plain:       body,
		gzipped:     gzipped.Bytes(),
	}
}

func (f *file) serve(c echo.Context, send Send, cacheControl string) error {
	requestHeader := c.Request().Header
	header := c.Response().Header()
	header.Set(echo.HeaderContentSecurityPolicy, f.policy)
	header.Set(echo.HeaderXContentTypeOptions, "nosniff")
	header.Set(echo.HeaderReferrerPolicy, "strict-origin")
	header.Set(echo.HeaderCacheControl, cacheControl)
	header.Set(echo.HeaderVary, echo.HeaderAcceptEncoding)
	header.Set("ETag", "W/"+f.etag) // weak, since both encodings share it
	switch {
	case strings.Contains(requestHeader.Get("If-None-Match"), f.etag):
		return c.NoContent(http.StatusNotModified)
	case acceptsGzip(requestHeader.Get(echo.HeaderAcceptEncoding)):
		header.Set(echo.HeaderContentEncoding, "gzip")
		return send(c, http.StatusOK, f.contentType, f.gzipped)
	default:
		return send(c, http.StatusOK, f.contentType, f.plain)
	}
}

func acceptsGzip(acceptEncoding string) bool {
	for coding := range strings.SplitSeq(acceptEncoding, ",") {
		coding = strings.ReplaceAll(coding, " ", "")
		name, weight, hasWeight := strings.Cut(coding, ";q=")
		if name == "gzip" {
			quality, _ := strconv.ParseFloat(weight, 64) // a malformed weight counts as 0
			return !hasWeight || quality > 0
		}
	}
	return false
}
