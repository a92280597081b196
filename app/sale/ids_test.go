package sale_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/app/platform/random"
	"seckill/app/sale"
)

func FuzzOrderID(f *testing.F) {
	f.Add(uint32(1), uint32(0))
	f.Add(uint32(1<<24-1), uint32(1798878677))
	f.Fuzz(func(t *testing.T, number, seconds uint32) {
		id := sale.ID(number % (1 << 24))
		at := time.Unix(int64(seconds), 0)
		orderID := sale.NewOrderID(id, at, random.Secure)
		require.Regexp(t, `^ord_[0-9A-Z]{26}$`, orderID)
		require.Equal(t, id, orderID.Sale())
		require.NotEqual(t, orderID, sale.NewOrderID(id, at, random.Secure))
		require.Less(t, orderID, sale.NewOrderID(1, at.Add(time.Millisecond), random.Secure))
	})
}

// An id has one spelling, so that no two texts name the same sale or order.
func FuzzParseIDs(f *testing.F) {
	seeds := []string{
		"sale_1", "sale_01", "sale_+1", "sale_", "sale_16777216",
		"ord_01MBARCZZV00003S70FGDD1DWZ", "ord_01mbarczzv00003s70fgdd1dwz",
	}
	for _, text := range seeds {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if id, err := sale.ParseID(text); err == nil {
			require.NotZero(t, id)
			require.Equal(t, text, id.String())
		}
		if sale.OrderID(text).Sale() != 0 {
			require.Regexp(t, `^ord_[0-7][0-9A-HJKMNP-TV-Z]{25}$`, text)
		}
	})
}
