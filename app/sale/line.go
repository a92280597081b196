package sale

import (
	"crypto/sha256"
	"time"
)

// A Mode says how a sale shares out its units.
type Mode string

// The modes.
const (
	// Race sells to whoever asks first, and has a line for items that have sold out.
	Race Mode = "race"
	// Draw sells only through its line, which is shuffled at the start.
	Draw Mode = "draw"
)

const (
	// MaxEntries limits a sale's line, which each process keeps in memory. Closed entries count too.
	MaxEntries = 10_000_000
	// MaxLeaves stops a few scripts from filling the line by leaving and joining again.
	MaxLeaves = 100
)

// A Seed decides the result of a draw. It is secret until the draw is held.
type Seed [32]byte

// Commitment is published before the draw. It binds the sale to its seed without revealing the seed.
func (s Seed) Commitment() [sha256.Size]byte { return sha256.Sum256(s[:]) }

// A Line is the state of a sale's waitlist as a whole, without its entries.
type Line struct {
	// Length is the number of the last entry.
	Length int64
	// Version rises with each transaction that adds or closes an entry.
	Version int64

	Seed Seed
	// Drawn says that the draw has been held, among those of the first DrawLength entries that were
	// waiting at DrawVersion.
	Drawn                   bool
	DrawLength, DrawVersion int64
}

// WasInDraw reports whether an entry took part in the draw.
func (l *Line) WasInDraw(e *Entry) bool {
	joinedBeforeDraw := l.Drawn && e.Number <= l.DrawLength
	closedBeforeDraw := e.Status != EntryWaiting && e.Version <= l.DrawVersion
	return joinedBeforeDraw && !closedBeforeDraw
}

// AwaitsDraw reports whether the sale is a draw that has not been held yet.
func (s *Sale) AwaitsDraw() bool { return s.Mode == Draw && !s.Line.Drawn }

// DrawIsDue reports whether the draw should be held.
func (s *Sale) DrawIsDue(now time.Time) bool { return s.AwaitsDraw() && !now.Before(s.StartsAt) }

// Waiting counts the waiting entries of all items.
func (s *Sale) Waiting() (total int64) {
	for _, item := range s.Items {
		total += item.Waiting
	}
	return total
}
