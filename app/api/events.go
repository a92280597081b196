package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

func (s *server) ListEvents(c echo.Context, params openapi.ListEventsParams) error {
	filter, err := eventFilter(&openapi.ReplayRequest{
		ID:         params.ID,
		OrderID:    params.OrderID,
		SaleID:     params.SaleID,
		Delivery:   params.Delivery,
		Since:      params.Since,
		Unreceived: params.Unreceived,
	})
	if err != nil {
		return err
	}
	cursor := valueOf(params.StartingAfter)
	_, below, ok := sale.ParseEventID(cursor)
	if !ok && cursor != "" {
		return sale.Invalid("starting_after", "is not an event id")
	}
	read := func(limit int) ([]ledger.LoggedEvent, error) {
		return s.Outbox.Events(requestContext(c), filter, below, limit)
	}
	return respondPage(c, params.Limit, read, loggedEventOf)
}

func (s *server) ReplayEvents(c echo.Context) error {
	var request openapi.ReplayRequest
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	filter, err := eventFilter(&request)
	if err != nil {
		return err
	}
	to := valueOf(request.To)
	if err := checkChoice("to", to, "url", "exchange"); err != nil {
		return err
	}
	if filter.PicksAll() {
		return sale.Invalid("body", "must say which events: give id, order_id, sale_id, delivery, unreceived or since")
	}
	count, err := s.Outbox.Replay(requestContext(c), filter, to == "exchange")
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, openapi.Replayed{Events: count})
}

func eventFilter(request *openapi.ReplayRequest) (ledger.EventFilter, error) {
	filter := ledger.EventFilter{
		Unreceived: valueOf(request.Unreceived),
		Delivery:   ledger.DeliveryStatus(valueOf(request.Delivery)),
	}
	if request.ID != nil {
		orderID, number, ok := sale.ParseEventID(*request.ID)
		if !ok {
			return filter, sale.Invalid("id", "is not an event id")
		}
		filter.OrderID, filter.Number = orderID, number
	}
	if request.OrderID != nil {
		filter.OrderID = sale.OrderID(*request.OrderID)
		if filter.OrderID.Sale() == 0 {
			return filter, sale.Invalid("order_id", "is not an order id")
		}
	}
	if request.SaleID != nil {
		saleID, err := sale.ParseID(*request.SaleID)
		if err != nil {
			return filter, sale.Invalid("sale_id", "is not a sale id")
		}
		filter.SaleID = saleID
	}
	err := checkChoice("delivery", filter.Delivery,
		ledger.DeliveryPending, ledger.DeliveryDone, ledger.DeliveryFailed, ledger.DeliverySkipped)
	if err != nil {
		return filter, err
	}
	filter.Since, err = parseTime("since", request.Since)
	return filter, err
}

func loggedEventOf(event *ledger.LoggedEvent) openapi.LoggedEvent {
	logged := openapi.LoggedEvent{
		Event:    convert.Event(&event.Event),
		Delivery: string(event.Delivery),
		Unrouted: event.Unrouted,
		Tries:    make([]openapi.DeliveryTry, len(event.Log)),
	}
	if !event.NextTryAt.IsZero() {
		logged.NextTryAt = &event.NextTryAt
	}
	for i, try := range event.Log {
		logged.Tries[i] = openapi.DeliveryTry{At: try.TriedAt, HTTPStatus: try.HTTPStatus, Problem: try.Problem}
	}
	return logged
}
