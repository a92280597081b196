package webhook

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"
)

// client follows no redirect, because that would hand a signed message to another address.
var client = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		MaxIdleConnsPerHost: 256,
		IdleConnTimeout:     time.Minute,
		ForceAttemptHTTP2:   true,
	},
}

// Post sends a signed JSON body. Its errors do not quote the URL, which may hold a token.
func (s *Secret) Post(ctx context.Context, to, messageID string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = s.Sign(messageID, body)
	response, err := client.Do(request)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	return response, err
}
