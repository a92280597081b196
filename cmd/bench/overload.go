package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"seckill/app/dev/crowd"
	"seckill/app/platform/random"
	"seckill/app/platform/webhook"
	"seckill/app/sale"
)

const (
	callbackInterval = 10 * time.Millisecond
	// minCompleted is the share of its limit that an overloaded process must still complete.
	minCompleted = 0.8
)

// overload limits seckill to a third of its peak, offers it all that the load driver can,
// and reports payments beside that.
func (b *bench) overload(ctx context.Context, peak float64) error {
	limit, secret := peak/3, webhook.GenerateSecret()
	s := &product{env: []string{fmt.Sprint("SECKILL_RATE_TOTAL=", limit), "SECKILL_WEBHOOK_SECRET=" + secret}}
	return b.withTrial(ctx, s, b.Crowd, b.Crowd, func(t *trial) error {
		id, err := sale.ParseID(s.saleID)
		if err != nil {
			return err
		}
		rushing, stop := context.WithCancel(ctx)
		callbacks := make(chan *crowd.Tally, 1)
		go func() { callbacks <- reportPayments(rushing, t.target, secret, id) }()
		tally, err := crowd.Send(ctx, t.target, b.Connections, t.requests)
		stop()
		paid := <-callbacks
		if err != nil {
			return err
		}

		seconds, accepted := tally.Elapsed.Seconds(), tally.Counts()["202"]
		sustained := (float64(accepted) - 2*limit) / seconds // less the burst
		fmt.Printf("Overload: limit %.0f/s, offered %.1fx that, completed %.0f%% of the limit after its burst  [%s]\n"+
			"Payment callbacks meanwhile: p99 %.1f ms  [%s]\n",
			limit, float64(tally.Total())/seconds/limit, 100*sustained/limit, tally, millis(paid.Percentile(99)), paid)
		if shed := tally.Counts()["429 rate_limited"] + tally.Counts()["503 unavailable"]; accepted+shed != tally.Total() ||
			sustained < minCompleted*limit || paid.Counts()["200"] != paid.Total() {
			return errors.New("seckill did not bear the overload")
		}
		return errors.Join(awaitRows(ctx, t.db, s.soldQuery(t), accepted), checkRows(ctx, t.db, accepted, t.stock), s.audit(ctx, t))
	})
}

// reportPayments names orders that do not exist, which takes the same lock and commit as any payment.
func reportPayments(ctx context.Context, target crowd.Target, secret string, id sale.ID) *crowd.Tally {
	conn, tally := crowd.Conn{Target: target}, &crowd.Tally{}
	defer conn.Close()
	for ; ctx.Err() == nil; time.Sleep(callbackInterval) {
		tally.Add(conn.Do(gatewayCallback(target, secret, "", string(sale.NewOrderID(id, time.Now(), random.Secure)))))
	}
	return tally
}
