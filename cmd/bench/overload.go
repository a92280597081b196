package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"seckill/app/dev/crowd"
	"seckill/app/platform/random"
	"seckill/app/platform/webhook"
	"seckill/app/sale"
)

const (
	callbackInterval = 10 * time.Millisecond
	// minCompleted is the share of its rate limit that an overloaded process must still complete.
	minCompleted = 0.8
	// burstSeconds is how many seconds' worth of requests the rate limiter lets through at once.
	burstSeconds = 2
)

// overload limits seckill to a third of its peak rate, and sends it all that the load driver can.
// Payment callbacks arrive meanwhile, and none of them may be refused.
func (b *bench) overload(ctx context.Context, peakRate float64) error {
	limit := peakRate / 3
	secret := webhook.GenerateSecret()
	s := &seckill{env: []string{fmt.Sprint("SECKILL_RATE_TOTAL=", limit), "SECKILL_WEBHOOK_SECRET=" + secret}}
	return b.withTrial(ctx, s, b.Crowd, b.Crowd, func(t *trial) error {
		id, err := sale.ParseID(s.saleID)
		if err != nil {
			return err
		}
		whileOrdering, stop := context.WithCancel(ctx)
		callbacksDone := make(chan *crowd.Tally, 1)
		go func() { callbacksDone <- sendCallbacks(whileOrdering, t.target, secret, id) }()
		orders, err := crowd.Send(ctx, t.target, b.Connections, t.requests)
		stop()
		callbacks := <-callbacksDone
		if err != nil {
			return err
		}
		if err := judgeOverload(os.Stdout, limit, orders, callbacks); err != nil {
			return err
		}
		return t.checkOrders(ctx, s, orders.Counts()["202"])
	})
}

// judgeOverload prints the figures, and returns an error if they fall short.
func judgeOverload(out io.Writer, limit float64, orders, callbacks *crowd.Tally) error {
	counts := orders.Counts()
	accepted := counts["202"]
	shed := counts["429 rate_limited"] + counts["503 unavailable"]
	seconds := orders.Elapsed.Seconds()
	offeredRate := float64(orders.Total()) / seconds
	sustainedRate := (float64(accepted) - burstSeconds*limit) / seconds

	fmt.Fprintf(out, "Overload: limit %.0f/s, offered %.1fx that, "+
		"completed %.0f%% of the limit after its burst  [%s]\n",
		limit, offeredRate/limit, 100*sustainedRate/limit, orders)
	fmt.Fprintf(out, "Payment callbacks meanwhile: p99 %.1f ms  [%s]\n", millis(callbacks.Percentile(99)), callbacks)
	switch {
	case accepted+shed != orders.Total():
		return errors.New("under overload, some orders were neither accepted nor shed")
	case sustainedRate < minCompleted*limit:
		return errors.New("under overload, seckill completed too little of its limit")
	case callbacks.Counts()["200"] != callbacks.Total():
		return errors.New("under overload, some payment callbacks failed")
	default:
		return nil
	}
}

// sendCallbacks reports payments until ctx ends. Their orders do not exist, but they take the same lock and
// the same commit as any payment.
func sendCallbacks(ctx context.Context, target crowd.Target, secret string, id sale.ID) *crowd.Tally {
	conn := crowd.Conn{Target: target}
	defer conn.Close()
	tally := &crowd.Tally{}
	for ctx.Err() == nil {
		orderID := string(sale.NewOrderID(id, time.Now(), random.Secure))
		tally.Add(conn.Do(gatewayCallback(target, secret, "", orderID)))
		time.Sleep(callbackInterval)
	}
	return tally
}
