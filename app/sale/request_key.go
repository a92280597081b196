package sale

import (
	"crypto/sha256"
	"encoding/base64"
)

// A RequestKey is the digest of an Idempotency-Key. It is short, because the gate keeps one for
// each order.
type RequestKey string

const requestKeyBytes = 16

// NewRequestKey returns the empty key for a request that has no Idempotency-Key.
func NewRequestKey(idempotencyKey string) RequestKey {
	if idempotencyKey == "" {
		return ""
	}
	digest := sha256.Sum256([]byte(idempotencyKey))
	return RequestKey(base64.RawURLEncoding.EncodeToString(digest[:])[:requestKeyBytes])
}

func (k RequestKey) validate() error {
	if k == "" {
		return nil
	}
	return checkLabel("request_key", string(k), requestKeyBytes)
}
