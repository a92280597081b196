package api

import (
	"bytes"
	"net/http"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"seckill/app/openapi"
	"seckill/app/platform/httpserver"
)

// All responses share these header values, which saves an allocation each. Nothing may change them.
var (
	plainJSON   = []string{echo.MIMEApplicationJSON}
	problemJSON = []string{"application/problem+json"}
	noStore     = []string{"no-store"}
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// respond writes a value as JSON.
func respond[T any](c echo.Context, status int, value T) error {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	if err := json.MarshalWrite(buffer, &value, openapi.Tags); err != nil {
		return err
	}
	buffer.WriteByte('\n')

	// The response to a change is never refused for lack of memory, since the change has been made.
	// Only operators get large ones.
	isChange := c.Request().Method != http.MethodGet
	if isChange || buffer.Len() <= httpserver.SmallResponseBytes {
		write(c.Response(), status, plainJSON, buffer.Bytes())
		return nil
	}
	large := &httpserver.Payload{Data: bytes.Clone(buffer.Bytes())}
	if err := exchangeOf(c).Hold(large); err != nil {
		return err
	}
	return writeWithoutCopy(c, status, echo.MIMEApplicationJSON, large.Data)
}

func respondOK(c echo.Context) error { return respond(c, http.StatusOK, openapi.OK{OK: true}) }

func write(w http.ResponseWriter, status int, contentType []string, body []byte) {
	w.Header()[echo.HeaderContentType] = contentType
	w.WriteHeader(status)
	_, _ = w.Write(body) // This only fills a buffer.
}

// writeWithoutCopy is like Echo's Blob, for a body that never changes.
func writeWithoutCopy(c echo.Context, status int, contentType string, body []byte) error {
	c.Response().Header().Set(echo.HeaderContentType, contentType)
	c.Response().WriteHeader(status)
	exchangeOf(c).SetBody(body)
	return nil
}
