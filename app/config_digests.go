package app

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"seckill/app/ledger"
	"seckill/app/platform/webhook"
)

// workerSettings are stored in MySQL, so that processes can see whether their settings agree. They are digests,
// because the settings hold secrets.
func (c *Connections) workerSettings() ledger.WorkerSettings {
	signingSecrets := webhook.SplitSecrets(c.SigningSecret)
	slices.Sort(signingSecrets)
	settings := ledger.WorkerSettings{
		EventsURL:     digest(c.EventsURL),
		SigningSecret: digest(strings.Join(signingSecrets, ",")),
	}
	if c.StripeKey != "" {
		isLive := strings.Contains(c.StripeKey, "k_live_")
		settings.StripeMode = digest(strconv.FormatBool(isLive))
	}
	return settings
}

// digest is empty for a setting that is not set.
func digest(value string) ledger.Digest {
	if value == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(value))
	return ledger.Digest(hex.EncodeToString(sum[:16]))
}
