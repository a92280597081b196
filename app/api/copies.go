package api

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"
	"github.com/maypok86/otter/v2"

	"seckill/app/audience"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// copyLife is short because a sale's server_time and state move with the clock.
const copyLife = 20 * time.Millisecond

// shareable lets a CDN carry a crowd, at the price of one more second before an edit shows.
var shareable, anyOrigin = []string{"public, max-age=1"}, []string{"*"}

// A publicCopy is an answer that is the same for everyone, encoded once for all who ask at about the same time.
type publicCopy struct {
	body []byte
	etag []string
}

// A copier is keyed by the catalogue's own pointers, so a value that has been reloaded is encoded anew.
type copier[Value any] struct {
	cache *otter.Cache[*Value, *publicCopy]
}

type copies struct {
	sale       copier[sale.Sale]
	sales      copier[[]sale.Sale]
	shop       copier[sale.Shop]
	shops      copier[[]sale.Shop]
	mostWanted copier[[]audience.Wanted]
}

func newCopies() copies {
	return copies{newCopier[sale.Sale](), newCopier[[]sale.Sale](), newCopier[sale.Shop](), newCopier[[]sale.Shop](), newCopier[[]audience.Wanted]()}
}

func newCopier[Value any]() copier[Value] {
	return copier[Value]{otter.Must(&otter.Options[*Value, *publicCopy]{MaximumSize: 200, ExpiryCalculator: otter.ExpiryWriting[*Value, *publicCopy](copyLife)})}
}

// serverTime cannot match inside a string, where its quotes would be escaped.
var serverTime = regexp.MustCompile(`"server_time":"[^"]*"`)

// answerShared answers with the public form of a value from the catalogue, or with 304 if the caller has it.
func answerShared[Value, Public any](c echo.Context, from copier[Value], value *Value, public func(*Value) (Public, error)) error {
	made, ok := from.cache.GetIfPresent(value)
	if !ok {
		var err error
		if made, err = from.cache.Get(answering(c), value, otter.LoaderFunc[*Value, *publicCopy](func(context.Context, *Value) (*publicCopy, error) {
			return makeCopy(public(value))
		})); err != nil {
			return err
		}
	}
	header := c.Response().Header()
	header[echo.HeaderCacheControl], header["Etag"] = shareable, made.etag
	header[echo.HeaderAccessControlAllowOrigin] = anyOrigin // one copy in a CDN must suit every origin
	for _, held := range c.Request().Header["If-None-Match"] {
		if held == "*" || strings.Contains(held, strings.TrimPrefix(made.etag[0], "W/")) {
			return c.NoContent(http.StatusNotModified)
		}
	}
	write(c.Response(), http.StatusOK, plainJSON, made.body)
	return nil
}

// makeCopy gives it a weak ETag, which leaves the time out and so is the same in every process.
func makeCopy[Public any](public Public, err error) (*publicCopy, error) {
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(&public, openapi.Tags)
	digest := sha256.Sum256(serverTime.ReplaceAllLiteral(body, nil))
	return &publicCopy{append(body, '\n'), []string{fmt.Sprintf(`W/"%x"`, digest[:12])}}, err
}
