package api

import (
	"bytes"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/platform/httpserver"
	"seckill/app/sale"
	"seckill/app/stream"
)

const (
	// heartbeatInterval keeps proxies from closing a quiet stream.
	heartbeatInterval = 15 * time.Second
	// sessionCheckInterval bounds how long after a logout a stream can still send anything.
	sessionCheckInterval = 10 * time.Second
	maxStreamDuration    = time.Hour
)

// StreamSale sends server-sent events about a sale, and about the shopper's order and place in line.
func (s *server) StreamSale(c echo.Context, id string) error {
	visitor, err := s.authenticateIfSignedIn(c)
	if err != nil {
		return err
	}
	now := s.Now()
	if !s.allowAddress(c, now) {
		return errAddressRate
	}
	found, err := s.findVisibleSale(c, id, visitor.Source)
	if err != nil {
		return err
	}

	events := &eventStream{server: s, saleID: found.ID, shopper: visitor.Shopper, endsAt: now.Add(maxStreamDuration)}
	if !visitor.Expires.IsZero() && visitor.Expires.Before(events.endsAt) {
		events.endsAt = visitor.Expires
	}
	if visitor.Source == sale.SourcePhone {
		events.session = authorization(c)
		events.sessionCheckedAt = now
	}

	header := c.Response().Header()
	header.Set(echo.HeaderContentType, "text/event-stream")
	header.Set("X-Accel-Buffering", "no") // Without this, nginx would hold the events back.
	c.Response().WriteHeader(http.StatusOK)
	exchangeOf(c).Stream(func(out *httpserver.Stream) {
		_ = s.Metrics.Recover("stream", func() error {
			events.run(out)
			return nil
		})
	})
	return nil
}

// An eventStream is one client's stream. It outlives its handler, so it must not keep the echo.Context.
type eventStream struct {
	server *server
	saleID sale.ID
	// shopper has no id if the client is not signed in.
	shopper sale.Shopper
	endsAt  time.Time
	// session is the Authorization header of a login session, which can end at any time. A JWT is not kept, since
	// its end is known and it can take kilobytes.
	session          string
	sessionCheckedAt time.Time
	// sent is the view that the client has.
	sent stream.View
}

// run writes the first view and each change to it, until the client leaves, the time is up or the process stops.
func (e *eventStream) run(out *httpserver.Stream) {
	s := e.server
	s.Metrics.Streams.Inc()
	defer s.Metrics.Streams.Dec()

	watcher := s.Streams.Watch(e.saleID, e.shopper, out.Wake)
	defer watcher.End()
	timer := time.AfterFunc(e.endsAt.Sub(s.Now()), watcher.End)
	defer timer.Stop()
	unregister := s.onDrain(watcher.End)
	defer unregister()

	for !e.isLoggedOut(out) {
		out.WakeAfter(heartbeatInterval) // This comes before the view is taken, so that no change is missed.
		view, isWatching := watcher.View()
		if !isWatching {
			return
		}
		if view != nil {
			if err := e.writeChanges(out, view); err != nil {
				return
			}
		}
		if !out.Wait() {
			return
		}
	}
}

// isLoggedOut checks a login session now and then. If the check itself fails, the stream goes on.
func (e *eventStream) isLoggedOut(out *httpserver.Stream) bool {
	now := e.server.Now()
	if e.session == "" || now.Sub(e.sessionCheckedAt) < sessionCheckInterval {
		return false
	}
	e.sessionCheckedAt = now
	_, err := e.server.Auth.Shopper(out.Context(), e.session, now)
	return err != nil && sale.CodeOf(err) == sale.CodeUnauthorized
}

// writeChanges writes an event for each part of the view that has changed. If none has, it writes a heartbeat.
func (e *eventStream) writeChanges(out *httpserver.Stream, view *stream.View) error {
	var parts [][]byte
	buffer := new(bytes.Buffer) // One from the pool may be huge, and a slow client would hold it.
	if view.Sale != e.sent.Sale {
		cached, err := getOrEncode(out.Context(), e.server.responses, view.Sale, publicSale)
		if err != nil {
			return err
		}
		if err := out.Hold(&cached.body); err != nil {
			return err
		}
		defer out.Release()
		parts = append(parts, []byte("event: sale\ndata: "), cached.body.Data)
		buffer.WriteByte('\n') // An event ends with two line breaks, and the cached body has the first.
	}
	if view.Order != e.sent.Order && view.Order != nil {
		appendEvent(buffer, "order", convert.Order(view.Order))
	}
	if view.Place != e.sent.Place && e.shopper.ID != "" {
		appendEvent(buffer, "line", convert.Place(&view.Place))
	}
	if buffer.Len() == 0 {
		buffer.WriteString(":\n\n")
	}
	e.sent = *view
	parts = append(parts, buffer.Bytes())
	return out.Write(parts...)
}

// appendEvent relies on compact JSON having no line break.
func appendEvent[T any](buffer *bytes.Buffer, name string, data T) {
	buffer.WriteString("event: " + name + "\ndata: ")
	_ = json.MarshalWrite(buffer, &data, openapi.Tags) // All its text arrived as JSON, so it can be encoded.
	buffer.WriteString("\n\n")
}
