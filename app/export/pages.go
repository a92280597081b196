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
	// patience lets an export outlast a restart of the service.
	patience = 15 * time.Second
)

type page[T any] struct {
	Data    []T  `json:"data"`
	HasMore bool `json:"has_more"`
}

// paged yields the records of each page that fetch returns. Its argument is the last record so far, or nil.
func paged[T any](ctx context.Context, fetch func(last *T) (page[T], error)) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		var last *T
		for {
			next, err := backoff.Retry(ctx, func() (page[T], error) {
				next, err := fetch(last)
				if err != nil && (last == nil || !openapi.IsUnavailable(err)) {
					return next, backoff.Permanent(err)
				}
				return next, err
			}, backoff.WithMaxElapsedTime(patience))
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range next.Data {
				if last = &next.Data[i]; !yield(last, nil) {
					return
				}
			}
			if !next.HasMore {
				return
			}
		}
	}
}
