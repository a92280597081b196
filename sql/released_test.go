package schema

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// released has the start of the SHA-256 of each released migration's statement. A release only adds lines.
var released = map[string]string{
	"0001_installation.sql": "a617ae9e6ce065b3",
	"0002_shops.sql":        "f2c6ef92cb6cd0ab",
	"0003_sales.sql":        "c5e55b5c10366e82",
	"0004_items.sql":        "ce1b4b44d67628a3",
	"0005_orders.sql":       "ccedabfe3f17aa0e",
	"0006_order_events.sql": "aed4b907c1a22f16",
	"0007_payments.sql":     "e2c62290f49e2a44",
	"0008_sessions.sql":     "7dcc4a26be4df117",
	"0009_deliveries.sql":   "a1ce971f0c6611a4",
	"0010_entries.sql":      "17c08eba24fe63b9",
	"0011_blocks.sql":       "3daf67e0556e286e",
	"0012_shoppers.sql":     "5d512f5773dd7227",
	"0013_sms_days.sql":     "956b66c2e8119d35",
	"0014_marks.sql":        "52f4d029d3add2f9",
	"0015_mark_counts.sql":  "ba5ebe4de3848be2",
	"0016_pushes.sql":       "d76e4212b635822c",
	"0017_feeds.sql":        "56d32034521007ea",
	"0018_check_ins.sql":    "32b146ca781802e8",
	"0019_pulses.sql":       "f5d8a314fe3d5d01",
	"0020_actions.sql":      "bf05c7296bb28046",
	"0021_delays.sql":       "59f61693c156ec86",
	"0022_releases.sql":     "fff568fac1086e92",
}

// A database that has run a migration never runs it again, so a change to one would reach only new installations.
func TestReleasedMigrationsAreUnchanged(t *testing.T) {
	current := statements(t)
	for name, want := range released {
		digest := sha256.Sum256([]byte(current[name]))
		got := fmt.Sprintf("%x", digest[:8])
		assert.Equal(t, want, got, "%s is released: restore it, and add a new migration", name)
	}
}

var comment = regexp.MustCompile(`(?m)^\s*--.*$`)

// statements returns each migration by its file's name, without its comments and layout.
func statements(t *testing.T) map[string]string {
	names, err := fs.Glob(Migrations, "*.sql")
	require.NoError(t, err)
	byName := map[string]string{}
	for _, name := range names {
		text, err := fs.ReadFile(Migrations, name)
		require.NoError(t, err)
		byName[name] = strings.Join(strings.Fields(comment.ReplaceAllString(string(text), "")), " ")
	}
	return byName
}
