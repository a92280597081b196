// Package webhook signs, sends and verifies messages as Standard Webhooks.
package webhook

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	secretPrefix   = "whsec_"
	minSecretBytes = 24
)

// A Secret is one key or, while it is being replaced, several. It signs with every key, and accepts
// a signature by any of them.
type Secret struct {
	keys     []string
	webhooks []*webhooks.Webhook
}

// GenerateSecret returns the text of a new secret.
func GenerateSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // crypto/rand never fails.
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}

// SplitSecrets splits a list of secrets at its commas and spaces.
func SplitSecrets(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

var errWeakSecret = errors.New(
	`must be "whsec_" and at least 24 random bytes in base64, such as whsec_$(openssl rand -base64 32)`)

// ParseSecret refuses a list with a key that is malformed or too short to be safe.
func ParseSecret(text string) (*Secret, error) {
	s := &Secret{}
	for _, one := range SplitSecrets(text) {
		encoded, prefixed := strings.CutPrefix(one, secretPrefix)
		key, err := base64.StdEncoding.DecodeString(encoded)
		if !prefixed || err != nil || len(key) < minSecretBytes {
			return nil, errWeakSecret
		}
		webhook, err := webhooks.NewWebhookRaw(key)
		if err != nil {
			return nil, err
		}
		s.keys = append(s.keys, string(key))
		s.webhooks = append(s.webhooks, webhook)
	}
	if len(s.keys) == 0 {
		return nil, errWeakSecret
	}
	return s, nil
}

// Shares reports whether two secrets have a key in common.
func (s *Secret) Shares(other *Secret) bool {
	return slices.ContainsFunc(s.keys, func(key string) bool { return slices.Contains(other.keys, key) })
}
