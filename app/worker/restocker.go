package worker

import (
	"context"
	"errors"
	"time"
)

// restocker repeats each release until the gate has it.
func (w *worker) restocker(ctx context.Context) {
	w.every(ctx, "restocker", 500*time.Millisecond, func(ctx context.Context) error {
		querying, cancel := context.WithTimeout(ctx, queryTimeout)
		defer cancel()
		sales, err := w.Ledger.SalesOwing(querying)
		for _, id := range sales {
			err = errors.Join(err, w.Checkout.Restock(ctx, id))
		}
		return err
	})
}
