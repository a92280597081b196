package chaos

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/app/e2e/harness"
)

type edit struct{ file, old, new string }

// safeguards has the edits with which each mutant removes its safeguard.
var safeguards = map[string][]edit{
	"the MySQL stock guard": {
		{"app/sale/order_recording.go", " && item.Available() >= order.Quantity", ""},
		{"sql/0004_items.sql", "CHECK (used BETWEEN 0 AND stock)", "CHECK (used >= 0)"},
	},
	"the queued-order replay": {{"app/usecases/loops.go", "u.Orders.Recorder.ReplayQueued,", ""}},
	"the restock retry":       {{"app/usecases/loops.go", "u.Orders.Restocker.Run,", ""}},
	"asking Stripe": {
		{"app/payments/session_closer.go", "if !paymentIsKnown {", "if !paymentIsKnown && false {"},
	},
	"the delivery retry":         {{"app/ledger/outbox.go", "maxDeliveryTries = 27", "maxDeliveryTries = 1"}},
	"keeping units for the line": {{"lua/admit.lua", "if wanted and not offering", "if false and not offering"}},
}

// overlayWithout writes a file for `go build -overlay` that removes a safeguard, and returns its path.
func overlayWithout(t *testing.T, safeguard string) string {
	dir := t.TempDir()
	replace := map[string]string{}
	require.NotEmpty(t, safeguards[safeguard])
	for _, e := range safeguards[safeguard] {
		path, err := filepath.Abs(harness.RepoPath(e.file))
		require.NoError(t, err)
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, 1, strings.Count(string(source), e.old), "%q in %s", e.old, e.file)
		replace[path] = filepath.Join(dir, filepath.Base(path))
		require.NoError(t, os.WriteFile(replace[path], []byte(strings.Replace(string(source), e.old, e.new, 1)), 0o600))
	}
	overlay, err := json.Marshal(harness.Fields{"Replace": replace})
	require.NoError(t, err)
	path := filepath.Join(dir, "overlay.json")
	require.NoError(t, os.WriteFile(path, overlay, 0o600))
	return path
}

// This test has no build tag, so `make test` runs it. `make chaos` would find the same mistake, but only after minutes.
func TestEachMutantsEditStillMatchesTheSource(t *testing.T) {
	for safeguard := range safeguards {
		require.FileExists(t, overlayWithout(t, safeguard))
	}
}
