//go:build chaos

package chaos

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/e2e/checker"
	"seckill/app/e2e/harness"
)

// lockHotSale has the crowd's payments, cancels and joins pile up behind a lock, while the ample sale must go on.
func (s injector) lockHotSale(outage time.Duration) {
	s.withRowLocked(s.hot, func() { s.keepsRecording(s.ample, "42", outage) })
}

// lockAndLoseKeys locks the ample sale, whose orders then fill the retry queue. The hot sale loses its keys,
// since only a scarce sale would reject an order that its rebuild had missed.
func (s injector) lockAndLoseKeys(outage time.Duration) {
	s.withRowLocked(s.ample, func() {
		s.keepsRecording(s.hot, "0", outage/2)
		s.DeleteGate(s.hot)
		s.keepsRecording(s.hot, "0", outage/2)
	})
}

func (s injector) withRowLocked(saleID string, meanwhile func()) {
	tx, err := s.DB.BeginTx(s.t.Context(), nil)
	require.NoError(s.t, err)
	defer func() { assert.NoError(s.t, tx.Rollback(), "the lock did not last") }()
	var id int
	require.NoError(s.t, tx.QueryRow("SELECT id FROM sales WHERE id = ? FOR UPDATE", saleNumber(saleID)).Scan(&id))
	meanwhile()
}

func saleNumber(saleID string) string { return strings.TrimPrefix(saleID, "sale_") }

// keepsRecording checks for the given time that a sale's orders reach MySQL quickly.
// In a schedule with other faults, which may rightly delay orders, it only waits.
func (s injector) keepsRecording(saleID, sku string, duration time.Duration) {
	if !s.singleFault {
		time.Sleep(duration)
		return
	}
	buyer := s.newActor(0, nil)
	defer buyer.conn.Close()
	for began := time.Now(); time.Since(began) < duration; {
		var order checker.Order
		asked := time.Now()
		harness.Eventually(s.t, "the other sale sells", func() (won bool) {
			order, won = buyer.buy("buy", saleID, rand.Text(), fmt.Sprintf(`{"sku": %q}`, sku))
			return won
		})
		assert.Less(s.t, time.Since(asked), maxRecovery, "the other sale did not sell")

		accepted := time.Now()
		harness.Eventually(s.t, "the other sale's order is recorded", func() bool {
			return s.Count("SELECT COUNT(*) FROM orders WHERE sale_id = ? AND id = ?",
				saleNumber(saleID), order.ID) == 1
		})
		assert.Less(s.t, time.Since(accepted), maxRecording, "the other sale's order waited for the lock")
	}
}
