package api

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/openapi"
	"seckill/broker"
)

const shownBodyBytes = 1000

func (s *server) ListParked(c echo.Context, params openapi.ListParkedParams) error {
	return respondParked(c, params.Limit, s.Broker.ListParked)
}

func (s *server) ReplayParked(c echo.Context, params openapi.ReplayParkedParams) error {
	return respondParked(c, params.Limit, s.Broker.ReplayParked)
}

// A parkedOperation lists or replays up to limit messages, out of the total that are parked.
type parkedOperation func(ctx context.Context, limit int) (handled []broker.ParkedMessage, total int, err error)

func respondParked(c echo.Context, limit *int, operation parkedOperation) error {
	size, err := pageSize(limit)
	if err != nil {
		return err
	}
	messages, total, err := operation(requestContext(c), size)
	// If it failed halfway, the operator still needs to know which messages it has handled.
	if err != nil && len(messages) == 0 {
		return err
	}
	return respond(c, http.StatusOK, newList(messages, total > len(messages), parkedMessageOf))
}

func parkedMessageOf(message *broker.ParkedMessage) openapi.ParkedMessage {
	shown := openapi.ParkedMessage{
		Queue:  string(message.From),
		Reason: validUTF8(message.Reason),
		Body:   validUTF8(truncate(message.Body, shownBodyBytes)),
	}
	if !message.PublishedAt.IsZero() {
		shown.PublishedAt = new(message.PublishedAt.UTC())
	}
	return shown
}
