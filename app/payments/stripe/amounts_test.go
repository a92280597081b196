package stripe

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAmountsAreConvertedToStripesUnitsAndBack(t *testing.T) {
	for code, want := range map[string]int64{
		"CNY": 1200, "JPY": 1200, "KWD": 1200, "ISK": 120_000, "UGX": 120_000, "MGA": 12, "???": 1200,
	} {
		got, err := toStripe(1200, code)
		require.NoError(t, err, code)
		assert.Equal(t, want, got, code)
		assert.EqualValues(t, 1200, fromStripe(want, code), code)
	}
}
