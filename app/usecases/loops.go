package usecases

import (
	"context"
	"errors"
	"time"

	"seckill/app/worker"
)

// Loops lists all the background work of a worker process.
func (u *UseCases) Loops() []worker.Loop {
	return []worker.Loop{
		// The consumers of RabbitMQ's queues.
		u.Orders.Recorder.ConsumeCreates,
		u.Orders.Recorder.ConsumeRetries,
		u.Orders.Expirer.ConsumeTimeouts,

		// The backstops, one for each thing that can be lost.
		u.Orders.Recorder.ReplayQueued,
		u.Orders.Expirer.Sweep,
		u.Orders.Restocker.Run,
		u.Orders.Reviver.Run,
		u.Reconciler.Run,

		// The line.
		u.Line.MakeOffers,

		// The calls to the shop and to payment providers.
		u.Outbox.Publish,
		u.Outbox.Deliver,
		u.Payments.SendRefunds,
		u.Payments.CloseSessions,

		// Housekeeping.
		u.fanOutFeeds,
		u.prune,
		u.sendHeartbeats,
	}
}

// fanOutFeeds puts the sales that have become visible into their followers' feeds.
func (u *UseCases) fanOutFeeds(ctx context.Context) {
	worker.Every(ctx, u.env, "feed_fan_out", 500*time.Millisecond, u.Audience.FanOut)
}

// prune deletes what is kept only for a time.
func (u *UseCases) prune(ctx context.Context) {
	worker.Every(ctx, u.env, "pruner", time.Minute, func(ctx context.Context) error {
		_, statsErr := u.env.RepeatWhileFull(ctx, u.Stats.Prune)
		return errors.Join(
			statsErr,
			u.Outbox.PruneDeliveries(ctx),
			u.Admin.PruneResponses(ctx),
			u.Reconciler.PruneDelayQueues(ctx),
		)
	})
}

func (u *UseCases) sendHeartbeats(ctx context.Context) {
	u.Monitor.SendHeartbeats(ctx, u.settings.WorkerName, u.settings.Worker)
}
