package api

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"
	"github.com/maypok86/otter/v2"

	"seckill/app/openapi"
	"seckill/app/platform/clock"
	"seckill/app/platform/httpserver"
	"seckill/app/platform/readcache"
)

const (
	// A cached response expires soon, because a sale's server_time and state change with the clock. A large one lasts
	// longer. Otherwise a crowd would have it encoded without pause, and each slow client would hold its own copy.
	minCacheTTL    = 20 * time.Millisecond
	maxCacheTTL    = 250 * time.Millisecond
	cacheTTLPerKiB = 200 * time.Microsecond

	maxCacheBytes = 32 << 20
	// cacheEntryBytes is the memory that an entry takes besides its body.
	cacheEntryBytes = 512
)

// A cachedResponse is the same for everyone, and is encoded once for all who ask at about the same time.
type cachedResponse struct {
	body httpserver.Payload
	// etag has one element. It is a slice so that it can be put into an http.Header with no allocation.
	etag []string
}

// A responseCache is keyed by the pointers that the catalogue returns, to sales, shops and pages. So a value that has
// been reloaded is encoded again.
type responseCache = readcache.Store[any, *cachedResponse]

func newResponseCache(c clock.Clock) responseCache {
	return otter.Must(&otter.Options[any, *cachedResponse]{
		Clock:         clock.ForOtter(c),
		MaximumWeight: maxCacheBytes,
		Weigher: func(_ any, response *cachedResponse) uint32 {
			// The key keeps the catalogue's value in memory too, and that is about as large as the body.
			return uint32(cacheEntryBytes + 2*len(response.body.Data))
		},
		ExpiryCalculator: otter.ExpiryWritingFunc(func(entry otter.Entry[any, *cachedResponse]) time.Duration {
			ttl := time.Duration(len(entry.Value.body.Data)/1024) * cacheTTLPerKiB
			return min(max(ttl, minCacheTTL), maxCacheTTL)
		}),
	})
}

// respondCached responds with the public form of a value from the catalogue, or with 304 if the client has it.
func respondCached[Value, Public any](
	c echo.Context, cache responseCache, value *Value, toPublic func(*Value) (Public, error),
) error {
	response, err := getOrEncode(requestContext(c), cache, value, toPublic)
	if err != nil {
		return err
	}
	if response.matches(c.Request().Header["If-None-Match"]) {
		response.setHeaders(c)
		return c.NoContent(http.StatusNotModified)
	}
	// This can refuse, so it comes before the headers that would let a CDN keep the refusal.
	if err := exchangeOf(c).Hold(&response.body); err != nil {
		return err
	}
	response.setHeaders(c)
	return writeWithoutCopy(c, http.StatusOK, echo.MIMEApplicationJSON, response.body.Data)
}

func (r *cachedResponse) matches(ifNoneMatch []string) bool {
	tag := strings.TrimPrefix(r.etag[0], "W/")
	return slices.ContainsFunc(ifNoneMatch, func(tags string) bool {
		return tags == "*" || strings.Contains(tags, tag)
	})
}

var (
	// cacheForOneSecond lets a CDN carry a crowd, at the price of one more second before an edit shows.
	cacheForOneSecond = []string{"public, max-age=1"}
	// anyOrigin is needed because a CDN gives its one copy to every origin.
	anyOrigin = []string{"*"}
)

func (r *cachedResponse) setHeaders(c echo.Context) {
	header := c.Response().Header()
	header[echo.HeaderCacheControl] = cacheForOneSecond
	header[echo.HeaderAccessControlAllowOrigin] = anyOrigin
	header["Etag"] = r.etag
}

func getOrEncode[Value, Public any](
	ctx context.Context, cache responseCache, value *Value, toPublic func(*Value) (Public, error),
) (*cachedResponse, error) {
	// Looking first spares a hit the allocation of the loader.
	if response, ok := cache.GetIfPresent(value); ok {
		return response, nil
	}
	load := func(context.Context, any) (*cachedResponse, error) {
		public, err := toPublic(value)
		if err != nil {
			return nil, err
		}
		return encodeForCache(&public)
	}
	return cache.Get(ctx, value, otter.LoaderFunc[any, *cachedResponse](load))
}

// serverTimeField cannot match inside a string, where its quotes would be escaped.
var serverTimeField = regexp.MustCompile(`"server_time":"[^"]*"`)

// encodeForCache makes a weak ETag, which leaves out the time and so is the same in every process.
func encodeForCache[Public any](public *Public) (*cachedResponse, error) {
	body, err := json.Marshal(public, openapi.Tags)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(serverTimeField.ReplaceAllLiteral(body, nil))
	return &cachedResponse{
		body: httpserver.Payload{Data: append(body, '\n')},
		etag: []string{fmt.Sprintf(`W/"%x"`, digest[:12])},
	}, nil
}
