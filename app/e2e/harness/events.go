package harness

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app"
	"seckill/app/openapi"
)

// A Receiver stands in for the shop's event URL.
type Receiver struct {
	// Status is the status of its responses. With zero it never responds.
	Status atomic.Int64
	// RetryAfter, if it holds a string, is sent as Retry-After.
	RetryAfter atomic.Value
	// Refused counts the events that did not get a 2xx status.
	Refused atomic.Int64
	// Handle is optional. It acts on each event, and reports whether the event is accepted.
	Handle func(body []byte) bool

	mu     sync.Mutex
	bodies map[string][]string // of the events taken, by id
}

// NewReceiver starts a receiver that accepts every event, and sets EventsURL to it.
func NewReceiver(t testing.TB, c *app.Config) *Receiver {
	r := &Receiver{bodies: map[string][]string{}}
	secret := MustSecret(c.SigningSecret)
	r.Status.Store(http.StatusNoContent)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		status := int(r.Status.Load())
		if status/100 != 2 {
			r.Refused.Add(1)
		}
		if status == 0 || err != nil {
			<-request.Context().Done()
			return
		}
		assert.NoError(t, secret.Verify(body, request.Header))
		if status < http.StatusMultipleChoices && r.Handle != nil && !r.Handle(body) {
			status = http.StatusBadGateway
		}
		if status < http.StatusMultipleChoices {
			r.mu.Lock()
			id := request.Header.Get("webhook-id")
			r.bodies[id] = append(r.bodies[id], string(body))
			r.mu.Unlock()
		}
		w.Header().Set("Location", "/elsewhere")
		if wait, _ := r.RetryAfter.Load().(string); wait != "" {
			w.Header().Set("Retry-After", wait)
		}
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	c.EventsURL = server.URL + "/events?token=hush"
	return r
}

// Await waits until an event has been accepted that many times, and returns the bodies.
func (r *Receiver) Await(t testing.TB, eventID string, times int) (bodies []string) {
	t.Helper()
	Eventually(t, fmt.Sprintf("%s has come %d times", eventID, times), func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		bodies = r.bodies[eventID]
		return len(bodies) >= times
	})
	return bodies
}

// Events lists the logged events that match a query string.
func (s *Shop) Events(query string) []openapi.LoggedEvent {
	s.T.Helper()
	return DecodeOK[openapi.EventList](s.AsAdmin(http.MethodGet, "/events?"+query, nil)).Data
}

// AwaitEvents waits until exactly that many logged events match a query string, and returns them.
func (s *Shop) AwaitEvents(query string, count int) (events []openapi.LoggedEvent) {
	s.T.Helper()
	Eventually(s.T, fmt.Sprintf("%d events have %s", count, query), func() bool {
		events = s.Events(query)
		return len(events) == count
	})
	return events
}

// RequirePaidEvents sets the service to report each order.paid event that reaches nobody.
func RequirePaidEvents(c *app.Config) { c.EventsRequired = []string{"order.paid"} }
