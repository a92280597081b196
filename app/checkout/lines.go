package checkout

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"seckill/app/batch"
	"seckill/app/ledger"
	"seckill/app/line"
	"seckill/app/sale"
)

const keepLineFor = 10 * time.Minute

// lines holds this process's copy of each line in use. A copy only ever follows the ledger, so it needs no repair.
type lines struct {
	ledger   *ledger.Ledger
	copies   *otter.Cache[sale.ID, *lineCopy]
	catchUps *batch.Group[sale.ID, *sale.Sale, *line.Line]
}

type lineCopy struct {
	*line.Line
	version atomic.Int64
}

func newLines(from *ledger.Ledger, config batch.Config) *lines {
	l := &lines{ledger: from, copies: otter.Must(&otter.Options[sale.ID, *lineCopy]{ExpiryCalculator: otter.ExpiryAccessing[sale.ID, *lineCopy](keepLineFor)})}
	l.catchUps = batch.New(config, l.catchUp)
	return l
}

// current returns a sale's line, no older than the sale as given, which must not await its draw.
// If ctx ends first, the reading goes on for the next caller.
func (l *lines) current(ctx context.Context, of *sale.Sale) (*line.Line, error) {
	if known, ok := l.copies.GetIfPresent(of.ID); ok && known.version.Load() >= of.Line.Version {
		return known.Line, nil
	}
	return l.catchUps.Do(ctx, of.ID, of)
}

func (l *lines) catchUp(ctx context.Context, id sale.ID, asked []*sale.Sale) ([]*line.Line, error) {
	newest := slices.MaxFunc(asked, func(a, b *sale.Sale) int { return int(a.Line.Version - b.Line.Version) })
	known, ok := l.copies.GetIfPresent(id)
	if !ok {
		entrants, err := l.ledger.Entrants(ctx, newest)
		if err != nil {
			return nil, err
		}
		known = &lineCopy{Line: line.New(newest.Line.Seed, entrants)}
		known.version.Store(newest.Line.DrawVersion)
	}
	if version := known.version.Load(); version < newest.Line.Version {
		if err := l.ledger.FollowLine(ctx, id, version, known.Apply); err != nil {
			return nil, err
		}
		known.version.Store(newest.Line.Version)
	}
	l.copies.Set(id, known)
	return slices.Repeat([]*line.Line{known.Line}, len(asked)), nil
}

// A DrawPage is a part of a draw's public record.
type DrawPage struct {
	Sale *sale.Sale
	// Entries are in drawn order, and there are Size in all. Before the draw there are none.
	Entries []line.Entry
	Size    int
}

// Draw reads the entries of a sale's draw that follow a rank.
func (s *Service) Draw(ctx context.Context, id sale.ID, source sale.Source, afterRank, limit int) (*DrawPage, error) {
	found, err := s.VisibleSale(ctx, id, source)
	switch {
	case err != nil:
		return nil, err
	case found.Mode != sale.Draw:
		return nil, sale.Refuse(sale.CodeNotFound, "this sale is not a draw")
	case found.AwaitsDraw():
		return &DrawPage{Sale: found}, nil
	}
	l, err := s.lines.current(ctx, found)
	if err != nil {
		return nil, err
	}
	page := &DrawPage{Sale: found}
	page.Entries, page.Size = l.Drawn(afterRank, limit)
	return page, nil
}
