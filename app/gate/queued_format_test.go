package gate

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

// format1Lines is an order without its shopper. Every later release must still read format 1.
const format1Lines = "3\n1000\n60\n0\nCNY\n250\n红 M\n2\n{\"a\":1}\n"

// A shopper's id may hold any bytes, and an order that is cut short is an error.
func FuzzQueuedOrder(f *testing.F) {
	f.Add("ann", uint8(0))
	f.Add("a\n:b\x00", uint8(12))
	f.Fuzz(func(t *testing.T, shopperID string, cut uint8) {
		shopper := sale.Shopper{Source: sale.SourceJWT, ID: shopperID}
		order, err := parseQueuedOrder("id:1", format1Lines+shopper.Key())
		require.NoError(t, err)
		require.Equal(t, &sale.Order{
			ID: "id", Shopper: shopper, SKU: "红 M", Quantity: 2, Amount: 500, Currency: "CNY", Metadata: `{"a":1}`,
			CreatedAt: time.Unix(1, 0).UTC(), ExpiresAt: time.Unix(61, 0).UTC(),
			Epoch: 3, Status: sale.Queued, Generation: 1,
		}, order)

		cutShort := format1Lines[:int(cut)%len(format1Lines)]
		_, err = parseQueuedOrder("id:1", cutShort+strings.ReplaceAll(shopperID, "\n", ""))
		require.Error(t, err)
	})
}

func TestQueuedOrderNamesItsRequestKeyOrLineEntry(t *testing.T) {
	bought, err := parseQueuedOrder("id:1", "2:3\n1000\n60\n0\nCNY\n250\n42\n2\nthe-key\n{}\njwt:ann")
	require.NoError(t, err)
	offered, err := parseQueuedOrder("id:1", "2:3\n1000\n60\n1\nCNY\n250\n42\n2\n17\n{}\njwt:ann")
	require.NoError(t, err)
	require.Equal(t, sale.RequestKey("the-key"), bought.RequestKey)
	require.EqualValues(t, 17, offered.Entry)

	bought.RequestKey = ""
	bought.Offered = true
	bought.Entry = 17
	require.Equal(t, bought, offered)
}
