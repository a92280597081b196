package orders

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/app/sale"
	"seckill/broker"
)

// These are version 1 as it lies in queues. Every later release must still read them.
const (
	createV1 = `{"version":1,"lots":[{"shopper_source":"jwt",` +
		`"sku":"42","quantity":1,"amount":79900,"currency":"CNY",` +
		`"created_at":"2027-01-02T08:31:31.324Z","expires_at":"2027-01-02T09:01:31.324Z",` +
		`"epoch":1,"orders":[{"id":"ord_01MBARCZZV00003S70FGDD1DWZ","shopper_id":"ann",` +
		`"metadata":{"address_id":"7"}},` +
		`{"id":"ord_01MBARCZZV00003S70FGDD1DX0","shopper_id":"bob"}]},{"shopper_source":"phone",` +
		`"sku":"43","quantity":2,"amount":200,"currency":"USD",` +
		`"created_at":"2027-01-02T08:31:31.325Z","expires_at":"2027-01-02T09:01:31.325Z",` +
		`"offered":true,"epoch":2,"orders":[{"id":"ord_01MBARCZZV00003S70FGDD1DX1","shopper_id":"cyd"}]}]}`
	timeoutV1 = `{"version":1,"deadline":"2027-01-02T09:01:31.524Z"}`
)

func reencode(t *testing.T, orders []*sale.Order) []byte {
	message, err := encodeCreate(orders)
	require.NoError(t, err)
	return message.Body
}

func TestVersion1Messages(t *testing.T) {
	orders, err := decodeCreate([]byte(createV1))
	require.NoError(t, err)
	require.JSONEq(t, createV1, string(reencode(t, orders)))

	deadline, err := decodeTimeout([]byte(timeoutV1))
	require.NoError(t, err)
	timeout, err := encodeTimeout(time.Second, deadline)
	require.NoError(t, err)
	require.JSONEq(t, timeoutV1, string(timeout.Body))
}

// A message is either unusable, or survives being written and read again.
func FuzzMessages(f *testing.F) {
	f.Add([]byte(createV1))
	f.Add([]byte(timeoutV1))
	f.Fuzz(func(t *testing.T, body []byte) {
		if _, err := decodeTimeout(body); err != nil {
			require.ErrorIs(t, err, broker.ErrUnusable)
		}
		orders, err := decodeCreate(body)
		if err != nil {
			require.ErrorIs(t, err, broker.ErrUnusable)
			return
		}
		once := reencode(t, orders)
		orders, err = decodeCreate(once)
		require.NoError(t, err)
		require.Equal(t, once, reencode(t, orders))
	})
}
