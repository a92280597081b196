package api

import (
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/sale"
)

const (
	defaultPageSize = 100
	maxPageSize     = 1000
)

// These are about the most memory that one entry of a list takes.
const (
	saleBytes      = 50 << 10
	shopBytes      = 10 << 10
	drawEntryBytes = 256
	// otherEntryBytes is for an order, an event, a payment or the like.
	otherEntryBytes = 4 << 10
)

// maxPageBytes is about the most that a page takes, since the catalogue cuts pages of sales and shops short.
const maxPageBytes = 8 << 20

// A list is the JSON form of one page.
type list[Public any] struct {
	Data    []Public `json:"data"`
	HasMore bool     `json:"has_more"`
}

func newList[Entry, Public any](entries []Entry, hasMore bool, toPublic func(*Entry) Public) list[Public] {
	return list[Public]{Data: convertAll(entries, toPublic), HasMore: hasMore}
}

func convertAll[From, To any](values []From, convertOne func(*From) To) []To {
	converted := make([]To, len(values))
	for i := range values {
		converted[i] = convertOne(&values[i])
	}
	return converted
}

// respondPage checks the request's limit, reads a page and responds with it.
func respondPage[Entry, Public any](
	c echo.Context, limit *int, read func(limit int) ([]Entry, error), toPublic func(*Entry) Public,
) error {
	size, err := pageSize(limit)
	if err != nil {
		return err
	}
	release, err := reservePage(c, size, otherEntryBytes)
	if err != nil {
		return err
	}
	defer release()

	entries, err := read(size + 1)
	if err != nil {
		return err
	}
	entries, hasMore := cutPage(entries, size)
	return respond(c, http.StatusOK, newList(entries, hasMore, toPublic))
}

// cutPage takes entries that were read with a limit of size+1. The extra one shows whether there are more.
func cutPage[Entry any](entries []Entry, size int) (page []Entry, hasMore bool) {
	if len(entries) > size {
		return entries[:size], true
	}
	return entries, false
}

// reservePage waits for the memory to read and encode a page that is built for this request alone.
func reservePage(c echo.Context, size, entryBytes int) (release func(), err error) {
	return exchangeOf(c).Reserve(requestContext(c), min(size*entryBytes, maxPageBytes))
}

func pageSize(limit *int) (int, error) { return pageSizeUpTo(limit, maxPageSize) }

func pageSizeUpTo(limit *int, maxSize int) (int, error) {
	if limit == nil {
		return defaultPageSize, nil
	}
	if *limit < 1 || *limit > maxSize {
		return 0, sale.Invalid("limit", fmt.Sprintf("must be from 1 to %d", maxSize))
	}
	return *limit, nil
}
