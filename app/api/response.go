package api

import (
	"bytes"
	"fmt"
	"net/http"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"seckill/app/catalog"
	"seckill/app/openapi"
	"seckill/app/sale"
)

const (
	defaultPageSize = 100
	maxPageSize     = 1000

	// These are about the most that an entry of a list takes. A record is an order, an event or the like.
	recordBytes, shopBytes, saleBytes, drawEntryBytes = 4 << 10, 10 << 10, 50 << 10, 256
	// maxPageBytes is about the most that a page takes, since those of sales and shops are cut short.
	maxPageBytes = 8 << 20
)

// Header values that every response may share, since nothing changes them.
var (
	plainJSON   = []string{"application/json"}
	noStore     = []string{"no-store"}
	problemJSON = []string{"application/problem+json"}
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func answer[T any](c echo.Context, status int, value T) error {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	if err := json.MarshalWrite(buffer, &value, openapi.Tags); err != nil {
		return err
	}
	buffer.WriteByte('\n')
	// The answer to a change is never refused, since the change has been made. Only operators get large ones.
	if buffer.Len() <= smallAnswerBytes || c.Request().Method != http.MethodGet {
		write(c.Response(), status, plainJSON, buffer.Bytes())
		return nil
	}
	large := &payload{data: bytes.Clone(buffer.Bytes())}
	if err := exchangeOf(c).hold(large); err != nil {
		return err
	}
	return writeShared(c, status, plainJSON[0], large.data)
}

// writeShared is echo's Blob without the copy, for a body that never changes.
func writeShared(c echo.Context, status int, contentType string, body []byte) error {
	c.Response().Header().Set(echo.HeaderContentType, contentType)
	c.Response().WriteHeader(status)
	exchangeOf(c).wire.Response.SetBodyRaw(body)
	return nil
}

// reservePage waits for the memory to read and encode a page that is built for this request alone.
func reservePage(c echo.Context, entries, bytesEach int) (release func(), err error) {
	return exchangeOf(c).budget.reserve(requestContext(c), min(entries*bytesEach, maxPageBytes))
}

func write(w http.ResponseWriter, status int, contentType []string, body []byte) {
	w.Header()[echo.HeaderContentType] = contentType
	w.WriteHeader(status)
	_, _ = w.Write(body) // the transport buffers it
}

func done(c echo.Context) error { return answer(c, http.StatusOK, openapi.OK{OK: true}) }

func pageSize(limit *int) (int, error) { return pageSizeUpTo(limit, maxPageSize) }

func pageSizeUpTo(limit *int, most int) (int, error) {
	if limit == nil {
		return defaultPageSize, nil
	}
	if *limit < 1 || *limit > most {
		return 0, sale.Invalid("limit", fmt.Sprintf("must be from 1 to %d", most))
	}
	return *limit, nil
}

// answerPage reads one entry more than was asked for, to learn whether there are more.
func answerPage[Entry, Public any](c echo.Context, limit *int, read func(limit int) ([]Entry, error), public func(*Entry) Public) error {
	size, err := pageSize(limit)
	if err != nil {
		return err
	}
	release, err := reservePage(c, size, recordBytes)
	if err != nil {
		return err
	}
	defer release()
	entries, err := read(size + 1)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, list[Public]{each(entries[:min(size, len(entries))], public), len(entries) > size})
}

func answerList[Entry, Public any](c echo.Context, entries []Entry, hasMore bool, public func(*Entry) Public) error {
	return answer(c, http.StatusOK, list[Public]{each(entries, public), hasMore})
}

type list[Public any] struct {
	Data    []Public `json:"data"`
	HasMore bool     `json:"has_more"`
}

func listOf[Entry, Public any](page *catalog.Page[Entry], public func(*Entry) Public) list[Public] {
	return list[Public]{each(page.Entries, public), page.HasMore}
}

func each[Entry, Public any](entries []Entry, public func(*Entry) Public) []Public {
	all := make([]Public, len(entries))
	for i := range entries {
		all[i] = public(&entries[i])
	}
	return all
}
