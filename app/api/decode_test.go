package api

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

// Whatever is posted is either accepted, or refused with the name of a field.
func FuzzRequestBodies(f *testing.F) {
	f.Add([]byte(`{"title":"a","currency":"CNY","metadata":{"a":[1]},"max_quantity":2,
		"starts_at":"2027-03-01T10:00:00+08:00","ends_at":"2027-03-01T12:00:00Z",
		"items":[{"sku":"42","price":1,"stock":2}]}`))
	f.Add([]byte(`{"type":"payment.succeeded","data":{"order_id":"x","payment_id":"y","amount":1,"currency":"cny"}}`))
	f.Add([]byte(`{"items":[{"":1e999}],"quantity":null}`))
	f.Add([]byte(`{"":1}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		var change openapi.SaleChange
		saleErr := decode(body, &change, rejectUnknownFields)
		if saleErr == nil {
			_, saleErr = sale.New(convert.SaleChange(&change), time.Now(), random.Seeded(1))
		}
		_, reportErr := decodeReport(body)
		orderErr := decode(body, new(openapi.NewOrder), rejectUnknownFields)
		for _, err := range []error{saleErr, reportErr, orderErr} {
			if err != nil {
				require.Equal(t, sale.CodeInvalid, refusalOf(err).Code, err)
				require.NotEmpty(t, refusalOf(err).Field, err)
			}
		}
	})
}
