package api

import (
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/platform/httpserver"
)

func TestALargeReadMayBeRefusedForLackOfMemoryButAChangeIsNot(t *testing.T) {
	// This is more than half of the server's memory for sending, so there is never room for it.
	huge := strings.Repeat("a", 33<<20)
	e := echo.New()
	e.HTTPErrorHandler = func(err error, c echo.Context) { writeProblem(c.Response(), refusalOf(err)) }
	e.Any("/", func(c echo.Context) error { return respond(c, http.StatusOK, huge) })

	listener, err := httpserver.Listen(t.Context(), "127.0.0.1:0", 10)
	require.NoError(t, err)
	config := httpserver.Config{Handler: e, DescribeFault: describeFault, Log: slog.New(slog.DiscardHandler)}
	go func() { _ = httpserver.Serve(t.Context(), listener, config) }() // This ends with the test.

	url := "http://" + listener.Addr().String()
	read, err := http.Get(url)
	require.NoError(t, err)
	defer read.Body.Close()
	assert.Equal(t, http.StatusServiceUnavailable, read.StatusCode)

	change, err := http.Post(url, "", nil)
	require.NoError(t, err)
	defer change.Body.Close()
	assert.Equal(t, http.StatusOK, change.StatusCode)
}
