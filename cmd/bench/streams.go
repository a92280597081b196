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
	streamPatience = 30 * time.Second
	changeRounds   = 5
)

type listener struct {
	net.Conn
	lines *bufio.Scanner
}

// streams opens one for each shopper in a line, and times two kinds of change until the last stream has it.
func (b *bench) streams(ctx context.Context) error {
	s := &product{joins: sale.Race}
	return b.withTrial(ctx, s, b.Streams, 0, func(t *trial) error {
		if _, err := crowd.Send(ctx, t.target, 1, t.requests); err != nil { // one at a time, so that each shopper's place is known
			return err
		}
		listeners := make([]listener, b.Streams)
		opening, err := timed(func() error {
			for i := range listeners {
				conn, err := net.Dial("tcp", t.listen)
				if err != nil {
					return err
				}
				context.AfterFunc(ctx, func() { _ = conn.Close() })
				listeners[i] = listener{conn, bufio.NewScanner(conn)}
				if _, err := conn.Write(t.target.Request(http.MethodGet, "/v1/sales/"+s.saleID+"/stream", b.token(i), "")); err != nil {
					return err
				}
			}
			return hear(listeners, func(i int) string { return fmt.Sprintf(`"position":%d,`, i+1) })
		})
		if err != nil {
			return err
		}
		b.profile(t)

		change := func(change openapi.SaleChange, news func(i int) string) (time.Duration, error) {
			return timed(func() error {
				if _, err := openapi.Answer[openapi.Sale](s.client.UpdateSale(ctx, s.saleID, change)); err != nil {
					return err
				}
				return hear(listeners, news)
			})
		}
		var slowestEdit, slowestMove time.Duration
		for round := 1; round <= changeRounds; round++ {
			title := fmt.Sprint("Round ", round)
			edit, err := change(openapi.SaleChange{Title: &title}, func(int) string { return title })
			if err != nil {
				return err
			}
			move, err := change(openapi.SaleChange{Items: []openapi.ItemChange{{SKU: "42", Stock: new(int64(round))}}}, func(i int) string {
				if i == 0 {
					return `"offered":true`
				}
				return fmt.Sprintf(`"position":%d,`, i)
			})
			if err != nil {
				return err
			}
			slowestEdit, slowestMove, listeners = max(slowestEdit, edit), max(slowestMove, move), listeners[1:]
		}
		fmt.Printf("%d streams opened in %.1f s. Slowest of %d, until the last had heard: an edit of the sale %.2f s; "+
			"a new unit, its offer and everyone's new position %.2f s. Peak memory: %d MB\n",
			b.Streams, opening.Seconds(), changeRounds, slowestEdit.Seconds(), slowestMove.Seconds(), t.process.PeakMemory()/1e6)
		return nil
	})
}

// hear reads each stream up to a line that holds its news.
func hear(listeners []listener, news func(i int) string) error {
	var group errgroup.Group
	group.SetLimit(100)
	for i, l := range listeners {
		group.Go(func() error {
			_ = l.SetReadDeadline(time.Now().Add(streamPatience))
			for wanted := []byte(news(i)); l.lines.Scan(); {
				if bytes.Contains(l.lines.Bytes(), wanted) {
					return nil
				}
			}
			return fmt.Errorf("stream %d never said %s: %w", i, news(i), cmp.Or(l.lines.Err(), io.EOF))
		})
	}
	return group.Wait()
}
