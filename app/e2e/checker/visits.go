package checker

import (
	"slices"
	"time"
)

// A Joiner is a shopper in the line of one sale.
type Joiner struct {
	SaleID  string `db:"sale_id"`
	Shopper string `db:"shopper_id"`
}

// An Arrival says how a joiner comes to the line.
type Arrival int

// The arrivals.
const (
	FirstTime Arrival = iota
	AfterLeaving
	AfterCancelling
)

// A Visit is one time that a shopper spends in a line.
type Visit struct {
	Joiner
	Label   Label
	Arrival Arrival
	// AskedAt is from before the first request to join.
	AskedAt time.Time

	placedAt time.Time
	// leavingAt is set before they ask to leave, and hasLeft once they are told that they have.
	leavingAt time.Time
	hasLeft   bool
}

// RecordJoin notes that a shopper was told that they have a place.
func (j *Journal) RecordJoin(visit Visit) {
	j.mu.Lock()
	defer j.mu.Unlock()
	visit.placedAt = time.Now()
	j.visits[visit.Label] = &visit
}

// RecordLeaveRequest notes that a placed shopper is about to ask to leave.
func (j *Journal) RecordLeaveRequest(visit Label) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.visits[visit].leavingAt = time.Now()
}

// RecordLeave notes that a shopper was told that they have left.
func (j *Journal) RecordLeave(visit Label) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.visits[visit].hasLeft = true
}

// waitedAt reports whether the shopper had a place, and had not asked to leave, throughout a millisecond.
func (s *Visit) waitedAt(at time.Time) bool {
	return at.After(s.placedAt) && (s.leavingAt.IsZero() || at.Add(time.Millisecond).Before(s.leavingAt))
}

// checkVisits finds the entry of each visit, among entries that are in the order of their numbers.
func (c Checker) checkVisits(v *Verdict, entries []*entryRow) {
	// A joiner who repeats a request can have a second entry with the label, of which they were never told.
	first := map[Label]*entryRow{}
	for _, e := range slices.Backward(entries) {
		first[e.Label] = e
	}
	for label, visit := range c.Journal.visits {
		v.countVisit(visit)
		e := first[label]
		if e == nil || e.Joiner != visit.Joiner || !visit.allows(e.Status) {
			v.Lost++
			v.addViolation(NeverLost, "the visit %+v has the entry %+v", visit, e)
			continue
		}
		e.visit = visit
	}
}

func (s *Visit) allows(status string) bool {
	switch status {
	case "waiting":
		return !s.hasLeft
	case "left":
		return !s.leavingAt.IsZero()
	default:
		return status == "ordered"
	}
}

func (v *Verdict) countVisit(visit *Visit) {
	v.Joins++
	if visit.hasLeft {
		v.Leaves++
	}
	switch visit.Arrival {
	case FirstTime:
	case AfterLeaving:
		v.RejoinsAfterLeaving++
	case AfterCancelling:
		v.RejoinsAfterCancelling++
	}
}

// checkArrivals checks that each joiner, new or returning, is numbered behind all who had a place when they asked.
func checkArrivals(v *Verdict, entries []*entryRow) {
	lastToAsk := map[string]*entryRow{}
	for _, e := range entries {
		if e.visit == nil {
			continue
		}
		ahead := lastToAsk[e.SaleID]
		if ahead != nil && ahead.visit.AskedAt.After(e.visit.placedAt) {
			v.PassedOver++
			v.addViolation(LineIsFair, "entry %+v came later than %+v, and is ahead of it", ahead, e)
		}
		if ahead == nil || e.visit.AskedAt.After(ahead.visit.AskedAt) {
			lastToAsk[e.SaleID] = e
		}
	}
}
