package api

import (
	"context"

	"github.com/labstack/echo/v4"

	"seckill/app/openapi"
	"seckill/broker"
)

const shownBodyBytes = 1000

func (s *server) ListParked(c echo.Context, params openapi.ListParkedParams) error {
	return answerParked(c, params.Limit, s.Broker.ListParked)
}

func (s *server) ReplayParked(c echo.Context, params openapi.ReplayParkedParams) error {
	return answerParked(c, params.Limit, s.Broker.ReplayParked)
}

func answerParked(c echo.Context, limit *int, take func(context.Context, int) ([]broker.ParkedMessage, int, error)) error {
	size, err := pageSize(limit)
	if err != nil {
		return err
	}
	messages, total, err := take(requestContext(c), size)
	if err != nil && len(messages) == 0 {
		return err
	}
	return answerList(c, messages, total > len(messages), func(m *broker.ParkedMessage) openapi.ParkedMessage {
		shown := openapi.ParkedMessage{
			Queue: string(m.From), Reason: legible(m.Reason),
			Body: legible(string(m.Body[:min(len(m.Body), shownBodyBytes)])),
		}
		if !m.PublishedAt.IsZero() {
			shown.PublishedAt = new(m.PublishedAt.UTC())
		}
		return shown
	})
}
