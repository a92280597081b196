package api

import (
	"bytes"
	"errors"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
	"seckill/app/stream"
)

const (
	// heartbeat keeps proxies from taking a quiet stream for a dead one.
	heartbeat          = 15 * time.Second
	streamWriteTimeout = 10 * time.Second
	// recheckSession bounds how long after a logout a stream can still tell anything.
	recheckSession = 10 * time.Second
	maxStreamLife  = time.Hour
)

func (s *server) StreamSale(c echo.Context, id string) error {
	visitor, err := s.visitor(c)
	if err != nil {
		return err
	}
	now := time.Now()
	if !s.addressMay(c, now) {
		return errAddressTooFast
	}
	found, err := s.visibleSale(c, id, visitor.Source)
	if err != nil {
		return err
	}
	header := c.Response().Header()
	header.Set(echo.HeaderContentType, "text/event-stream")
	header.Set("X-Accel-Buffering", "no") // or nginx would hold the events back
	c.Response().WriteHeader(http.StatusOK)
	until := now.Add(maxStreamLife)
	if !visitor.Expires.IsZero() && visitor.Expires.Before(until) {
		until = visitor.Expires
	}
	// Only a login session is checked again. A JWT or its claims would hold kilobytes for the stream's whole life.
	shopper, session := visitor.Shopper, ""
	if shopper.Source == sale.SourcePhone {
		session = authorization(c)
	}
	saleID, memory := found.ID, exchangeOf(c).budget
	exchangeOf(c).takeOver(func(conn *conn) {
		_ = s.Metrics.Recover("stream", func() error {
			s.stream(conn, memory, saleID, shopper, session, until)
			return nil
		})
	})
	return nil
}

// stream writes the first view and each change to it, until the client goes, the time is up or the process stops.
// It waits in a read, which notices a client that hangs up, and which a change cuts short. So one goroutine does.
func (s *server) stream(conn *conn, memory *budget, id sale.ID, shopper sale.Shopper, session string, until time.Time) {
	s.Metrics.Streams.Inc()
	defer s.Metrics.Streams.Dec()
	watcher := s.Streams.Watch(id, shopper, func() { _ = conn.SetReadDeadline(time.Unix(1, 0)) })
	defer watcher.End()
	defer time.AfterFunc(time.Until(until), watcher.End).Stop()
	defer s.onStop(watcher.End)()

	var sent stream.View
	for unwanted, checkedAt := make([]byte, 1), time.Now(); ; {
		now := time.Now()
		if shopper.Source == sale.SourcePhone && now.Sub(checkedAt) >= recheckSession {
			if _, err := s.Auth.Shopper(thisMoment().deadline, session, now); err != nil && sale.CodeOf(err) == sale.CodeUnauthorized {
				return
			}
			checkedAt = now
		}
		_ = conn.SetReadDeadline(now.Add(heartbeat)) // before the view is taken, so that no change is missed
		_ = conn.SetWriteDeadline(now.Add(streamWriteTimeout))
		view, watching := watcher.View()
		if !watching || view != nil && s.writeChanges(conn, memory, &sent, view, shopper.ID != "") != nil {
			return
		}
		if _, err := conn.Read(unwanted); !errors.Is(err, os.ErrDeadlineExceeded) {
			return
		}
	}
}

// writeChanges brings sent up to the view. It writes a comment if there are no changes.
func (s *server) writeChanges(to *conn, memory *budget, sent, view *stream.View, personal bool) error {
	var events net.Buffers
	buffer := new(bytes.Buffer) // one from the pool may be huge, and a slow client would hold it
	if view.Sale != sent.Sale {
		made, err := copyOf(thisMoment().deadline, s.copies, view.Sale, publicSale)
		if err != nil {
			return err
		}
		if err := memory.startSending(to, &made.payload); err != nil {
			return err
		}
		defer memory.finishSending(to)
		events = append(events, []byte("event: sale\ndata: "), made.data)
		buffer.WriteByte('\n') // the copy ends with the other line break
	}
	if view.Order != sent.Order && view.Order != nil {
		appendEvent(buffer, "order", convert.Order(view.Order))
	}
	if view.Place != sent.Place && personal {
		appendEvent(buffer, "line", convert.Place(&view.Place))
	}
	if buffer.Len() == 0 {
		buffer.WriteString(":\n\n")
	}
	*sent = *view
	events = append(events, buffer.Bytes())
	to.touch()
	_, err := events.WriteTo(to.TCPConn)
	return err
}

// appendEvent relies on compact JSON having no line break.
func appendEvent[T any](buffer *bytes.Buffer, name string, data T) {
	buffer.WriteString("event: " + name + "\ndata: ")
	_ = json.MarshalWrite(buffer, &data, openapi.Tags) // its text came in as JSON
	buffer.WriteString("\n\n")
}
