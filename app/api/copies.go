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
)

const (
	// A copy's life is short because a sale's server_time and state move with the clock. A large copy lives longer,
	// or a crowd would have it encoded without pause, and each slow client would hold one of its own.
	minCopyLife, maxCopyLife = 20 * time.Millisecond, 250 * time.Millisecond
	copyLifePerKiB           = 200 * time.Microsecond

	maxCopiesBytes = 32 << 20
	// copyBytes is allowed for a copy besides its body.
	copyBytes = 512
)

// shareable lets a CDN carry a crowd, at the price of one more second before an edit shows.
var shareable, anyOrigin = []string{"public, max-age=1"}, []string{"*"}

// A publicCopy is an answer that is the same for everyone, encoded once for all who ask at about the same time.
type publicCopy struct {
	payload
	etag []string
}

// copies are keyed by the catalogue's own pointers, so a value that has been reloaded is encoded anew.
type copies = otter.Cache[any, *publicCopy]

func newCopies() *copies {
	return otter.Must(&otter.Options[any, *publicCopy]{
		MaximumWeight: maxCopiesBytes,
		// The key keeps the value in memory too, and that is about as large as its copy.
		Weigher: func(_ any, made *publicCopy) uint32 { return uint32(copyBytes + 2*len(made.data)) },
		ExpiryCalculator: otter.ExpiryWritingFunc(func(e otter.Entry[any, *publicCopy]) time.Duration {
			return min(max(minCopyLife, time.Duration(len(e.Value.data)>>10)*copyLifePerKiB), maxCopyLife)
		}),
	})
}

func copyOf[Value, Public any](
	ctx context.Context, from *copies, value *Value, public func(*Value) (Public, error),
) (*publicCopy, error) {
	if made, ok := from.GetIfPresent(value); ok {
		return made, nil
	}
	return from.Get(ctx, value, otter.LoaderFunc[any, *publicCopy](func(context.Context, any) (*publicCopy, error) {
		return makeCopy(public(value))
	}))
}

// serverTime cannot match inside a string, where its quotes would be escaped.
var serverTime = regexp.MustCompile(`"server_time":"[^"]*"`)

// answerShared answers with the public form of a value from the catalogue, or with 304 if the caller has it.
func answerShared[Value, Public any](c echo.Context, from *copies, value *Value, public func(*Value) (Public, error)) error {
	made, err := copyOf(requestContext(c), from, value, public)
	if err != nil {
		return err
	}
	unchanged := slices.ContainsFunc(c.Request().Header["If-None-Match"], func(held string) bool {
		return held == "*" || strings.Contains(held, strings.TrimPrefix(made.etag[0], "W/"))
	})
	if !unchanged {
		// This comes before the headers, which would let a CDN keep a refusal.
		if err := exchangeOf(c).hold(&made.payload); err != nil {
			return err
		}
	}
	header := c.Response().Header()
	header[echo.HeaderCacheControl], header["Etag"] = shareable, made.etag
	header[echo.HeaderAccessControlAllowOrigin] = anyOrigin // one copy in a CDN must suit every origin
	if unchanged {
		return c.NoContent(http.StatusNotModified)
	}
	return writeShared(c, http.StatusOK, plainJSON[0], made.data)
}

// makeCopy gives it a weak ETag, which leaves the time out and so is the same in every process.
func makeCopy[Public any](public Public, err error) (*publicCopy, error) {
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(&public, openapi.Tags)
	digest := sha256.Sum256(serverTime.ReplaceAllLiteral(body, nil))
	return &publicCopy{payload{data: append(body, '\n')}, []string{fmt.Sprintf(`W/"%x"`, digest[:12])}}, err
}
