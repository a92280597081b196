package crowd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"seckill/app/openapi"
	"seckill/app/platform/clock"
	"seckill/app/sale"
)

const (
	// retryTimeout is how long a shopper keeps trying through 429s, 503s and lost connections.
	retryTimeout   = time.Minute
	firstRetryWait = 50 * time.Millisecond
	maxRetryWait   = time.Second
)

// doWithRetries repeats a request until its outcome is known, as the API asks its clients to.
// It adds every response to the tally.
func doWithRetries(ctx context.Context, conn *Conn, tally *Tally, request []byte) Response {
	began := time.Now()
	for wait := firstRetryWait; ; wait = min(2*wait, maxRetryWait) {
		response := conn.Do(request)
		tally.Add(response)
		if !response.Retryable() || time.Since(began) > retryTimeout {
			return response
		}
		if err := clock.System.Sleep(ctx, wait); err != nil {
			return Response{Err: err}
		}
	}
}

// decode parses a successful response. For any other, it returns an error that names the action.
func decode[T openapi.Order | openapi.Place](response Response, action string) (T, error) {
	var body T
	if response.Err != nil {
		return body, fmt.Errorf("%s got no response: %w", action, response.Err)
	}
	if response.Status != http.StatusOK && response.Status != http.StatusAccepted {
		return body, fmt.Errorf("%s got status %d: %.300s", action, response.Status, response.Body)
	}
	err := json.Unmarshal(response.Body, &body)
	return body, err
}

func isUnavailable(err error) bool {
	problem, refused := errors.AsType[*openapi.Problem](err)
	return refused && problem.Code == sale.CodeUnavailable
}
