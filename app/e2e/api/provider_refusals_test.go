package api

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/sale"
)

func TestStripeTakesSessionsWithManagedPaymentsOnAndShowsTheItemsName(t *testing.T) {
	s, f := openStripeShop(t)
	f.ManagedPayments.Store(true)
	id := s.NewSale(1, fields{"items": []fields{{"sku": "42", "name": "跑鞋, size 42", "price": 79900, "stock": 1}}})
	session := payAtStripe(s, f, s.Buy("ann", id))
	assert.Equal(t, "跑鞋, size 42", session.Form.Get("line_items[0][price_data][product_data][description]"))
}

func TestEveryRefusalByAProviderIsLoggedWithItsReason(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	harness.NewFakeStripe(t, &s.Config)
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "the merchant is suspended", http.StatusForbidden)
	}))
	t.Cleanup(gateway.Close)
	s.Config.CheckoutURL = gateway.URL
	process := s.Spawn(harness.Program(t), app.RoleAll)[0].Process

	id := s.NewSale(2, fields{"items": []fields{{"sku": "42", "price": 1, "stock": 2}}})
	for _, shopper := range []string{"ann", "bob"} {
		path := "/v1/orders/" + s.Buy(shopper, id).ID + "/pay"
		response := s.AsShopper(shopper, http.MethodPost, path, fields{"provider": "stripe"})
		problem := response.Conflict(sale.CodeProviderRefused)
		assert.NotContains(t, problem.Detail, "The amount is too small", "Stripe's words are for the shop")
		s.AsShopper(shopper, http.MethodPost, path, fields{"provider": "shop"}).Refused(503, sale.CodeUnavailable)
	}
	log, err := os.ReadFile(process.LogFile)
	require.NoError(t, err)
	assert.Equal(t, 2, strings.Count(string(log), "The amount is too small"))
	assert.GreaterOrEqual(t, strings.Count(string(log), "the merchant is suspended"), 2)
}
