// Package webhook signs, sends and verifies messages as Standard Webhooks.
package webhook

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"seckill/app/sale"
)

const (
	secretPrefix   = "whsec_"
	minSecretBytes = 24
)

// A Secret is one key or, while it is being replaced, several. It signs with all, and accepts any.
type Secret struct {
	keys     []string
	webhooks []*webhooks.Webhook
}

// GenerateSecret returns the text of a new secret.
func GenerateSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // never fails
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}

// SplitSecrets takes a setting apart at its commas and spaces.
func SplitSecrets(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

var errWeak = errors.New(`must be "whsec_" and at least 24 random bytes in base64, such as whsec_$(openssl rand -base64 32)`)

// ParseSecret refuses a list with a key that is malformed or too short to be safe.
func ParseSecret(text string) (*Secret, error) {
	s := &Secret{}
	for _, one := range SplitSecrets(text) {
		encoded, prefixed := strings.CutPrefix(one, secretPrefix)
		key, err := base64.StdEncoding.DecodeString(encoded)
		if !prefixed || err != nil || len(key) < minSecretBytes {
			return nil, errWeak
		}
		webhook, err := webhooks.NewWebhookRaw(key)
		if err != nil {
			return nil, err
		}
		s.keys, s.webhooks = append(s.keys, string(key)), append(s.webhooks, webhook)
	}
	if len(s.keys) == 0 {
		return nil, errWeak
	}
	return s, nil
}

// Shares reports whether two secrets have a key in common.
func (s *Secret) Shares(other *Secret) bool {
	return slices.ContainsFunc(s.keys, func(key string) bool { return slices.Contains(other.keys, key) })
}

// Verify refuses a message that is not signed with the secret, or is more than five minutes off.
func (s *Secret) Verify(body []byte, header http.Header) error {
	for _, webhook := range s.webhooks {
		switch err := webhook.Verify(body, header); {
		case err == nil:
			return nil
		case errors.Is(err, webhooks.ErrMessageTooOld), errors.Is(err, webhooks.ErrMessageTooNew):
			return sale.Refuse(sale.CodeUnauthorized, "webhook-timestamp is more than five minutes off")
		case !errors.Is(err, webhooks.ErrNoMatchingSignature):
			return sale.Refuse(sale.CodeUnauthorized, "the request needs well-formed webhook-id, webhook-timestamp and webhook-signature headers")
		}
	}
	return sale.Refuse(sale.CodeUnauthorized, "webhook-signature does not match")
}

// Sign returns the headers that vouch for a JSON body.
func (s *Secret) Sign(messageID string, body []byte) http.Header {
	now := time.Now()
	signatures := make([]string, len(s.webhooks))
	for i, webhook := range s.webhooks {
		signatures[i], _ = webhook.Sign(messageID, now, body) // never fails
	}
	header := http.Header{"Content-Type": {"application/json"}}
	header.Set(webhooks.HeaderWebhookID, messageID)
	header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(webhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return header
}

// client follows no redirect, which would hand a signed order to another address.
var client = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 256, IdleConnTimeout: time.Minute, ForceAttemptHTTP2: true},
}

// Post sends a signed JSON body. Its errors do not quote the URL, which may hold a token.
func (s *Secret) Post(ctx context.Context, to, messageID string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = s.Sign(messageID, body)
	response, err := client.Do(request)
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		err = quoting.Err
	}
	return response, err
}
