// Package payment talks to the shop's payment gateway: signed calls out, and signed reports in.
package payment

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/http"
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

// A Secret signs and verifies messages as Standard Webhooks.
type Secret struct {
	key     []byte
	webhook *webhooks.Webhook
}

// GenerateSecret returns the text of a new secret.
func GenerateSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // never fails
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}

// ParseSecret refuses a secret that is malformed or too short to be safe.
func ParseSecret(text string) (*Secret, error) {
	encoded, prefixed := strings.CutPrefix(text, secretPrefix)
	key, err := base64.StdEncoding.DecodeString(encoded)
	if !prefixed || err != nil || len(key) < minSecretBytes {
		return nil, errors.New(`must be "whsec_" and at least 24 random bytes in base64, such as whsec_$(openssl rand -base64 32)`)
	}
	webhook, err := webhooks.NewWebhookRaw(key)
	return &Secret{key, webhook}, err
}

// Equal reports whether two secrets are the same key.
func (s *Secret) Equal(other *Secret) bool { return bytes.Equal(s.key, other.key) }

// Verify refuses a message that is not signed with the secret, or is more than five minutes off.
func (s *Secret) Verify(body []byte, header http.Header) error {
	switch err := s.webhook.Verify(body, header); {
	case err == nil:
		return nil
	case errors.Is(err, webhooks.ErrMessageTooOld), errors.Is(err, webhooks.ErrMessageTooNew):
		return sale.Refuse(sale.CodeUnauthorized, "webhook-timestamp is more than five minutes off")
	case errors.Is(err, webhooks.ErrNoMatchingSignature):
		return sale.Refuse(sale.CodeUnauthorized, "webhook-signature does not match")
	default:
		return sale.Refuse(sale.CodeUnauthorized, "the request needs well-formed webhook-id, webhook-timestamp and webhook-signature headers")
	}
}

// Sign returns the headers that vouch for a JSON body.
func (s *Secret) Sign(messageID string, body []byte) http.Header {
	now := time.Now()
	signature, _ := s.webhook.Sign(messageID, now, body) // never fails
	header := http.Header{"Content-Type": {"application/json"}}
	header.Set(webhooks.HeaderWebhookID, messageID)
	header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(webhooks.HeaderWebhookSignature, signature)
	return header
}

// client follows no redirect, which would hand a signed order to another address.
var client = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 256, IdleConnTimeout: time.Minute, ForceAttemptHTTP2: true},
}

// Post sends a signed JSON body.
func (s *Secret) Post(ctx context.Context, url, messageID string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = s.Sign(messageID, body)
	return client.Do(request)
}
