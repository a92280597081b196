package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"seckill/app/dev/crowd"
	"seckill/app/openapi"
	"seckill/app/sale"
)

const (
	streamTimeout = 30 * time.Second
	changeRounds  = 5
)

type stream struct {
	conn  net.Conn
	lines *bufio.Scanner
}

// An expectedText returns the text that must arrive on the stream of the shopper at an index in the line.
type expectedText func(index int) string

func positionText(position int) string { return fmt.Sprintf(`"position":%d,`, position) }

// streams opens a stream for each shopper in a line, and times two kinds of change until the last stream has them.
func (b *bench) streams(ctx context.Context) error {
	s := &seckill{lineMode: sale.Race}
	return b.withTrial(ctx, s, b.Streams, 0, func(t *trial) error {
		// The shoppers join over one connection, so that each one's position is known.
		if _, err := crowd.Send(ctx, t.target, 1, t.requests); err != nil {
			return err
		}
		began := time.Now()
		streams, err := b.openStreams(ctx, t, s.saleID)
		if err != nil {
			return err
		}
		opening := time.Since(began)

		b.startProfile(t)
		var slowestEdit, slowestMove time.Duration
		for round := 1; round <= changeRounds; round++ {
			title := fmt.Sprint("Round ", round)
			showsTitle := func(int) string { return title }
			edit, err := timeChange(ctx, s, openapi.SaleChange{Title: &title}, streams, showsTitle)
			if err != nil {
				return err
			}
			oneMoreUnit := openapi.SaleChange{Items: []openapi.ItemChange{{SKU: "42", Stock: new(int64(round))}}}
			move, err := timeChange(ctx, s, oneMoreUnit, streams, textAfterOffer)
			if err != nil {
				return err
			}
			slowestEdit = max(slowestEdit, edit)
			slowestMove = max(slowestMove, move)
			streams = streams[1:] // The first shopper has left the line with an offer.
		}
		fmt.Printf("%d streams opened in %.1f s. Slowest of %d, until the last stream had it: "+
			"an edit of the sale %.2f s; a new unit, its offer and everyone's new position %.2f s. "+
			"Peak memory: %d MB\n",
			b.Streams, opening.Seconds(), changeRounds, slowestEdit.Seconds(), slowestMove.Seconds(),
			t.process.PeakMemory()/1e6)
		return nil
	})
}

// openStreams returns once every stream has shown its shopper's position.
func (b *bench) openStreams(ctx context.Context, t *trial, saleID string) ([]stream, error) {
	streams := make([]stream, b.Streams)
	for i := range streams {
		conn, err := net.Dial("tcp", t.listen)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		streams[i] = stream{conn: conn, lines: bufio.NewScanner(conn)}
		request := t.target.Request(http.MethodGet, "/v1/sales/"+saleID+"/stream", b.token(i), "")
		if _, err := conn.Write(request); err != nil {
			return nil, err
		}
	}
	return streams, awaitText(streams, func(index int) string { return positionText(index + 1) })
}

// textAfterOffer is the expectedText when the first shopper gets an offer and the others move up.
func textAfterOffer(index int) string {
	if index == 0 {
		return `"offered":true`
	}
	return positionText(index)
}

func timeChange(
	ctx context.Context, s *seckill, change openapi.SaleChange, streams []stream, expected expectedText,
) (time.Duration, error) {
	return timed(func() error {
		if err := s.updateSale(ctx, s.saleID, change); err != nil {
			return err
		}
		return awaitText(streams, expected)
	})
}

// awaitText reads each stream until a line has the expected text.
func awaitText(streams []stream, expected expectedText) error {
	var group errgroup.Group
	group.SetLimit(100)
	for i, s := range streams {
		group.Go(func() error {
			_ = s.conn.SetReadDeadline(time.Now().Add(streamTimeout))
			text := []byte(expected(i))
			for s.lines.Scan() {
				if bytes.Contains(s.lines.Bytes(), text) {
					return nil
				}
			}
			return fmt.Errorf("stream %d never sent %s: %w", i, text, cmp.Or(s.lines.Err(), io.EOF))
		})
	}
	return group.Wait()
}
