package outbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"seckill/app/ledger"
	"seckill/app/openapi/convert"
	"seckill/app/platform/webhook"
	"seckill/app/sale"
	"seckill/app/worker"
)

const (
	delivererName = "deliverer"
	maxDeliveries = 64
	// logDelay lets deliveries gather, so that one transaction logs many.
	logDelay = 50 * time.Millisecond
	// maxResponseBytes of the shop's response are read and dropped, so that the connection can be used again.
	maxResponseBytes = 64 << 10
	// skipAfter leaves time for the first worker that has a URL to start.
	skipAfter = 10 * time.Minute
)

// Deliver is the loop that posts each event to the shop's URL, until the shop accepts it.
func (s *Service) Deliver(ctx context.Context) {
	if s.config.URL == "" {
		worker.Every(ctx, s.env, delivererName, 10*time.Second, s.skipDeliveries)
		return
	}

	tried := make(chan ledger.Delivery, ledger.MaxBatch)
	jobs := worker.Jobs[ledger.OutboxEvent]{
		Name: delivererName, Runners: maxDeliveries, Settings: s.config.Settings, Throttle: s.throttle,
		Claim: s.ledger.ClaimDeliveries,
		Do: func(ctx context.Context, event *ledger.OutboxEvent) error {
			delivery := ledger.Delivery{Event: event, TriedAt: s.env.Now()}
			delivery.Problem = s.post(ctx, &delivery)
			tried <- delivery
			return delivery.Problem
		},
		OrderID: func(event *ledger.OutboxEvent) sale.OrderID { return event.Order.ID },
	}
	go func() {
		defer close(tried)
		jobs.Run(ctx, s.env)
	}()
	s.logDeliveries(ctx, tried)
}

// post writes the shop's status and Retry-After into the delivery.
func (s *Service) post(ctx context.Context, delivery *ledger.Delivery) error {
	event := &delivery.Event.Event
	body, err := convert.EncodeEvent(event)
	if err != nil {
		return err
	}
	response, err := s.config.Secret.Post(ctx, s.config.URL, event.ID(), body)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %s", worker.JobTimeout)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxResponseBytes)

	delivery.HTTPStatus = response.StatusCode
	if response.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	delivery.RetryAfter = webhook.RetryAfter(response.Header, s.env.Now())
	return fmt.Errorf("the shop answered %d", response.StatusCode)
}

// logDeliveries logs every try, even after ctx has ended. An event whose try is not logged is sent again.
func (s *Service) logDeliveries(ctx context.Context, tried <-chan ledger.Delivery) {
	for first := range tried {
		if len(tried) < ledger.MaxBatch/2 {
			_ = s.env.Sleep(ctx, logDelay)
		}
		deliveries := []ledger.Delivery{first}
		for range len(tried) {
			deliveries = append(deliveries, <-tried)
		}

		saveCtx, cancel := s.env.WithTimeout(context.WithoutCancel(ctx), worker.QueryTimeout)
		err := s.env.Metrics.Recover(delivererName, func() error {
			return s.ledger.LogDeliveries(saveCtx, s.config.Settings.EventsURL, deliveries)
		})
		cancel()
		if err != nil {
			s.env.Log.Warn("could not log deliveries, which will be repeated", "count", len(deliveries), "error", err)
		}
	}
}

// skipDeliveries marks events as skipped while the shop has no URL. Otherwise a shop that set one later would be
// sent all its past events, and might ship those orders again.
func (s *Service) skipDeliveries(ctx context.Context) error {
	_, err := s.env.RepeatWhileFull(ctx, func(ctx context.Context) (int, error) {
		ctx, cancel := s.env.WithTimeout(ctx, worker.QueryTimeout)
		defer cancel()
		return s.ledger.SkipDeliveries(ctx, skipAfter)
	})
	return err
}
