package export

import (
	"context"
	"iter"
	"time"

	"github.com/cenkalti/backoff/v5"

	"seckill/app/openapi"
)

const (
	pageSize = 1000
	// retryFor lets an export outlast a restart of the service.
	retryFor = 15 * time.Second
)

type page[T any] struct {
	Data    []T  `json:"data"`
	HasMore bool `json:"has_more"`
}

// A pageFetcher returns the page after a record, or the first page if that record is nil.
type pageFetcher[T any] func(last *T) (page[T], error)

// paged yields the records of every page.
func paged[T any](ctx context.Context, fetch pageFetcher[T]) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		var last *T
		for {
			next, err := fetchWithRetries(ctx, fetch, last)
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range next.Data {
				last = &next.Data[i]
				if !yield(last, nil) {
					return
				}
			}
			if !next.HasMore {
				return
			}
		}
	}
}

// fetchWithRetries never retries the first page, so that a wrong address is reported at once.
func fetchWithRetries[T any](ctx context.Context, fetch pageFetcher[T], last *T) (page[T], error) {
	attempt := func() (page[T], error) {
		next, err := fetch(last)
		if err != nil && (last == nil || !openapi.IsUnavailable(err)) {
			return next, backoff.Permanent(err)
		}
		return next, err
	}
	return backoff.Retry(ctx, attempt, backoff.WithMaxElapsedTime(retryFor))
}
