package worker

import (
	"context"
	"time"

	"seckill/app/ledger"
	"seckill/app/platform"
)

const (
	pausePerGate = 3 * time.Millisecond
	// maxGatePause still lets a lost gate recover within five seconds.
	maxGatePause = 2 * time.Second
)

// InEachPhase runs a loop twice, side by side: for the sales that are selling, and for the upcoming ones.
// A long schedule of upcoming sales then cannot delay those that are selling.
func InEachPhase(ctx context.Context, loop func(context.Context, ledger.Phase)) {
	Run(ctx,
		func(ctx context.Context) { loop(ctx, ledger.Selling) },
		func(ctx context.Context) { loop(ctx, ledger.Upcoming) },
	)
}

// PauseAfterGates keeps a loop that reads every gate to a small share of a core, however many gates there are.
func PauseAfterGates(ctx context.Context, env platform.Env, gates int) {
	_ = env.Sleep(ctx, min(maxGatePause, time.Duration(gates)*pausePerGate))
}
