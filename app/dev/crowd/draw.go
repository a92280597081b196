package crowd

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"seckill/app/line/drawcheck"
	"seckill/app/openapi"
)

func (s *simulation) startDraw(ctx context.Context) error {
	change := openapi.SaleChange{StartsAt: &s.sale.VisibleAt}
	_, err := openapi.Decode[openapi.Sale](s.admin.UpdateSale(ctx, s.sale.ID, change))
	return err
}

// verifyDraw returns the problems of the draw's record. It reads the record as one of the crowd,
// because a test sale is hidden from everyone else.
func (s *simulation) verifyDraw(ctx context.Context) ([]string, error) {
	client, err := openapi.NewClient(s.URLs[0])
	if err != nil {
		return nil, err
	}
	read := drawcheck.From(ctx, client, s.sale.ID, func(_ context.Context, request *http.Request) error {
		request.Header.Set("Authorization", "Bearer "+s.token(0))
		return nil
	})

	// A process may need some seconds to read a long line for the first time.
	result, err := drawcheck.Verify(read)
	deadline := time.Now().Add(gracePeriod)
	for (isUnavailable(err) || errors.Is(err, drawcheck.ErrNotDrawn)) && time.Now().Before(deadline) {
		time.Sleep(pollInterval)
		result, err = drawcheck.Verify(read)
	}
	if err != nil {
		return nil, err
	}

	problems := result.Problems
	if result.Commitment != s.sale.Draw.Commitment {
		problems = append(problems, "the draw's commitment is not the one that the sale was created with")
	}
	if entries := len(result.Entries); entries != s.Shoppers {
		problems = append(problems, fmt.Sprintf("the draw has %d entries for %d shoppers", entries, s.Shoppers))
	}
	return problems, nil
}
