package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"seckill/app/openapi"
)

type eventCommands struct {
	List   eventListCommand   `cmd:"" help:"List events, newest first, with how their delivery went."`
	Replay eventReplayCommand `cmd:"" help:"Send events again, under the same ids."`
}

//nolint:lll // A struct tag cannot be split.
type eventFlags struct {
	Event      *string         `placeholder:"ID" help:"One event."`
	Order      *string         `placeholder:"ID" help:"Those of an order."`
	Sale       *string         `placeholder:"ID" help:"Those of a sale."`
	Delivery   *string         `placeholder:"STATUS" help:"Those that are pending, delivered, failed or skipped."`
	Since      *timeOrDateFlag `placeholder:"TIME" help:"Those since a local date, a time with an offset, or one from now, such as --since=-2h."`
	Unreceived *bool           `help:"Those of a required type that have reached no URL and no queue."`
	adminFlags `embed:""`
}

type eventListCommand struct {
	eventFlags  `embed:""`
	pagingFlags `embed:""`
}

func (*eventListCommand) Help() string {
	return "With --event or --order it shows every try, and otherwise the last. " +
		"Example:\n\n  seckill events list --delivery pending"
}

func (c *eventListCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.ListEvents(ctx, &openapi.ListEventsParams{
			ID: c.Event, OrderID: c.Order, SaleID: c.Sale, Delivery: c.Delivery, Unreceived: c.Unreceived,
			Since: c.Since.text(), Limit: &c.Limit, StartingAfter: c.StartingAfter,
		})
	}, c.describe)
}

func (c *eventListCommand) describe(out *table, list openapi.EventList) {
	showAllTries := c.Event != nil || c.Order != nil
	out.row("EVENT\tTYPE\tHAPPENED\tDELIVERY\tTRY")
	for _, e := range list.Data {
		eventCells := fmt.Sprintf("%s\t%s\t%s\t%s", e.Event.ID, e.Event.Type, localTime(e.Event.Timestamp), e.Delivery)
		if e.Unrouted && e.Delivery != "delivered" {
			eventCells += ", no queue"
		}
		if len(e.Tries) == 0 {
			out.row("%s\tnone yet", eventCells)
		}
		for i, try := range e.Tries {
			if showAllTries || i == len(e.Tries)-1 {
				out.row("%s\t%d at %s: %s", eventCells, i+1, localTime(try.At), printable(cmp.Or(try.Problem, "taken")))
				eventCells = "\t\t\t" // Later tries leave the event's own cells empty.
			}
		}
	}
	if list.HasMore {
		out.nextPageHint(list.Data[len(list.Data)-1].Event.ID)
	}
}

type eventReplayCommand struct {
	To         string `default:"url" enum:"url,exchange" help:"Where to send them: url or exchange."`
	eventFlags `embed:""`
}

func (*eventReplayCommand) Help() string {
	return "Examples:\n\n  seckill events replay --delivery failed\n  seckill events replay --sale sale_1 --to exchange"
}

func (c *eventReplayCommand) Validate() error {
	if cmp.Or(c.Event, c.Order, c.Sale, c.Delivery) == nil && c.Since == nil && c.Unreceived == nil {
		return errors.New("say which events, with --event, --order, --sale, --delivery, --unreceived or --since")
	}
	return nil
}

func (c *eventReplayCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.ReplayEvents(ctx, openapi.ReplayRequest{
			ID: c.Event, OrderID: c.Order, SaleID: c.Sale, Delivery: c.Delivery, Since: c.Since.text(), To: &c.To,
			Unreceived: c.Unreceived,
		})
	}, func(out *table, replayed openapi.Replayed) {
		out.row("Events on their way again: %d.", replayed.Events)
	})
}
