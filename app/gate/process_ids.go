package gate

import (
	"context"

	"seckill/app/sale"
)

var storeProcessIDsScript = newScript("store_process_ids.lua")

// ReadsRunID reports whether the scripts detect a restart or failover by Redis's run_id.
// The result is reliable only after a script has run.
func (g *Gate) ReadsRunID() bool { return !g.redis.refusesInfo.Load() }

// refreshProcessIDs stores both ids of the Redis process (see prelude.lua) in the open gates that lack one, as they
// do after SCRIPT FLUSH. Otherwise a client without INFO would find such a gate closed, while this client would see
// no reason to rebuild it. Errors are ignored, because the next call of Statuses tries again.
func (g *Gate) refreshProcessIDs(ctx context.Context, statuses map[sale.ID]*Status) {
	var ids []sale.ID
	for id, status := range statuses {
		if status.number("lacks_process_id") == 1 {
			ids = append(ids, id)
		}
	}
	if len(ids) > 0 {
		g.runEach(ctx, storeProcessIDsScript, ids)
	}
}
