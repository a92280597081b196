package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"seckill/app/openapi"
)

// lone times what happens with nothing to share a batch with.
func (b *bench) lone(ctx context.Context) error {
	const orders, expiries = 500, 20
	s := &product{}
	return b.withTrial(ctx, s, orders, orders, func(t *trial) error {
		tally := trickle(ctx, t, t.requests, 1, 20*time.Millisecond)
		fmt.Printf("A lone order: %s  [%s]\n", percentiles(tally), tally)
		id, err := s.openSale(ctx, expiries, func(sale *openapi.NewSale) { sale.PaymentWindowSeconds = new(int64(2)) })
		if err != nil {
			return err
		}
		trickle(ctx, t, t.each(expiries, http.MethodPost, "/v1/sales/"+id+"/orders", b.token, orderBody), 1, 370*time.Millisecond)
		var latest float64
		if err := cmp.Or(awaitRows(ctx, t.db, "SELECT COUNT(*) FROM order_events", expiries),
			t.db.QueryRowContext(ctx, "SELECT MAX(TIMESTAMPDIFF(MICROSECOND, expires_at, happened_at)) / 1e6 FROM order_events").Scan(&latest)); err != nil {
			return err
		}
		fmt.Printf("The latest of %d lone expiries was %.2f s late\n", expiries, latest)
		return nil
	})
}
