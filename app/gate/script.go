package gate

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"seckill/app/sale"
	"seckill/lua"
)

type script struct {
	*redis.Script
	name string
}

func newScript(name string) script { return script{redis.NewScript(lua.Source(name)), name} }

// explained turns the nil with which every script reports a closed gate into ErrClosed.
func (s script) explained(cmd *redis.Cmd) *redis.Cmd {
	if err := cmd.Err(); errors.Is(err, redis.Nil) {
		cmd.SetErr(ErrClosed)
	} else if err != nil {
		cmd.SetErr(fmt.Errorf("redis: %s: %w", s.name, err))
	}
	return cmd
}

func (s script) run(ctx context.Context, on redis.Scripter, keys []string, args []any) *redis.Cmd {
	return s.explained(s.Run(ctx, on, keys, args...))
}

func (g *Gate) run(ctx context.Context, s script, id sale.ID, args ...any) *redis.Cmd {
	return s.run(ctx, g.redis, g.keys(id), args)
}

// runEach is run for many sales in one round trip, or one to each shard.
func (g *Gate) runEach(ctx context.Context, s script, ids []sale.ID, args ...any) []*redis.Cmd {
	pipeline, cmds := g.redis.Pipeline(), make([]*redis.Cmd, len(ids))
	for i, id := range ids {
		cmds[i] = s.EvalSha(ctx, pipeline, g.keys(id), args...)
	}
	_, _ = pipeline.Exec(ctx) // each has its own error
	for i, cmd := range cmds {
		if redis.HasErrorPrefix(cmd.Err(), "NOSCRIPT") { // so it has not run
			cmds[i] = g.run(ctx, s, ids[i], args...)
		} else {
			s.explained(cmd)
		}
	}
	return cmds
}
