package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

func (s *server) GetHistory(c echo.Context, id string) error {
	shopper, err := s.shopper(c)
	if err != nil {
		return err
	}
	ctx := requestContext(c)
	order, err := s.OrderReader.OwnOrder(ctx, shopper, sale.OrderID(id))
	return s.answerHistory(ctx, c, order, err)
}

func (s *server) AdminGetHistory(c echo.Context, id string) error {
	ctx := requestContext(c)
	order, err := s.OrderReader.Order(ctx, sale.OrderID(id))
	return s.answerHistory(ctx, c, order, err)
}

func (s *server) answerHistory(ctx context.Context, c echo.Context, order *sale.Order, err error) error {
	if err != nil {
		return err
	}
	history, err := s.OrderReader.History(ctx, order)
	if err != nil {
		return err
	}
	return answerList(c, history, false, convert.HistoryEntry)
}

func (s *server) ListEvents(c echo.Context, params openapi.ListEventsParams) error {
	filter, err := eventFilter(&openapi.ReplayRequest{
		ID: params.ID, OrderID: params.OrderID, SaleID: params.SaleID, Delivery: params.Delivery, Since: params.Since,
		Unreceived: params.Unreceived,
	})
	if err != nil {
		return err
	}
	_, below, ok := sale.ParseEventID(valueOf(params.StartingAfter))
	if !ok && valueOf(params.StartingAfter) != "" {
		return sale.Invalid("starting_after", "is not an event id")
	}
	return answerPage(c, params.Limit, func(limit int) ([]ledger.LoggedEvent, error) {
		return s.Outbox.Events(requestContext(c), filter, below, limit)
	}, loggedEventOf)
}

func (s *server) ReplayEvents(c echo.Context) error {
	var request openapi.ReplayRequest
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	filter, err := eventFilter(&request)
	if err := cmp.Or(err, checkChoice("to", valueOf(request.To), "url", "exchange")); err != nil {
		return err
	}
	if filter.PicksAll() {
		return sale.Invalid("body", "must say which events: give id, order_id, sale_id, delivery, unreceived or since")
	}
	count, err := s.Outbox.Replay(requestContext(c), filter, valueOf(request.To) == "exchange")
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, openapi.Replayed{Events: count})
}

func eventFilter(asked *openapi.ReplayRequest) (filter ledger.EventFilter, err error) {
	if asked.ID != nil {
		var ok bool
		if filter.OrderID, filter.Number, ok = sale.ParseEventID(*asked.ID); !ok {
			return filter, sale.Invalid("id", "is not an event id")
		}
	}
	if asked.OrderID != nil {
		if filter.OrderID = sale.OrderID(*asked.OrderID); filter.OrderID.Sale() == 0 {
			return filter, sale.Invalid("order_id", "is not an order id")
		}
	}
	if asked.SaleID != nil {
		if filter.SaleID, err = sale.ParseID(*asked.SaleID); err != nil {
			return filter, sale.Invalid("sale_id", "is not a sale id")
		}
	}
	filter.Unreceived = valueOf(asked.Unreceived)
	filter.Delivery = ledger.DeliveryStatus(valueOf(asked.Delivery))
	return filter, cmp.Or(
		checkChoice("delivery", filter.Delivery, ledger.DeliveryPending, ledger.DeliveryDone, ledger.DeliveryFailed, ledger.DeliverySkipped),
		parseTime("since", asked.Since, &filter.Since),
	)
}

func loggedEventOf(e *ledger.LoggedEvent) openapi.LoggedEvent {
	logged := openapi.LoggedEvent{Event: convert.Event(&e.Event), Delivery: string(e.Delivery), Tries: make([]openapi.DeliveryTry, len(e.Log))}
	logged.Unrouted = e.Unrouted
	if !e.NextTryAt.IsZero() {
		logged.NextTryAt = &e.NextTryAt
	}
	for i, try := range e.Log {
		logged.Tries[i] = openapi.DeliveryTry{At: try.TriedAt, HTTPStatus: try.HTTPStatus, Problem: try.Problem}
	}
	return logged
}
