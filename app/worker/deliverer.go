package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/pause"
	"seckill/app/sale"
)

const (
	maxDeliveries = 64
	// gatherFor lets one transaction log many deliveries.
	gatherFor = 50 * time.Millisecond
	// maxAnswerBytes is read and dropped, which lets the connection be used again.
	maxAnswerBytes = 64 << 10
	// skipAfter lets a worker that has the URL take an event, as while the setting is rolled out.
	skipAfter = 10 * time.Minute
)

// deliverer posts each event for the shop to its URL, until the shop has taken it.
func (w *worker) deliverer(ctx context.Context) {
	if w.EventsURL == "" {
		w.every(ctx, "deliverer", 10*time.Second, w.skipDeliveries)
		return
	}
	claim := func(ctx context.Context, c ledger.Claim) ([]ledger.Outgoing, error) {
		return w.Ledger.ClaimDeliveries(ctx, w.behindExpiry(c))
	}
	tried := make(chan ledger.Delivery, ledger.MaxBatch)
	go func() {
		defer close(tried)
		errands(ctx, w, "deliverer", maxDeliveries, claim, func(ctx context.Context, event *ledger.Outgoing) error {
			delivery := ledger.Delivery{Event: event, TriedAt: time.Now()}
			delivery.HTTPStatus, delivery.Problem = w.post(ctx, event)
			tried <- delivery
			return delivery.Problem
		}, func(event *ledger.Outgoing) sale.OrderID { return event.Order.ID })
	}()
	w.logDeliveries(ctx, tried)
}

// logDeliveries goes on to the last one, even when ctx has ended. An event whose try is not logged is sent again.
func (w *worker) logDeliveries(ctx context.Context, tried <-chan ledger.Delivery) {
	for first := range tried {
		if len(tried) < ledger.MaxBatch/2 {
			_ = pause.For(ctx, gatherFor)
		}
		deliveries := []ledger.Delivery{first}
		for range len(tried) {
			deliveries = append(deliveries, <-tried)
		}
		noting, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
		if err := w.Ledger.LogDeliveries(noting, deliveries); err != nil {
			w.Log.Warn("could not log deliveries, which will be repeated", "count", len(deliveries), "error", err)
		}
		cancel()
	}
}

func (w *worker) post(ctx context.Context, event *ledger.Outgoing) (status int, err error) {
	body, err := openapi.EncodeEvent(&event.Event)
	if err != nil {
		return 0, err
	}
	response, err := w.SigningSecret.Post(ctx, w.EventsURL, event.ID(), body)
	if errors.Is(err, context.DeadlineExceeded) {
		return 0, fmt.Errorf("no answer within %s", errandTimeout)
	} else if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswerBytes)
	if response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("the shop answered %d", response.StatusCode)
	}
	return response.StatusCode, err
}

// skipDeliveries keeps a shop that sets the URL later from being sent its whole past, and shipping it again.
func (w *worker) skipDeliveries(ctx context.Context) error {
	for {
		querying, cancel := context.WithTimeout(ctx, queryTimeout)
		count, err := w.Ledger.SkipDeliveries(querying, skipAfter)
		cancel()
		if count < ledger.MaxBatch || err != nil {
			return err
		}
	}
}
