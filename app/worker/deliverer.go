package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"seckill/app/batch"
	"seckill/app/ledger"
	"seckill/app/openapi"
)

const (
	maxDeliveries = 64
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
	log := batch.New(
		batch.Config{MaxSize: maxDeliveries, MaxWaiting: 2 * maxDeliveries, Timeout: queryTimeout, OnRun: w.Metrics.BatchSize.WithLabelValues("delivery_log").Observe},
		func(ctx context.Context, _ struct{}, deliveries []ledger.Delivery) ([]struct{}, error) {
			return make([]struct{}, len(deliveries)), w.Ledger.LogDeliveries(ctx, deliveries)
		})
	errands(ctx, w, "deliverer", maxDeliveries, w.Ledger.ClaimDeliveries, func(ctx context.Context, event *ledger.Outgoing) error {
		delivery := ledger.Delivery{Event: event, TriedAt: time.Now()}
		delivery.HTTPStatus, delivery.Problem = w.post(ctx, event)
		_, err := log.Do(context.WithoutCancel(ctx), struct{}{}, delivery)
		return errors.Join(delivery.Problem, err)
	})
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
