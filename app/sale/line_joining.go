package sale

import "math/rand/v2"

// lineEntries holds the entries that an Aggregate has loaded, and its changes to them.
type lineEntries struct {
	waiting       map[Shopper]*Entry
	added         []*Entry
	closed        []*Entry
	claimsChanged []*Entry
}

// LoadEntries gives the aggregate the waiting entries of the shoppers that it will work on.
func (a *Aggregate) LoadEntries(waiting []Entry) {
	a.entries.waiting = make(map[Shopper]*Entry, len(waiting))
	for _, entry := range waiting {
		a.entries.waiting[entry.Shopper] = &entry
	}
}

// ChangedEntries returns the new entries, those that have closed, and those whose claims changed.
func (a *Aggregate) ChangedEntries() (added, closed, claimsChanged []*Entry) {
	return a.entries.added, a.entries.closed, a.entries.claimsChanged
}

// HoldDrawIfDue fixes who is in the draw, which also fixes the result. Call it before any other
// change to the line.
func (a *Aggregate) HoldDrawIfDue() {
	if !a.Sale.DrawIsDue(a.Now) {
		return
	}
	line := &a.Sale.Line
	line.Drawn = true
	line.DrawLength = line.Length
	line.DrawVersion = line.Version
}

// Join adds an entry for a shopper whom the gate has refused, or returns the entry that they have.
func (a *Aggregate) Join(attempt Attempt, random rand.Source) (*Entry, error) {
	if entry := a.entries.waiting[attempt.Shopper]; entry != nil {
		if entry.Claims != attempt.Claims {
			entry.Claims = attempt.Claims
			a.entries.claimsChanged = append(a.entries.claimsChanged, entry)
		}
		return entry, entry.CheckRepeat(&attempt)
	}
	item, err := a.checkNewEntry(&attempt)
	if err != nil {
		return nil, err
	}
	if a.Sale.Line.Length >= MaxEntries {
		return nil, ErrLineFull
	}
	attempt.SKU = item.SKU
	attempt.Price = new(item.Price)
	item.Waiting++
	a.Sale.Line.Length++
	a.raiseLineVersionOnce()
	entry := &Entry{
		Attempt: attempt,
		Number:  a.Sale.Line.Length,
		Ticket:  newTicket(random),
		Status:  EntryWaiting,
		Version: a.Sale.Line.Version,
	}
	a.entries.waiting[attempt.Shopper] = entry
	a.entries.added = append(a.entries.added, entry)
	return entry, nil
}

// checkNewEntry checks the sale's terms again. They may have changed since the gate was asked, and
// a sale that is far in the future has no gate.
func (a *Aggregate) checkNewEntry(attempt *Attempt) (*Item, error) {
	item, err := a.Sale.CheckAttempt(attempt, a.Now)
	if err != nil {
		return nil, err
	}
	if !attempt.acceptsPrice(item.Price, a.Sale.Currency) {
		return nil, ErrPriceChanged
	}
	return item, nil
}

// AcceptsAll reports whether Join would accept every attempt, if no shopper had an entry yet.
func (a *Aggregate) AcceptsAll(attempts []Attempt) bool {
	for i := range attempts {
		if _, err := a.checkNewEntry(&attempts[i]); err != nil {
			return false
		}
	}
	return a.Sale.Line.Length+int64(len(attempts)) <= MaxEntries
}

// Leave closes a shopper's waiting entry, if there is one. entryCount is the number of entries
// that the shopper has ever had in the sale.
func (a *Aggregate) Leave(shopper Shopper, entryCount int64) error {
	entry := a.entries.waiting[shopper]
	if entry == nil {
		return nil
	}
	if entryCount > MaxLeaves {
		return ErrLeftTooOften
	}
	a.closeEntry(entry, EntryLeft, "")
	return nil
}

func (a *Aggregate) closeEntry(entry *Entry, status EntryStatus, orderID OrderID) {
	a.raiseLineVersionOnce()
	entry.Status = status
	entry.OrderID = orderID
	entry.Version = a.Sale.Line.Version
	a.Sale.Item(entry.SKU).Waiting--
	delete(a.entries.waiting, entry.Shopper)
	a.entries.closed = append(a.entries.closed, entry)
}

// raiseLineVersionOnce gives all the changes of one transaction the same new version. Call it
// before an entry is listed as added or closed.
func (a *Aggregate) raiseLineVersionOnce() {
	if len(a.entries.added)+len(a.entries.closed) == 0 {
		a.Sale.Line.Version++
	}
}
