package checker

import (
	"encoding/json"
	"strings"
)

// A Route is a way by which events reach the shop.
type Route string

// The routes.
const (
	ByURL      Route = "URL"
	ByExchange Route = "exchange"
)

// An Event is an event as the shop receives it.
type Event struct {
	ID        string `json:"id"`
	Type      string `json:"type"`
	PaymentID string `json:"payment_id"`
	Order     Order  `json:"data"`
}

// RecordEvent notes an event that has arrived, and returns it.
func (j *Journal) RecordEvent(route Route, body []byte) (event Event) {
	err := json.Unmarshal(body, &event)
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, bodies := range j.events {
		before, seen := bodies[event.ID]
		if err != nil || seen && before != string(body) {
			j.verdict.addViolation(ShopIsTold, "an event is unreadable, or has changed from %s to %s", before, body)
		}
	}
	j.events[route][event.ID] = string(body)
	return event
}

type eventRow struct {
	change
	Early bool `db:"early"`
}

type change struct {
	OrderID string `db:"order_id"`
	Type    string `db:"type"`
	Version int64  `db:"version"`
}

// nextStatuses lists what may directly follow each status.
var nextStatuses = map[string]map[string]bool{
	"unpaid":  {"paid": true, "cancelled": true, "expired": true, "rejected": true, "refunded": true},
	"expired": {"paid": true},
	"paid":    {"refunded": true},
}

// checkHistories replays each order's events from its creation. The result must match the order's row.
func checkHistories(v *Verdict, orders map[string]*orderRow, events []eventRow) {
	played := make(map[string]*Order, len(orders))
	for id := range orders {
		played[id] = &Order{Status: "unpaid", Version: 1}
	}
	for _, e := range events {
		order := played[e.OrderID]
		if order == nil {
			continue // it was recorded between the two readings
		}
		status, changesStatus := strings.CutPrefix(e.Type, "order.")
		changesStatus = changesStatus && status != "extended" && status != "offered" && status != "restocked"
		badStatus := changesStatus && !nextStatuses[order.Status][status]
		badVersion := e.Version != order.Version && e.Version != order.Version+1
		if badStatus || badVersion || e.Early {
			v.addViolation(RepeatsAreSafe, "an order that was %s at version %d had the event %+v", order.Status,
				order.Version, e)
		}
		if changesStatus && order.Status == "expired" {
			v.Revivals++
		}
		if e.Type == "order.restocked" {
			v.Restocks++
		}
		order.Version = e.Version
		if changesStatus {
			order.Status = status
		}
	}
	for id, row := range orders {
		if order := played[id]; order.Status != row.Status || order.Version != row.Version {
			v.addViolation(RepeatsAreSafe, "order %s is %s at version %d, but its events end %s at %d", id, row.Status,
				row.Version, order.Status, order.Version)
		}
	}
}

// checkEvents checks that the shop received each change that it must know of, under exactly one event id.
func (c Checker) checkEvents(v *Verdict, orders map[string]*orderRow, events []eventRow) {
	for _, route := range c.Routes {
		received := map[change]int{}
		for _, body := range c.Journal.events[route] {
			var e Event
			_ = json.Unmarshal([]byte(body), &e) // RecordEvent has checked it
			received[change{e.Order.ID, e.Type, e.Order.Version}]++
			status, changesStatus := strings.CutPrefix(e.Type, "order.")
			wrongStatus := changesStatus && strings.Replace(status, "offered", "unpaid", 1) != e.Order.Status
			row := orders[e.Order.ID]
			if row == nil || row.Amount != e.Order.Amount || row.Shopper != e.Order.Shopper || wrongStatus {
				v.addViolation(ShopIsTold, "the event %+v is about the order %+v", e, row)
			}
		}
		v.Events = max(v.Events, len(received))
		for _, e := range events {
			if !isForShop(e.Type) {
				continue
			}
			if received[e.change] != 1 {
				v.Undelivered++
				v.addViolation(ShopIsTold, "%+v came by the %s under %d ids", e.change, route, received[e.change])
			}
			delete(received, e.change)
		}
		if len(received) > 0 {
			v.addViolation(ShopIsTold, "%d events came by the %s that never happened", len(received), route)
		}
	}
}

func isForShop(eventType string) bool {
	switch eventType {
	case "payment.refund_due":
		return true
	case "order.extended", "order.restocked":
		return false
	default:
		return strings.HasPrefix(eventType, "order.")
	}
}
