package gate

import (
	"context"

	"seckill/app/sale"
)

var (
	joinLineScript = newScript("join_line.lua")
	setLineScript  = newScript("set_line.lua")
)

// KeepForLine stops newcomers from taking units that entries could have. It maps items to the least quantity wanted.
func (g *Gate) KeepForLine(ctx context.Context, id sale.ID, wanted map[string]int64) error {
	return g.run(ctx, joinLineScript, id, appendPairs(nil, wanted)...).Err()
}

// SetLine may also let newcomers in again, so it needs a status from before the ledger was read.
// It does nothing if anyone has joined since.
func (g *Gate) SetLine(ctx context.Context, id sale.ID, version int64, before *Status, wanted map[string]int64) error {
	return g.run(ctx, setLineScript, id, appendPairs([]any{before.Epoch, before.number("joins"), version}, wanted)...).Err()
}

// Wanted is the least quantity of an item that the gate keeps for the line, or zero.
func (s *Status) Wanted(sku string) int64 { return s.number("wanted:" + sku) }

// LineVersion is that of the last SetLine.
func (s *Status) LineVersion() int64 { return s.number("line_version") }

func appendPairs(args []any, pairs map[string]int64) []any {
	for name, value := range pairs {
		args = append(args, name, value)
	}
	return args
}
