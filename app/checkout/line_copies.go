package checkout

import (
	"context"
	"slices"
	"sync"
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
	// following is held while changes are applied, so that they go in order.
	following sync.Mutex
	version   atomic.Int64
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

// keep puts off the dropping of a sale's copy, and reports whether there is one that is up to date.
func (l *lines) keep(of *sale.Sale) bool {
	known, ok := l.copies.GetIfPresent(of.ID)
	return ok && known.version.Load() >= of.Line.Version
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
	known.following.Lock()
	defer known.following.Unlock()
	if version := known.version.Load(); version < newest.Line.Version {
		if err := l.ledger.FollowLine(ctx, id, version, known.Apply); err != nil {
			return nil, err
		}
		known.version.Store(newest.Line.Version)
	}
	l.copies.Set(id, known)
	return slices.Repeat([]*line.Line{known.Line}, len(asked)), nil
}

// learn spares a copy the reading of entries that this process has just added, if they are its very next change.
func (l *lines) learn(id sale.ID, added []*sale.Entry) {
	known, ok := l.copies.GetIfPresent(id)
	if !ok || len(added) == 0 || !known.following.TryLock() {
		return
	}
	defer known.following.Unlock()
	if version := added[0].Version; known.version.Load() == version-1 {
		changes := make([]line.Entry, len(added))
		for i, e := range added {
			changes[i] = line.Entry{Number: e.Number, SKU: e.SKU, Quantity: e.Quantity, Status: e.Status}
		}
		known.Apply(changes)
		known.version.Store(version)
	}
}
