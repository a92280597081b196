package main

import (
	"context"
	"net/http"

	"seckill/app/openapi"
)

type parkedCommands struct {
	List   parkedListCommand   `cmd:"" help:"Show the oldest parked messages."`
	Replay parkedReplayCommand `cmd:"" help:"Send the oldest parked messages back to their queues."`
}

type parkedFlags struct {
	Limit      int `default:"100" help:"How many messages at most, up to 1000."`
	adminFlags `embed:""`
}

type parkedListCommand struct {
	parkedFlags `embed:""`
}

func (*parkedListCommand) Help() string { return "Example:\n\n  seckill parked list --limit 10" }

func (c *parkedListCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.ListParked(ctx, &openapi.ListParkedParams{Limit: &c.Limit})
	}, func(out *table, list openapi.ParkedList) {
		for _, message := range list.Data {
			// Quoted, because anyone who can publish chose these bytes.
			out.row("from\t%s\nreason\t%q\nbody\t%.200q\n", message.Queue, message.Reason, message.Body)
		}
		describeParked(out, "Parked", list)
	})
}

type parkedReplayCommand struct {
	parkedFlags `embed:""`
}

func (*parkedReplayCommand) Help() string { return "Example:\n\n  seckill parked replay" }

func (c *parkedReplayCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.ReplayParked(ctx, &openapi.ReplayParkedParams{Limit: &c.Limit})
	}, func(out *table, list openapi.ParkedList) { describeParked(out, "Replayed", list) })
}

func describeParked(out *table, label string, list openapi.ParkedList) {
	if list.HasMore {
		out.row("%s: %d, and more are waiting.", label, len(list.Data))
	} else {
		out.row("%s: %d.", label, len(list.Data))
	}
}
