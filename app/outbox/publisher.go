package outbox

import (
	"context"
	"time"

	"seckill/app/ledger"
	"seckill/app/openapi/convert"
	"seckill/app/worker"
	"seckill/broker"
)

const (
	// publisherName labels the loop's metrics.
	publisherName = "announcer"
	publishLease  = 5 * time.Second
)

// Publish is the loop that publishes each event to RabbitMQ's exchange.
func (s *Service) Publish(ctx context.Context) {
	s.config.Broker.WithEventPublisher(ctx, func(ctx context.Context, publish broker.PublishEvents) error {
		worker.Every(ctx, s.env, publisherName, worker.JobInterval, func(ctx context.Context) error {
			for {
				count, err := s.publishBatch(ctx, publish)
				if err != nil || count < ledger.MaxBatch {
					return err
				}
			}
		})
		return nil
	})
}

func (s *Service) publishBatch(ctx context.Context, publish broker.PublishEvents) (int, error) {
	claimCtx, cancel := s.env.WithTimeout(ctx, worker.QueryTimeout)
	defer cancel()
	claim := ledger.Claim{Limit: s.throttle(ledger.MaxBatch), Lease: publishLease}
	events, err := s.ledger.ClaimUnpublished(claimCtx, claim)
	if len(events) == 0 {
		return 0, err
	}

	messages := make([]broker.Event, len(events))
	for i := range events {
		event := &events[i].Event
		body, err := convert.EncodeEvent(event)
		if err != nil {
			return 0, err
		}
		messages[i] = broker.Event{Topic: string(event.Type), ID: event.ID(), At: event.At, Body: body}
	}
	outcomes, err := publish(messages)
	if err != nil {
		return 0, err
	}

	// The result is saved even if the process is stopping, or the events would be published again.
	saveCtx, cancel := s.env.WithTimeout(context.WithoutCancel(ctx), worker.QueryTimeout)
	defer cancel()
	return len(events), s.ledger.SavePublishResult(saveCtx, s.sortByOutcome(events, outcomes))
}

func (s *Service) sortByOutcome(events []ledger.OutboxEvent, outcomes []broker.Outcome) ledger.PublishResult {
	var result ledger.PublishResult
	for i, outcome := range outcomes {
		s.env.Metrics.CountJob(publisherName, outcome != broker.Refused)
		number := events[i].Number
		switch outcome {
		case broker.Routed:
			result.Routed = append(result.Routed, number)
		case broker.Unrouted:
			result.Unrouted = append(result.Unrouted, number)
		case broker.Refused:
			result.Refused = append(result.Refused, number)
		}
	}
	return result
}
