//go:build chaos

package chaos

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"time"

	"seckill/app/e2e/checker"
	"seckill/app/openapi"
	"seckill/app/sale"
)

const pollInterval = 250 * time.Millisecond

// A joiner is a new shopper who comes for one line.
type joiner struct {
	*actor
	who      checker.Joiner
	sku      string
	quantity int
	visit    checker.Label
	// polls is how often the shopper polls for an offer, over all visits.
	polls int
	// rejoins is how often the shopper may still join again.
	rejoins int
	// leavesEarly makes the shopper leave at the first poll, in order to join again.
	leavesEarly bool
}

// joinLine joins a line as a new shopper. Most then look for their offer, and cancel it so that the line moves.
// Some join again, after cancelling or after leaving.
func (a *actor) joinLine(saleID, sku string) {
	j := &joiner{
		actor: a, who: checker.Joiner{SaleID: saleID, Shopper: rand.Text()}, sku: sku,
		quantity: 1 + a.IntN(2), polls: 3 + a.IntN(10), rejoins: a.IntN(3), leavesEarly: a.IntN(3) == 0,
	}
	neverPolls := a.IntN(5) == 0
	if !j.join(checker.FirstTime) || neverPolls {
		return
	}
	j.actor = a.newActor(a.api, nil)
	a.actors.Go(func() {
		defer j.conn.Close()
		j.wait()
	})
}

func (j *joiner) wait() {
	for range j.polls {
		time.Sleep(pollInterval)
		place, _ := j.sendLineRequest("place", http.MethodGet, "")
		waits := true
		switch {
		case place.OrderID != "":
			cancelled := j.postOrderAction("cancel", j.Token(j.who.Shopper), "/v1/orders/"+place.OrderID+"/cancel", "")
			waits = cancelled && j.rejoin(checker.AfterCancelling)
		case j.leavesEarly && j.rejoins > 0:
			j.leavesEarly = false
			waits = j.leave() && j.rejoin(checker.AfterLeaving)
		}
		if !waits {
			return
		}
	}
	j.leave()
}

// join reports whether they were given a place.
func (j *joiner) join(arrival checker.Arrival) bool {
	j.visit = checker.Label(rand.Text())
	visit := checker.Visit{Joiner: j.who, Label: j.visit, Arrival: arrival, AskedAt: time.Now()}
	body := j.encode(fields{"sku": j.sku, "quantity": j.quantity, "metadata": j.visit.Metadata()})
	status := j.change("join", http.MethodPut, body)
	if status != sale.EntryWaiting && status != sale.EntryEntered {
		return false
	}
	j.journal.RecordJoin(visit)
	return true
}

func (j *joiner) rejoin(arrival checker.Arrival) bool {
	j.rejoins--
	return j.rejoins >= 0 && j.join(arrival)
}

// leave reports whether they were told that they have left.
func (j *joiner) leave() bool {
	j.journal.RecordLeaveRequest(j.visit)
	if j.change("leave", http.MethodDelete, "") != sale.EntryLeft {
		return false
	}
	j.journal.RecordLeave(j.visit)
	return true
}

// change joins or leaves, in up to three tries.
func (j *joiner) change(purpose, method, body string) sale.EntryStatus {
	for range 3 {
		if place, responded := j.sendLineRequest(purpose, method, body); responded {
			return place.Status
		}
		// The request may still arrive, and would rightly act on a later visit. So this visit is their last.
		j.rejoins = 0
	}
	return ""
}

func (j *joiner) sendLineRequest(purpose, method, body string) (place openapi.Place, responded bool) {
	request := j.conn.Request(method, "/v1/sales/"+j.who.SaleID+"/line", j.Token(j.who.Shopper), body)
	response, _ := j.send(purpose, 1, request)
	_ = json.Unmarshal(response.Body, &place) // a problem has a status too, but as a number
	return place, !response.Retryable()
}
