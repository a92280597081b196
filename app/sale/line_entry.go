package sale

import (
	"encoding/hex"
	"errors"
	"math/rand/v2"
)

// A Ticket names an entry in public. It is random, so it says nothing about the shopper.
type Ticket [16]byte

func newTicket(random rand.Source) (t Ticket) {
	fillRandom(t[:], random)
	return t
}

func (t Ticket) String() string { return hex.EncodeToString(t[:]) }

// ParseTicket reads what String wrote.
func ParseTicket(text string) (Ticket, error) {
	decoded, err := hex.DecodeString(text)
	if err != nil || len(decoded) != len(Ticket{}) {
		return Ticket{}, errors.New("a ticket is 32 hexadecimal digits")
	}
	return Ticket(decoded), nil
}

// An EntryStatus is a shopper's status in a line.
type EntryStatus string

// The statuses that are stored. Only a waiting entry ever changes.
const (
	EntryWaiting EntryStatus = "waiting"
	EntryOrdered EntryStatus = "ordered"
	EntryLeft    EntryStatus = "left"
	EntryBarred  EntryStatus = "barred"
)

// The statuses that are never stored, and appear only in a Place.
const (
	EntryNone EntryStatus = "none"
	// EntryEntered is waiting for the draw.
	EntryEntered EntryStatus = "entered"
	// EntryEnded was still waiting when the sale ended.
	EntryEnded EntryStatus = "ended"
)

// An Entry is an attempt that waits in line. Its Price is the item's price when the shopper joined,
// and is the most that an offer will charge.
type Entry struct {
	Attempt
	// Number counts a sale's entries from 1, in the order of their arrival.
	Number int64
	Ticket Ticket
	Status EntryStatus
	// OrderID is the order that closed the entry, if an order did.
	OrderID OrderID
	// Version is the line's version when the entry was added or closed.
	Version int64
}

// CheckRepeat returns nil if the attempt asks for the same item and quantity as the entry.
func (e *Entry) CheckRepeat(a *Attempt) error {
	if a.asksFor(e.SKU, e.Quantity) {
		return nil
	}
	return ErrAlreadyInLine
}
