package webhook

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"seckill/app/sale"
)

var (
	errSignature = sale.Refuse(sale.CodeUnauthorized, "webhook-signature does not match")
	errTimestamp = sale.Refuse(sale.CodeUnauthorized, "webhook-timestamp is more than five minutes off")
	errHeaders   = sale.Refuse(sale.CodeUnauthorized,
		"the request needs well-formed webhook-id, webhook-timestamp and webhook-signature headers")
)

// Verify refuses a message that is not signed with the secret, or whose timestamp is over five minutes off.
func (s *Secret) Verify(body []byte, header http.Header) error {
	for _, webhook := range s.webhooks {
		switch err := webhook.Verify(body, header); {
		case err == nil:
			return nil
		case errors.Is(err, webhooks.ErrMessageTooOld), errors.Is(err, webhooks.ErrMessageTooNew):
			return errTimestamp
		case !errors.Is(err, webhooks.ErrNoMatchingSignature):
			return errHeaders
		}
	}
	return errSignature
}

// Sign returns the headers for a JSON body, with one signature for each key.
func (s *Secret) Sign(messageID string, body []byte) http.Header {
	now := time.Now()
	signatures := make([]string, len(s.webhooks))
	for i, webhook := range s.webhooks {
		signatures[i], _ = webhook.Sign(messageID, now, body) // Signing never fails.
	}
	header := http.Header{"Content-Type": {"application/json"}}
	header.Set(webhooks.HeaderWebhookID, messageID)
	header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(webhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return header
}
