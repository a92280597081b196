package api

import (
	"bufio"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/auth"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// A stream is a client of a sale's live updates. It keeps the last event of each name that it has read.
type stream struct {
	t          *testing.T
	header     http.Header
	disconnect func() error
	events     <-chan streamEvent

	names []string
	sale  openapi.Sale
	order openapi.Order
	place openapi.Place
}

type streamEvent struct{ name, data string }

func openStream(s *harness.Shop, n *harness.Node, saleID string, header http.Header) *stream {
	s.T.Helper()
	request, _ := http.NewRequestWithContext(s.T.Context(), http.MethodGet, n.URL+"/v1/sales/"+saleID+"/stream", nil)
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.T, err)
	require.Equal(s.T, "200 OK text/event-stream", response.Status+" "+response.Header.Get("Content-Type"))
	events := make(chan streamEvent, 1000)
	go func() {
		defer close(events)
		var name string
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			if field, value, _ := strings.Cut(lines.Text(), ": "); field == "event" {
				name = value
			} else if field == "data" {
				events <- streamEvent{name, value}
			}
		}
	}()
	return &stream{t: s.T, header: response.Header, disconnect: response.Body.Close, events: events}
}

// next reads one event, and checks it against the OpenAPI file.
func (st *stream) next(what string) (open bool) {
	st.t.Helper()
	select {
	case event, open := <-st.events:
		if !open {
			return false
		}

		schema := map[string]string{"sale": "Sale", "order": "Order", "line": "Place"}[event.name]
		harness.RequireSchema(st.t, schema, event.data)
		r := harness.Response{T: st.t, Body: []byte(event.data)}
		st.names = append(st.names, event.name)
		switch event.name {
		case "sale":
			st.sale = harness.Decode[openapi.Sale](r, 0)
		case "order":
			st.order = harness.Decode[openapi.Order](r, 0)
		default:
			st.place = harness.Decode[openapi.Place](r, 0)
		}
	case <-time.After(harness.Timeout):
		st.t.Fatal("the stream never said that", what)
	}
	return true
}

func (st *stream) until(what string, condition func() bool) {
	st.t.Helper()
	for !condition() {
		require.True(st.t, st.next(what), "the stream ended before it said that %s", what)
	}
}

func (st *stream) snapshot() *stream {
	st.t.Helper()
	st.until("it is up to date", func() bool { return st.place.Status != "" })
	return st
}

func (st *stream) awaitEnd() {
	st.t.Helper()
	for st.next("it is over") {
		continue
	}
}

func TestStreamShowsChangesMadeByOtherProcesses(t *testing.T) {
	s := harness.OpenShop(t)
	other := s.Start(app.RoleAPI)
	id := s.NewSale(1, fields{"starts_at": harness.InFuture(time.Minute), "metadata": fields{"cost": 5}})
	anyone := openStream(s, other, id, nil)
	ann := openStream(s, other, id, harness.Bearer(s.Token("ann"))).snapshot()
	cyd := openStream(s, other, id, harness.Bearer(s.Token("cyd"))).snapshot()
	assert.Equal(t, []string{"sale", "line"}, cyd.names)
	assert.Equal(t, sale.EntryNone, cyd.place.Status)
	assert.Nil(t, cyd.sale.Metadata)

	s.PatchSale(id, fields{"starts_at": harness.InFuture(700 * time.Millisecond)}).OK()
	anyone.until("the sale has opened", func() bool { return anyone.sale.State == sale.Open })
	first := s.BuyWhenOpen("ann", id)
	ann.until("she has an order", func() bool { return ann.order.ID == first.ID })
	anyone.until("it is sold out", func() bool { return anyone.sale.State == sale.SoldOut })

	s.Join("bob", id)
	s.Join("cyd", id)
	cyd.until("she is second", func() bool { return assert.ObjectsAreEqual(waitingAt(2), cyd.place) })
	s.Line(http.MethodDelete, "bob", id).OK()
	cyd.until("she is first", func() bool { return assert.ObjectsAreEqual(waitingAt(1), cyd.place) })
	s.OrderAction(first, "cancel").OK()
	ann.until("hers is cancelled", func() bool { return ann.order.Status == sale.Cancelled })
	cyd.until("she has an offer", func() bool {
		return cyd.place.Status == sale.EntryOrdered && cyd.order.ID == cyd.place.OrderID
	})

	s.DeleteGate(id)
	paid := s.MarkPaid(cyd.order, "pay-1").Order(200)
	cyd.until("it is paid", func() bool { return cyd.order.Status == sale.Paid })
	again := openStream(s, s.API, id, harness.Bearer(s.Token("cyd"))).snapshot()
	assert.Equal(t, []string{"sale", "order", "line"}, again.names)
	assert.Equal(t, paid, again.order)

	s.PatchSale(id, fields{"paused": true}).OK()
	anyone.until("it is paused", func() bool { return anyone.sale.State == sale.Paused })
	ann.until("it is paused", func() bool { return ann.sale.State == sale.Paused })
	assert.Equal(t, []string{"sale"}, slices.Compact(anyone.names))
	assert.Equal(t, first.ID, ann.order.ID, "nobody hears of another's order")
}

func TestStreamFollowsADrawAndACrowd(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewDraw(1)
	ann := openStream(s, s.API, id, harness.Bearer(s.Token("ann"))).snapshot()
	harness.Concurrently(20, func(i int) harness.Response { return s.Line(http.MethodPut, fmt.Sprint(i), id) })
	s.Join("ann", id)
	ann.until("she has entered", func() bool {
		return ann.place.Status == sale.EntryEntered && ann.sale.Items[0].Waiting == 21
	})
	s.PatchSale(id, fields{"starts_at": harness.InFuture(-time.Second)}).OK()
	s.AwaitUnits(id, units{Unpaid: 1})
	place := s.Place("ann", id)
	ann.until("the draw has been held", func() bool {
		return assert.ObjectsAreEqual(place, ann.place) && ann.sale.Draw.Seed != ""
	})
}

func TestStreamsEnd(t *testing.T) {
	s := harness.OpenShop(t)
	id, toDelete := s.NewSale(1), s.NewSale(1)
	open := func() int { return s.API.Metric(t, "seckill_streams") }
	s.Get("/v1/sales/sale_99/stream").NotFound()
	s.Get("/v1/sales/" + s.NewSale(1, fields{"visible_at": harness.InFuture(time.Minute)}) + "/stream").NotFound()
	s.Send(http.MethodGet, "/v1/sales/"+id+"/stream", harness.Bearer("nonsense"), nil).
		Refused(401, sale.CodeUnauthorized)

	expiring := openStream(s, s.API, id,
		harness.Bearer(auth.ShopperSigner(s.Config.JWTSecret).Token("ann", time.Now().Add(5*time.Second)))).snapshot()
	deleted := openStream(s, s.API, toDelete, nil)
	s.AsAdmin(http.MethodDelete, "/sales/"+toDelete, nil)
	deleted.awaitEnd()
	expiring.awaitEnd()

	var tabs []*stream
	for range 9 {
		tabs = append(tabs, openStream(s, s.API, id, harness.Bearer(s.Token("bob"))).snapshot())
	}
	tabs[0].awaitEnd()
	require.NoError(t, tabs[1].disconnect())
	harness.Eventually(t, "seven are left", func() bool { return open() == 7 })
	s.API.Stop()
	tabs[8].awaitEnd()
}
