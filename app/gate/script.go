package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"seckill/app/sale"
	"seckill/lua"
)

// The errors from which the gate learns what its server allows.
const (
	codeNoInfo    = "NOINFO" // from prelude.lua
	codeCrossSlot = "CROSSSLOT"
)

// A script has two variants, for servers that do and do not let scripts call INFO.
type script struct {
	name                  string
	withInfo, withoutInfo *redis.Script
}

func newScript(name string) script {
	return script{
		name:        name,
		withInfo:    redis.NewScript(lua.Source(name)),
		withoutInfo: redis.NewScript(lua.SourceWithoutInfo(name)),
	}
}

func (s script) variantFor(client *redisClient) *redis.Script {
	if client.refusesInfo.Load() {
		return s.withoutInfo
	}
	return s.withInfo
}

// translateError turns the nil with which every script reports a closed gate into ErrClosed.
// To any other error it adds the script's name.
func (s script) translateError(cmd *redis.Cmd) {
	err := cmd.Err()
	if errors.Is(err, redis.Nil) {
		cmd.SetErr(ErrClosed)
	} else if err != nil {
		cmd.SetErr(fmt.Errorf("redis: %s: %w", s.name, err))
	}
}

// run calls the script, and notes in the client what any error reveals about the server.
func (s script) run(ctx context.Context, client *redisClient, keys []string, args []any) *redis.Cmd {
	cmd := s.variantFor(client).Run(ctx, client, keys, args...)
	if failedWith(cmd, codeNoInfo) {
		client.refusesInfo.Store(true)
		cmd = s.withoutInfo.Run(ctx, client, keys, args...)
	}
	if failedWith(cmd, codeCrossSlot) {
		client.hidesShards.Store(true)
	}
	s.translateError(cmd)
	return cmd
}

func (g *Gate) run(ctx context.Context, s script, id sale.ID, args ...any) *redis.Cmd {
	return s.run(ctx, g.redis, g.keys(id), args)
}

// runEach is run for many sales in one round trip, or one to each shard.
func (g *Gate) runEach(ctx context.Context, s script, ids []sale.ID, args ...any) []*redis.Cmd {
	pipeline := g.redis.Pipeline()
	cmds := make([]*redis.Cmd, len(ids))
	for i, id := range ids {
		cmds[i] = s.variantFor(g.redis).EvalSha(ctx, pipeline, g.keys(id), args...)
	}
	_, _ = pipeline.Exec(ctx) // each command has its own error
	for i, cmd := range cmds {
		if redis.HasErrorPrefix(cmd.Err(), "NOSCRIPT") || failedWith(cmd, codeNoInfo) {
			// The script has changed nothing, so it is safe to run again.
			cmds[i] = g.run(ctx, s, ids[i], args...)
		} else {
			s.translateError(cmd)
		}
	}
	return cmds
}

// failedWith reports whether a command's error has the code. It also looks into a list of results,
// where admit.lua puts each sale's error.
func failedWith(cmd *redis.Cmd, code string) bool {
	hasCode := func(result any) bool {
		err, failed := result.(error)
		return failed && strings.Contains(err.Error(), code)
	}
	results, _ := cmd.Val().([]any)
	return hasCode(cmd.Err()) || slices.ContainsFunc(results, hasCode)
}
