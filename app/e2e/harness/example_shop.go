package harness

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/dev/servers"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// CheckExampleShop runs docs/exampleshop beside the service, through a payment, a refund and a replay.
func CheckExampleShop(t *testing.T, buildShop func() (path string, err error)) {
	addrs, err := servers.FreeAddrs(1)
	require.NoError(t, err)
	s := OpenShop(t, func(c *app.Config) {
		c.CheckoutURL, c.EventsURL = "http://"+addrs[0]+"/checkout", "http://"+addrs[0]+"/events"
	})
	path, err := buildShop()
	require.NoError(t, err)
	example := &servers.Process{
		Name: "exampleshop", Command: []string{path}, LogFile: filepath.Join(t.TempDir(), "log"),
		Probe: servers.ProbeHTTP("http://" + addrs[0] + "/pay/any"),
		Env:   append(environment(&s.Config), "SECKILL_URL="+s.API.URL, "SHOP_LISTEN="+addrs[0]),
	}
	t.Cleanup(example.Kill)
	require.NoError(t, example.Start(t.Context()))
	post := func(to string) int {
		response, err := http.Post(to, "", strings.NewReader("{}"))
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return response.StatusCode
	}
	assert.Equal(t, 401, post(s.Config.EventsURL))

	id := s.NewSale(1)
	order := s.Buy("ann", id)
	assert.Equal(t, 200, post(s.CheckoutURL(order)))
	s.AwaitEvents("delivery=delivered", 1)
	s.Refund(order, true).OK()
	s.AwaitPayments(order, sale.PaymentRefunded)
	s.AwaitEvents("delivery=delivered", 3)
	s.RunCommand("events", "replay", "--order", order.ID)
	s.AwaitEvents("delivery=delivered", 3)

	log, err := os.ReadFile(example.LogFile)
	require.NoError(t, err)
	for _, line := range []string{`ship 1 of "42" for ` + order.ID, "stop the parcel of " + order.ID, "pay back"} {
		assert.Equal(t, 1, strings.Count(string(log), line), "%s in %s", line, log)
	}
	assert.Equal(t, openapi.Money{Currency: "CNY", Received: 79900, Refunded: 79900}, s.Audit(id).Money)
}
