package api

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"seckill/app/checkout"
	"seckill/app/openapi"
	"seckill/app/sale"
)

const (
	// heartbeat keeps proxies from taking a quiet stream for a dead one.
	heartbeat          = 15 * time.Second
	streamWriteTimeout = 10 * time.Second
	maxStreamLife      = time.Hour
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
	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	watcher, err := s.Checkout.Watch(answering(), saleID, visitor.Shopper)
	if err != nil {
		return err
	}

	header := c.Response().Header()
	header.Set(echo.HeaderContentType, "text/event-stream")
	header.Set(echo.HeaderCacheControl, "no-store")
	header.Set("X-Accel-Buffering", "no") // or nginx would hold the events back
	c.Response().WriteHeader(http.StatusOK)
	life := maxStreamLife
	if visitor.ID != "" {
		life = min(life, visitor.Expires.Sub(now))
	}
	timeUp := time.AfterFunc(life, watcher.End)
	exchangeOf(c).takeOver(func(conn net.Conn) {
		defer timeUp.Stop()
		s.Metrics.Streams.Inc()
		defer s.Metrics.Streams.Dec()
		s.stream(conn, watcher, visitor.ID != "")
	})
	return nil
}

// stream writes the first view and each change to it, until the client goes, the time is up or the process stops.
func (s *server) stream(conn net.Conn, watcher *checkout.Watcher, personal bool) {
	defer watcher.End()
	go func() {
		_, _ = conn.Read(make([]byte, 1)) // a client has nothing more to say, so this returns when either side hangs up
		watcher.End()
	}()
	quiet := time.NewTimer(heartbeat)
	defer quiet.Stop()

	var sent checkout.View
	for view := watcher.View(); view != nil; view = watcher.View() {
		_ = conn.SetWriteDeadline(time.Now().Add(streamWriteTimeout))
		if writeChanges(conn, &sent, view, personal) != nil {
			return
		}
		sent = *view
		quiet.Reset(heartbeat)
		select {
		case <-watcher.Changed():
		case <-quiet.C:
		case <-s.stopping:
			return
		}
	}
}

// writeChanges writes a comment if there are none.
func writeChanges(w io.Writer, sent, view *checkout.View, personal bool) error {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	if view.Sale != sent.Sale {
		appendEvent(buffer, "sale", openapi.PublicSaleOf(view.Sale))
	}
	if view.Order != sent.Order && view.Order != nil {
		appendEvent(buffer, "order", openapi.OrderOf(view.Order))
	}
	if view.Place != sent.Place && personal {
		appendEvent(buffer, "line", openapi.PlaceOf(&view.Place))
	}
	if buffer.Len() == 0 {
		buffer.WriteString(":\n\n")
	}
	_, err := w.Write(buffer.Bytes())
	return err
}

// appendEvent relies on compact JSON having no line break.
func appendEvent[T any](buffer *bytes.Buffer, name string, data T) {
	buffer.WriteString("event: " + name + "\ndata: ")
	_ = json.MarshalWrite(buffer, &data, openapi.Tags) // its text came in as JSON
	buffer.WriteString("\n\n")
}
