package harness

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync"

	"seckill/app/dev/servers"
)

// StripeTestKey is the API key that the stand-ins for Stripe accept.
const StripeTestKey = "sk_test_123"

// StripeMock starts Stripe's own mock once, and returns its URL. The mock checks requests against Stripe's API
// specification, and remembers nothing. go.mod pins the release that matches the SDK's API version.
var StripeMock = sync.OnceValues(func() (string, error) {
	path, err := BuildTool("github.com/stripe/stripe-mock")
	if err != nil {
		return "", err
	}
	addrs, err := servers.FreeAddrs(2)
	if err != nil {
		return "", err
	}
	mock := &servers.Process{
		Name: "stripe-mock", Command: []string{path, "-http-addr", addrs[0], "-https-addr", addrs[1]},
		LogFile: filepath.Join(scratchDir, "stripe-mock.log"),
		Probe:   func(context.Context) error { return callMock("http://"+addrs[0], http.MethodGet, "/v1/balance", "") },
	}
	AfterSuite(mock.Kill)
	return "http://" + addrs[0], mock.Start(context.Background())
})

func callMock(mockURL, method, path, form string) error {
	request, _ := http.NewRequest(method, mockURL+path, strings.NewReader(form))
	request.Header = Bearer(StripeTestKey)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := HTTPClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		return fmt.Errorf("stripe-mock refused %s %s: %s", method, path, body)
	}
	return nil
}
