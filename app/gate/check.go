package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

var (
	// ErrEvicting means that Redis may drop keys without a trace.
	ErrEvicting = errors.New("set Redis's maxmemory-policy to noeviction")
	// ErrWrongKind means that the URL's scheme does not match what it leads to: a server, a Sentinel or a cluster.
	ErrWrongKind = errors.New("that is another kind of Redis server")
)

// Check returns an error unless Redis is of the kind that the URL says, keeps every key that it accepts,
// and runs the gate's scripts. It logs what it could not find out.
func (g *Gate) Check(ctx context.Context, log *slog.Logger) error {
	var policyUnknown atomic.Bool
	err := g.EachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		info, err := Describe(ctx, master)
		if err != nil {
			return err
		}
		if err := g.CheckKind(info); err != nil {
			return err
		}
		policy, known := info["maxmemory_policy"]
		if !known {
			policyUnknown.Store(true)
		} else if policy != "noeviction" {
			return fmt.Errorf("%w: with %s it may evict stock and orders", ErrEvicting, policy)
		}
		return nil
	})
	if err != nil {
		return ExplainClusterError(err)
	}
	if err := g.TryScripts(ctx); err != nil {
		return err
	}
	if policyUnknown.Load() {
		log.Warn("Redis does not tell its maxmemory-policy; see that it is noeviction")
	}
	if !g.ReadsRunID() {
		log.Info("Redis refuses INFO in scripts, so restarts are detected by the address of its Lua interpreter")
	}
	return nil
}

// Describe returns the fields of a server's INFO. If INFO is refused, it returns only redis_mode, role and the
// version. Those come from HELLO, which no ACL can deny.
func Describe(ctx context.Context, client *redis.Client) (map[string]string, error) {
	text, err := client.Info(ctx).Result()
	if isRefusal(err) {
		return describeByHello(ctx, client)
	}
	if err != nil {
		return nil, err
	}
	info := map[string]string{}
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			info[name] = value
		}
	}
	info["redis_mode"] = cmp.Or(info["redis_mode"], info["server_mode"]) // Valkey calls it server_mode
	return info, nil
}

func describeByHello(ctx context.Context, client *redis.Client) (map[string]string, error) {
	pairs, err := client.Do(ctx, "hello", 2).Slice()
	if err != nil {
		return nil, err
	}
	hello := map[string]string{}
	for i := 0; i+1 < len(pairs); i += 2 {
		name, _ := pairs[i].(string)
		hello[name], _ = pairs[i+1].(string)
	}
	return map[string]string{
		"redis_mode":                 hello["mode"],
		"role":                       hello["role"],
		hello["server"] + "_version": hello["version"],
	}, nil
}

// CheckKind returns ErrWrongKind if the server that Describe has described needs another scheme in the URL.
func (g *Gate) CheckKind(info map[string]string) error {
	mode := info["redis_mode"]
	if mode == "sentinel" || (mode == "cluster" && g.redis.cluster() == nil) {
		return fmt.Errorf("%w: write it as redis+%s://", ErrWrongKind, mode)
	}
	return nil
}

// ExplainClusterError turns the error of EachMaster into ErrWrongKind if a cluster's URL has led to a plain server.
func ExplainClusterError(err error) error {
	if strings.Contains(err.Error(), "cluster support disabled") {
		return fmt.Errorf("%w: write it as redis://", ErrWrongKind)
	}
	return err
}

// isRefusal reports whether Redis will never run the command, as opposed to failing for the moment.
func isRefusal(err error) bool {
	reply, isReply := errors.AsType[redis.Error](err)
	if !isReply || redis.IsAuthError(err) || redis.IsMaxClientsError(err) {
		return false
	}
	return redis.IsPermissionError(err) || strings.HasPrefix(reply.Error(), "ERR ")
}

// IsMisconfigured reports whether Redis refused the URL or is unsafe to use, so that waiting will not help.
func IsMisconfigured(err error) bool {
	return errors.Is(err, ErrEvicting) || errors.Is(err, ErrWrongKind) || redis.IsAuthError(err) || isRefusal(err)
}
