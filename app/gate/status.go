package gate

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/app/sale"
)

var readStatusScript = newScript("read_status.lua")

// sampleSize is how many queued orders a status looks at to find the oldest.
const sampleSize = 50

// A Status is one sale's gate at one instant.
type Status struct {
	Open bool
	// Now is Redis's clock, which decides the sale window.
	Now          time.Time
	Epoch        int64
	TermsVersion int64
	// Activity rises whenever holds are made or ended.
	Activity int64
	Holds    int64
	Queued   int64
	// BacklogAge is the age of the oldest order in a sample of the queued orders.
	BacklogAge time.Duration

	fields map[string]string
}

// MayHaveQueuedFor reports false only if no order has been queued for so long.
func (s *Status) MayHaveQueuedFor(age time.Duration) bool {
	return s.Queued > sampleSize || s.BacklogAge >= age
}

// Item returns the gate's counts for an item.
func (s *Status) Item(sku string) sale.Item {
	return sale.Item{
		SKU:   sku,
		Price: s.number("price:" + sku),
		Stock: s.number("stock:" + sku),
		Used:  s.number("used:" + sku),
	}
}

// number reads a missing field as zero, as the scripts do.
func (s *Status) number(field string) int64 {
	n, _ := strconv.ParseInt(s.fields[field], 10, 64)
	return n
}

// Status reads one sale's gate.
func (g *Gate) Status(ctx context.Context, id sale.ID) (Status, error) {
	return parseStatus(g.run(ctx, readStatusScript, id, sampleSize))
}

// Statuses reads the gates of many sales, MaxBatch in a round trip. If it cannot read some, as when one shard is
// down, it returns the others together with the last error.
func (g *Gate) Statuses(ctx context.Context, ids []sale.ID) (map[sale.ID]*Status, error) {
	statuses := make(map[sale.ID]*Status, len(ids))
	var lastErr error
	for chunk := range slices.Chunk(ids, MaxBatch) {
		for i, cmd := range g.runEach(ctx, readStatusScript, chunk, sampleSize) {
			status, err := parseStatus(cmd)
			if err != nil {
				lastErr = err
				continue
			}
			statuses[chunk[i]] = &status
		}
	}
	g.refreshProcessIDs(ctx, statuses)
	return statuses, lastErr
}

func parseStatus(cmd *redis.Cmd) (Status, error) {
	pairs, err := cmd.StringSlice()
	if err != nil {
		return Status{}, err
	}
	s := Status{fields: make(map[string]string, len(pairs)/2)}
	for i := 0; i < len(pairs); i += 2 {
		s.fields[pairs[i]] = pairs[i+1]
	}
	s.Open = s.number("open") == 1
	s.Now = time.UnixMilli(s.number("now"))
	s.Epoch = s.number("epoch")
	s.TermsVersion = s.number("version")
	s.Activity = s.number("activity")
	s.Holds = s.number("holds")
	s.Queued = s.number("queued")
	s.BacklogAge = s.Now.Sub(time.UnixMilli(s.number("queued_since")))
	return s, nil
}
