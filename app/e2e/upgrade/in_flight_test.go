//go:build upgrade

package upgrade

import (
	"bytes"
	"net/http"

	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// inFlightData is the work that the released binary leaves in flight, for the current code to finish.
type inFlightData struct {
	busy, line, lapsing string

	holder openapi.Order
	// queued are orders that are not in MySQL. The due ones are recorded, and wait for their timeout messages.
	queued, due []openapi.Order
	// late are expired orders whose payments are pending.
	late []openapi.Order
	// undelivered and delivered are events by id, as the log showed them.
	undelivered, delivered map[string]any
	// unannounced are the ids of the events that have not reached the exchange.
	unannounced []string
}

const (
	linePrice       = 2500
	lineOfferWindow = 600
)

// prepareInFlightData does the part that needs a worker.
func (u *upgrade) prepareInFlightData() {
	m := &u.inFlight
	m.lapsing = u.NewSale(2, fields{"payment_window_seconds": 1})
	m.late = []openapi.Order{u.buyWithRetry("late", m.lapsing), u.buyWithRetry("later", m.lapsing)}
	m.busy = u.NewSale(0, fields{"max_quantity": 3, "currency": "USD", "items": []fields{
		harness.Item("42", 9), {"sku": "free", "price": 0, "stock": 1},
	}})
	u.makeLine()
	for _, order := range m.late {
		u.AwaitStatus(order, sale.Expired)
	}
	u.AwaitUnits(m.lapsing, units{Available: 2})
	u.AwaitEvents("delivery=pending", 0)
	m.delivered = u.loggedEvents("delivered")

	u.receiver.Status.Store(http.StatusServiceUnavailable)
	u.payFor(u.buyAndRecord("untold", m.busy, fields{"sku": "42"}))
	harness.Eventually(u.T, "a delivery has failed once", func() bool {
		pending := u.Events("delivery=pending")
		return len(pending) == 1 && len(pending[0].Tries) > 0
	})
}

// makeLine leaves one unit, held by an offer, and two shoppers waiting for it.
func (u *upgrade) makeLine() {
	m := &u.inFlight
	m.line = u.NewSale(0, fields{
		"offer_window_seconds": lineOfferWindow, "items": []fields{{"sku": "42", "price": linePrice, "stock": 0}},
	})
	for _, name := range []string{"barred", "holder", "second", "leaver", "first"} {
		u.Join(name, m.line, fields{"metadata": fields{"for": name}})
	}
	u.Line(http.MethodDelete, "leaver", m.line).OK()
	u.Line(http.MethodDelete, "second", m.line).OK()
	u.Join("second", m.line, fields{"metadata": fields{"for": "second"}})
	u.AsAdmin(http.MethodPost, "/blocks", fields{"shopper_id": "barred"}).OK()
	u.SetStock(m.line, 1).OK()
	m.holder = u.AwaitOffer("holder", m.line)
}

// leaveWorkInFlight runs with no worker, so nothing that it begins is finished.
func (u *upgrade) leaveWorkInFlight() {
	m := &u.inFlight
	u.Subscribe("warehouse", "#", nil)
	u.leaveQueuedOrders()
	u.leaveDueOrders()

	// The gate grants this revival, and its response is lost.
	granted := m.late[0]
	u.proxies.Redis.Apply(&harness.Rule{On: granted.ID + ":2", DropReply: true})
	u.payFor(granted)
	u.proxies.Redis.Restore()
	u.AwaitUnits(m.lapsing, units{Available: 1, Queued: 1})

	// Neither this payment nor the unit that comes back for the line reaches the gate.
	u.proxies.Redis.TakeDown()
	u.payFor(m.late[1])
	u.OrderAction(m.holder, "cancel").OK()
	u.proxies.Redis.Restore()

	m.undelivered = u.loggedEvents("pending")
	for _, logged := range u.Events("delivery=pending") {
		if len(logged.Tries) == 0 {
			m.unannounced = append(m.unannounced, logged.Event.ID)
		}
	}
}

func (u *upgrade) leaveQueuedOrders() {
	m := &u.inFlight
	body := fields{"sku": "42", "quantity": 3, "metadata": fields{"note": "门口\n放"}}
	if u.keepsRedis {
		// Without its message, this order can be read only from its entry in Redis.
		order := u.buyWithRetry("only in Redis", m.busy, body)
		harness.Eventually(u.T, "its message is gone", func() bool {
			return bytes.Contains(u.TakeMessage("seckill.create").Body, []byte(order.ID))
		})
		m.queued = append(m.queued, order)
	}
	m.queued = append(m.queued, u.buyWithRetry("排队", m.busy, body),
		u.buyWithRetry("queued gift", m.busy, fields{"sku": "free"}))
}

// leaveDueOrders leaves a timeout message that has fallen due, and one that is still in its delay queue.
func (u *upgrade) leaveDueOrders() {
	m := &u.inFlight
	for _, window := range []int{1, 12} {
		id := u.NewSale(0, fields{"payment_window_seconds": window, "items": []fields{
			harness.Item("42", 1), {"sku": "free", "price": 0, "stock": 1},
		}})
		m.due = append(m.due, u.buyWithRetry("due", id, fields{"sku": "42"}),
			u.buyWithRetry("due gift", id, fields{"sku": "free"}))
		// A repair records the orders. A timeout message expires only those that are recorded when it comes.
		u.retry503(func() harness.Response { return u.AsAdmin(http.MethodPost, "/sales/"+id+"/repair", nil) }).OK()
	}
	harness.Eventually(u.T, "a timeout message has fallen due", func() bool {
		return u.QueueDepth("seckill.timeout") > 0
	})
}

func (u *upgrade) loggedEvents(delivery string) map[string]any {
	type eventLog struct {
		Data []struct{ Event map[string]any }
	}
	byID := map[string]any{}
	for _, logged := range harness.DecodeOK[eventLog](u.AsAdmin(http.MethodGet,
		"/events?delivery="+delivery, nil)).Data {
		byID[logged.Event["id"].(string)] = logged.Event
	}
	return byID
}
