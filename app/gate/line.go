package gate

import (
	"context"

	"seckill/app/sale"
)

var (
	joinLineScript = newScript("join_line.lua")
	setLineScript  = newScript("set_line.lua")
)

// ReserveForLine stops newcomers from taking units that shoppers in line could have. minWanted maps each SKU to the
// smallest quantity that the new entries ask for. The gate's own minimum can only fall.
func (g *Gate) ReserveForLine(ctx context.Context, id sale.ID, minWanted map[string]int64) error {
	return g.run(ctx, joinLineScript, id, appendPairs(nil, minWanted)...).Err()
}

// SetLine replaces the gate's minimum for each SKU, with zero if nobody waits. That may let newcomers in again, so
// it needs a status that was read before the ledger was. It does nothing if anyone has joined since that status.
func (g *Gate) SetLine(
	ctx context.Context, id sale.ID, version int64, before *Status, minWanted map[string]int64,
) error {
	args := []any{before.Epoch, before.number("joins"), version}
	args = appendPairs(args, minWanted)
	return g.run(ctx, setLineScript, id, args...).Err()
}

// MinWanted is the smallest quantity of an item that anyone in line waits for, or zero if nobody waits.
func (s *Status) MinWanted(sku string) int64 { return s.number("wanted:" + sku) }

// LineVersion is the version that SetLine last stored.
func (s *Status) LineVersion() int64 { return s.number("line_version") }

func appendPairs(args []any, pairs map[string]int64) []any {
	for name, value := range pairs {
		args = append(args, name, value)
	}
	return args
}
